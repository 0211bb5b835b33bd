#include "query/profiles/region_tree.hpp"

#include "query/frame/frame.hpp"

namespace caliq {
namespace {

constexpr std::string_view function_kind = "function";
constexpr std::string_view kernel_kind = "kernel";
constexpr std::string_view copy_kind = "memcpy";

struct Activity {
  std::string name;
  std::string_view kind = function_kind;
  bool replaces_leaf = false;
};

std::optional<Activity> activity_in(const std::vector<Field>& fields) {
  const auto text = [&](std::string_view name) { return context_text(fields, name); };
  if (const auto kind = text("cupti.activity.kind")) {
    if (*kind == kernel_kind)
      return Activity{text("cupti.kernel.name").value_or(*kind), kernel_kind};
    return Activity{*kind, *kind == copy_kind ? copy_kind : function_kind};
  }
  const std::string kernel = text("rocm.kernel.name").value_or("");
  if (const auto activity = text("rocm.activity")) {
    if (*activity == "KERNEL_DISPATCH_COMPLETE") return Activity{kernel, kernel_kind};
    const bool copies = text("rocm.api").value_or("").contains("hipMemcpy");
    return Activity{*activity, copies ? copy_kind : function_kind, copies};
  }
  if (!kernel.empty()) return Activity{kernel, kernel_kind};
  if (const auto function = text("source.function#cali.sampler.pc");
      function && text("module#cali.sampler.pc"))
    return Activity{*function, function_kind, true};
  return std::nullopt;
}

}  // namespace

std::optional<std::string> context_text(const std::vector<Field>& fields, std::string_view name) {
  for (const Field& field : fields) {
    if (!field.is_immediate() && field.attribute->name.text() == name) return field.text();
  }
  return std::nullopt;
}

RegionTree::Place RegionTree::place(const Shape& shape, const std::vector<Field>& fields) {
  std::vector<const Node*> levels = path_of(shape).levels;
  std::erase_if(levels, [](const Node* node) { return node->attribute->is(property::hidden); });
  if (levels.empty()) return {};
  const std::optional<Activity> activity = activity_in(fields);
  if (activity && activity->replaces_leaf) levels.pop_back();
  std::int32_t region = -1;
  for (const Node* node : levels) region = child(region, to_string(node->value), function_kind);
  if (activity) return {child(region, activity->name, activity->kind)};
  // ROCm's counters come in records of their own, under this placeholder.
  return {region, regions_[region].name == "|-"};
}

std::int32_t RegionTree::child(std::int32_t parent, std::string_view name, std::string_view kind) {
  const auto [entry, is_new] =
      children_.try_emplace({parent, valid_text(name)}, static_cast<std::int32_t>(regions_.size()));
  if (is_new) {
    regions_.push_back({parent, entry->first.second, std::string(kind), false});
    numbers_.push_back(-1);
    was_seen_.push_back(false);
  }
  return entry->second;
}

std::int32_t RegionTree::only_kernel_below(std::int32_t region) const {
  std::int32_t kernel = region;
  for (const std::int32_t each : in_run_) {
    if (regions_[each].parent != region || regions_[each].kind != kernel_kind) continue;
    if (kernel != region) return region;
    kernel = each;
  }
  return kernel;
}

/// Hatchet numbers the new ancestors first, inside out, and skips a number for each new root.
std::int32_t RegionTree::visit(Place place) {
  const std::int32_t region = place.wants_kernel ? only_kernel_below(place.region) : place.region;
  if (numbers_[region] >= 0) return region;
  const auto add = [&](std::int32_t each) {
    numbers_[each] = next_number_++;
    in_run_.push_back(each);
    if (!was_seen_[each]) regions_[each].has_records = each == region;
    was_seen_[each] = true;
  };
  std::int32_t above = regions_[region].parent;
  for (; above >= 0 && numbers_[above] < 0; above = regions_[above].parent) add(above);
  if (above < 0) ++next_number_;
  add(region);
  return region;
}

void RegionTree::end_run() {
  for (const std::int32_t region : in_run_) numbers_[region] = -1;
  in_run_.clear();
  next_number_ = 0;
}

}  // namespace caliq
