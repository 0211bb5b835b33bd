#pragma once

#include <memory>

#include "format/reader.hpp"

namespace caliq {

/// Takes the chunks of one input through their steps, one after another, for a caller with no
/// threads to share them among.
class BatchReader {
 public:
  /// A batch, with what its records refer to.
  struct Loaded {
    Batch batch;
    std::shared_ptr<Reader> reader;
    std::unique_ptr<Chunk> chunk;
  };

  /// The catalog and the request are the reader's.
  BatchReader(std::unique_ptr<Reader> reader, Catalog& catalog, const ReadRequest& request)
      : reader_(std::move(reader)), catalog_(catalog), demand_(request, nullptr) {}

  /// Reads the next chunk, row numbers included; false at the end. Others that were loaded stay
  /// valid, and another thread may read them meanwhile.
  bool next(Loaded& loaded);

  /// The part of `next` that goes in order.
  bool start(Loaded& loaded);

  /// The rest, for any thread, with a Demand of its own.
  static void finish(Loaded& loaded, Demand& demand);

  void for_each(const std::function<void(const Batch&)>& visit) {
    for (Loaded loaded; next(loaded);) visit(loaded.batch);
  }

 private:
  std::shared_ptr<Reader> reader_;
  Catalog& catalog_;
  Demand demand_;
};

}  // namespace caliq
