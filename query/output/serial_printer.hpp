#pragma once

#include "query/output/formatter.hpp"

namespace caliq {

/// A printer for a formatter that has to see every record and every end of a run in order.
template <class AddRecord, class EndRun>
std::unique_ptr<Formatter::Printer> make_serial_printer(AddRecord add_record, EndRun end_run) {
  struct SerialPrinter final : Formatter::Printer {
    SerialPrinter(AddRecord add, EndRun end) : add_record(add), end_run(end) {}

    void print(const Slice& slice, Turn& turn) override {
      turn.in_order(Gate::commit, [&] {
        std::size_t position = 0;
        for (const RunEnd& end : slice.run_ends) {
          for (; position < end.position; ++position) add_record(slice.records[position]);
          end_run(end.run);
        }
        for (; position < slice.records.size(); ++position) add_record(slice.records[position]);
      });
    }

    AddRecord add_record;
    EndRun end_run;
  };
  return std::make_unique<SerialPrinter>(add_record, end_run);
}

}  // namespace caliq
