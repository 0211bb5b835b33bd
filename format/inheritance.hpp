#pragma once

#include <algorithm>
#include <vector>

#include "format/reader.hpp"

namespace caliq {

bool chain_holds(const Node* chain, Name name);

/// Whether records of this shape have the name. It may miss one that is far up a deep chain.
bool is_plainly_in(const Shape& shape, Name name);

/// Gives the records of one input the globals that a job asks for.
///
/// Globals may come after the records, and looking ahead for them costs a second pass. A name that
/// the input has defined for its records, and never as a global, is taken not to be one until a
/// reader has reason to `doubt` that; so a query over ordinary attributes never looks ahead.
class Inheritance {
 public:
  explicit Inheritance(const ReadRequest& request)
      : request_(&request), seen_(request.inherited.size(), Seen::nowhere) {}

  /// Call for each attribute that the input defines.
  void note(const Attribute& attribute, bool is_global) {
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      if (!attribute.answers_to(request_->inherited[i])) continue;
      seen_[i] = std::max(seen_[i], is_global ? Seen::as_global : Seen::on_records);
    }
  }

  /// In a merged file, the records that had a name may be another run's. Takes back what is known
  /// of each name of which `is_on_these_records(name)` is false.
  template <class IsOnRecords>
  void doubt(const IsOnRecords& is_on_these_records) {
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      if (seen_[i] == Seen::on_records && !is_on_these_records(request_->inherited[i]))
        seen_[i] = Seen::on_other_records;
    }
  }

  /// Whether some requested name may still turn out to be a global.
  [[nodiscard]] bool needs_globals() const;

  /// The requested values of `run`, as a chain of nodes.
  const Node* chain(Catalog::Editor& editor, const Run& run) const;

 private:
  enum class Seen : std::uint8_t { nowhere, on_other_records, on_records, as_global };

  const ReadRequest* request_;
  std::vector<Seen> seen_;
};

}  // namespace caliq
