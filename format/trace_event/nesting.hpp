#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "format/trace_event/trace.hpp"

namespace caliq::trace_event {

/// Makes records of events that come in order of their start: one for each visit of a region, when
/// it ends, and one for each of the other events. A slice's parent is the one that contains it.
class Nesting {
 public:
  /// Times become offsets from `origin`.
  Nesting(Catalog::Editor& editor, const ReadRequest& request, const Trace& trace,
          std::int64_t origin);

  /// Where the next calls put their records.
  struct Sink {
    Catalog::Editor& editor;
    Arena& arena;
    std::vector<Record> records = {};
  };

  void add(const Event& event, Sink& sink);
  void finish(Sink& sink);

  /// The slices that were shortened by more than rounding, since they only partly overlap another.
  [[nodiscard]] std::uint64_t overlaps() const { return overlaps_; }

 private:
  /// A kind of record, on one track and under one path.
  struct Context {
    const Node* path;
    const Shape* shape;
  };

  struct Visit {
    Event event;
    Context context;
    std::int64_t in_children = 0;
  };

  [[nodiscard]] bool contains(const Event& outer, const Event& inner) const;
  void open(std::vector<Visit>& stack, Event event, Sink& sink);
  void close(std::vector<Visit>& stack, Sink& sink) const;
  void add_point(const std::vector<Visit>& stack, const Event& event, Sink& sink);
  Context context(const Node* parent, const Event& event, Catalog::Editor& editor);
  Context make_context(const Node* parent, const Event& event, Catalog::Editor& editor);
  const Node* describe_track(std::uint32_t track, Catalog::Editor& editor) const;

  const ReadRequest& request_;
  const Trace& trace_;
  const std::int64_t origin_;
  const ImportedAttributes common_;
  const Attribute& offset_;
  std::vector<std::vector<Visit>> stacks_;  ///< by track
  boost::unordered_flat_map<std::pair<std::uint64_t, std::uint64_t>, Context> contexts_;
  std::uint64_t overlaps_ = 0;
};

}  // namespace caliq::trace_event
