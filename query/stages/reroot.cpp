#include "query/stages/reroot.hpp"

#include <mutex>
#include <set>

#include "calql/diagnostics.hpp"
#include "query/demangle.hpp"
#include "query/exec/state_stream.hpp"
#include "query/lookup.hpp"
#include "query/stages/pass_through.hpp"

namespace caliq {
namespace {

/// What the workers have seen, for a warning if no record is under the region.
struct Sightings {
  std::mutex mutex;
  bool has_region = false;
  std::set<std::string> others;

  void note(std::string other) {
    constexpr std::size_t most_candidates = 10'000;
    if (others.size() < most_candidates) others.insert(std::move(other));
  }
};

/// Whether the path that ends at `node` ends with these levels.
bool ends_with(const Node* node, std::string_view levels) {
  for (; node != nullptr; node = node->parent) {
    std::string label = to_string(node->value);
    if (!levels.ends_with(label)) label = demangle(label);
    if (levels == label) return true;
    if (!levels.ends_with('/' + label)) return false;
    levels.remove_suffix(label.size() + 1);
  }
  return false;
}

class RerootWorker final : public PassingWorker, Pruner {
 public:
  RerootWorker(Catalog& catalog, const RerootPlan& plan, Sightings& sightings)
      : catalog_(catalog),
        plan_(plan),
        sightings_(sightings),
        paths_(catalog, is_of_path),
        others_(catalog, is_beside_path) {}

  Pruner* pruner() override { return plan_.under ? this : nullptr; }

 private:
  bool may_match(const Shape& shape, std::span<const ValueRange> /*ranges*/,
                 const Node* /*inherited*/) override {
    return new_path(shape) != nullptr;
  }

  void change(Batch& batch, Turn& /*turn*/) override {
    for (Segment& segment : batch.segments) segment.shape = new_shape(*segment.shape);
    std::erase_if(batch.segments, [](const Segment& segment) { return segment.shape == nullptr; });
  }

  /// Null if its records are dropped.
  const Shape* new_shape(const Shape& shape) {
    std::optional<const Shape*>& known = shapes_[shape.id];
    if (known) return *known;
    std::vector<const Node*> refs{new_path(shape), others_.of(shape)};
    if (plan_.under && refs.front() == nullptr) return known.emplace(nullptr);
    std::erase(refs, nullptr);
    return known.emplace(&catalog_.edit().shape_like(shape, refs));
  }

  const Node* new_path(const Shape& shape) {
    return new_paths_.of(paths_.of(shape), [&](const Node* above, const Node& node) -> const Node* {
      if (above == nullptr && !is_root(node)) return nullptr;
      if (above != nullptr && above->depth == plan_.depth) return above;
      return catalog_.edit().node(above, *node.attribute, node.value);
    });
  }

  bool is_root(const Node& node) {
    if (!plan_.under) return true;
    const bool is_it = ends_with(&node, *plan_.under);
    const std::lock_guard lock(sightings_.mutex);
    sightings_.has_region |= is_it;
    if (!sightings_.has_region) sightings_.note(to_string(node.value));
    return is_it;
  }

  Catalog& catalog_;
  const RerootPlan& plan_;
  Sightings& sightings_;
  Projection paths_;
  Projection others_;
  NodeMemo<const Node*> new_paths_;
  IdTable<std::optional<const Shape*>> shapes_;
};

class Reroot final : public PassThrough {
 public:
  Reroot(const Job& job, const RerootPlan& plan, Stage& next)
      : PassThrough(next,
                    [&] { return std::make_unique<RerootWorker>(job.catalog, plan, sightings_); }),
        job_(job),
        plan_(plan) {}

  void save(StateWriter& out) override {
    if (sightings_.has_region) sightings_.others.clear();
    out(sightings_.has_region, sightings_.others.size());
    for (const std::string& name : sightings_.others) out(name);
  }

  void merge(StateReader& in) override {
    sightings_.has_region |= in.next<bool>();
    for (std::uint64_t count = in.number(); count > 0; --count)
      sightings_.note(in.next<std::string>());
  }

  void finish() override {
    if (plan_.under && !sightings_.has_region) {
      job_.warn(
          "no record is under a region " + *plan_.under +
          calql::suggestion(*plan_.under, {sightings_.others.begin(), sightings_.others.end()}));
    }
    PassThrough::finish();
  }

 private:
  const Job& job_;
  const RerootPlan& plan_;
  Sightings sightings_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const Job& job, const RerootPlan& plan, Stage& next) {
  return std::make_unique<Reroot>(job, plan, next);
}

}  // namespace caliq
