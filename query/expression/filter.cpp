#include "query/expression/filter.hpp"

#include <algorithm>

namespace caliq {

Filter::Filter(const Test& test) : test_(&test), parts_(test.parts.begin(), test.parts.end()) {}

Filter::Finding Filter::in_chain(const Node* chain) {
  return findings_.of(chain, [&](Finding above, const Node& node) {
    if (!node.attribute->answers_to(test_->name)) return above;
    return std::max(above, test_->predicate.passes(node.value) ? Finding::passes : Finding::fails);
  });
}

Filter::Finding Filter::in_nodes(const Shape& shape) {
  Finding finding = Finding::absent;
  for (const Node* ref : shape.refs) finding = std::max(finding, in_chain(ref));
  return finding;
}

Filter::Finding Filter::without_own_value(const Shape& shape, const Node* inherited) {
  if (test_->kind == Test::Kind::value) return in_chain(inherited);
  std::optional<Finding>& finding = path_findings_[shape.id];
  if (!finding) {
    const bool passes = !path_.nodes(shape).empty() && test_->predicate.passes(path_.text(shape));
    finding = passes ? Finding::passes : Finding::fails;
  }
  return *finding;
}

Verdict Filter::evaluate_value(const Segment& segment, Arena& arena) {
  const Shape& shape = *segment.shape;
  const Finding finding = in_nodes(shape);
  if (finding == Finding::passes) return {true};
  std::uint8_t* marks = nullptr;
  for (std::size_t slot = 0; slot < shape.columns.size(); ++slot) {
    if (!shape.columns[slot]->answers_to(test_->name)) continue;
    if (test_->predicate.passes_everything()) return {true};
    if (marks == nullptr) marks = arena.filled<std::uint8_t>(segment.size, 0);
    test_->predicate.mark({shape.columns[slot]->type, segment.columns[slot]},
                          {marks, segment.size});
  }
  if (marks != nullptr || finding == Finding::fails) return {false, marks};
  return {without_own_value(shape, segment.inherited) == Finding::passes};
}

Verdict Filter::evaluate(const Segment& segment, Arena& arena) {
  if (test_->kind == Test::Kind::value || test_->kind == Test::Kind::path) {
    return evaluate_value(segment, arena);
  }
  const std::size_t size = segment.size;
  if (test_->kind == Test::Kind::negation) {
    const Verdict part = parts_.front().evaluate(segment, arena);
    for (std::size_t i = 0; part.marks != nullptr && i < size; ++i) part.marks[i] ^= 1;
    return {!part.all, part.marks};
  }
  const bool needs_all = test_->kind == Test::Kind::all;
  std::uint8_t* marks = nullptr;
  for (Filter& filter : parts_) {
    const Verdict part = filter.evaluate(segment, arena);
    if (part.marks == nullptr) {
      if (part.all != needs_all) return part;
    } else if (marks == nullptr) {
      marks = part.marks;
    } else if (needs_all) {
      std::transform(marks, marks + size, part.marks, marks, std::bit_and());
    } else {
      std::transform(marks, marks + size, part.marks, marks, std::bit_or());
    }
  }
  return {needs_all, marks};
}

void Filter::apply(Batch& batch) {
  for (Segment& segment : batch.segments) {
    const Verdict verdict = evaluate(segment, batch.arena);
    if (verdict.marks != nullptr) {
      segment = select_records(batch, segment, verdict.marks);
    } else if (!verdict.all) {
      segment.size = 0;
    }
  }
  std::erase_if(batch.segments, [](const Segment& segment) { return segment.size == 0; });
}

Filter::Outlook Filter::foresee_value(const Shape& shape, std::span<const ValueRange> ranges,
                                      const Node* inherited) {
  if (test_->is_computed) return Outlook::some;
  Finding finding = in_nodes(shape);
  if (finding == Finding::passes) return Outlook::all;
  for (std::size_t slot = 0; slot < shape.columns.size(); ++slot) {
    if (!shape.columns[slot]->answers_to(test_->name)) continue;
    if (test_->predicate.passes_everything()) return Outlook::all;
    if (ranges.empty() || test_->predicate.may_pass(ranges[slot])) return Outlook::some;
    finding = Finding::fails;
  }
  if (finding == Finding::absent) finding = without_own_value(shape, inherited);
  return finding == Finding::passes ? Outlook::all : Outlook::none;
}

Filter::Outlook Filter::foresee(const Shape& shape, std::span<const ValueRange> ranges,
                                const Node* inherited) {
  if (test_->kind == Test::Kind::value || test_->kind == Test::Kind::path) {
    return foresee_value(shape, ranges, inherited);
  }
  const bool needs_any = test_->kind == Test::Kind::any;
  Outlook outlook = needs_any ? Outlook::none : Outlook::all;
  for (Filter& filter : parts_) {
    const Outlook part = filter.foresee(shape, ranges, inherited);
    outlook = needs_any ? std::max(outlook, part) : std::min(outlook, part);
  }
  if (test_->kind != Test::Kind::negation || outlook == Outlook::some) return outlook;
  return outlook == Outlook::all ? Outlook::none : Outlook::all;
}

}  // namespace caliq
