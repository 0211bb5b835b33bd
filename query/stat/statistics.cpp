#include "query/stat/statistics.hpp"

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include <limits>
#include <map>
#include <set>

#include "format/support/fill_in.hpp"
#include "query/lookup.hpp"
#include "query/output/display.hpp"
#include "query/stat/storage_report.hpp"

namespace caliq {
namespace {

using Tally = std::uint64_t;

double ratio(Tally above, Tally below) {
  return static_cast<double>(above) / static_cast<double>(below);
}

std::string figure(Tally count) {
  return std::to_string(count);
}

std::string figure(double number) {
  return fill_in("{:g}", number);
}

std::string size_figure(Tally bytes) {
  constexpr std::array units{"", "KiB", "MiB", "GiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size > 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return figure(size) + units.at(unit);
}

/// A title, then a line of headings and a line of figures in columns of 15.
std::string section(std::string_view title,
                    const std::vector<std::pair<std::string_view, std::string>>& columns) {
  std::string headings;
  std::string figures;
  for (const auto& [heading, text] : columns) {
    headings += fill_in("{:<15}", heading);
    figures += fill_in("{:<14} ", text);
  }
  headings.erase(headings.find_last_not_of(' ') + 1);
  return fill_in("{}\n{}\n{}\n", title, headings, figures);
}

class Census {
 public:
  explicit Census(bool tracks_reuse) : tracks_reuse_(tracks_reuse) {}

  void add(const Batch& batch) {
    for (const Node* node : batch.definitions) {
      ++nodes_;
      node_bytes_ += 24 + (is_text(node->value.type) ? node->value.text().size() : 8);
      if (tracks_reuse_) ++use_of(*node).definitions;
    }
    for (const Segment& segment : batch.segments) {
      const Shape& shape = *segment.shape;
      const Tally elements = shape.refs.size() + 2 * shape.columns.size();
      records_ += segment.size;
      refs_ += segment.size * shape.refs.size();
      values_ += segment.size * shape.columns.size();
      fewest_elements_ = std::min(fewest_elements_, elements);
      most_elements_ = std::max(most_elements_, elements);
      for (const Node* ref : shape.refs) {
        levels_ += Tally{segment.size} * ref->depth;
        if (tracks_reuse_) use_of(*ref).references += segment.size;
      }
    }
  }

  [[nodiscard]] std::string totals() const {
    const Tally elements = 4 * nodes_ + refs_ + 2 * values_;
    const Tally record_bytes = 8 * refs_ + 16 * values_;
    std::string text =
        section("Number of records", {{"Total", figure(nodes_ + records_)},
                                      {"Nodes", figure(nodes_)},
                                      {"Snapshots", figure(records_)}}) +
        section("\nNumber of elements", {{"Total", figure(elements)},
                                         {"Nodes", figure(4 * nodes_)},
                                         {"Tree refs", figure(refs_)},
                                         {"Direct val", figure(2 * values_)}}) +
        section("\nData size (est.)", {{"Total", size_figure(node_bytes_ + record_bytes)},
                                       {"Nodes", size_figure(node_bytes_)},
                                       {"Snapshots", size_figure(record_bytes)}});
    if (records_ == 0) return text;
    const Tally attributes = levels_ + values_;
    return text +
           section("\nElements/snapshot",
                   {{"Min", figure(fewest_elements_)},
                    {"Max", figure(most_elements_)},
                    {"Average", figure(ratio(refs_ + 2 * values_, records_))}}) +
           section("\nAttributes referenced in snapshot records",
                   {{"Total", figure(attributes)},
                    {"Average", figure(ratio(attributes, records_))},
                    {"Refs/Elem", figure(ratio(attributes, std::max<Tally>(elements, 1)))}});
  }

  std::string reuse() {
    struct Reuse {
      std::string_view name;
      Tally nodes = 0;
      Tally uses = 0;
      std::set<std::string> values;
    };
    std::map<std::uint32_t, Reuse> by_rank;
    // A parent's id is below its children's, so one pass downwards credits every ancestor.
    for (std::size_t id = uses_.size(); id-- > 0;) {
      const NodeUse use = uses_[id];
      if (use.node == nullptr) continue;
      if (use.node->parent != nullptr) use_of(*use.node->parent).references += use.references;
      if (use.definitions == 0) continue;
      Reuse& reuse = by_rank[use.node->attribute->rank];
      reuse.name = use.node->attribute->name.text();
      reuse.nodes += use.definitions;
      reuse.uses += use.definitions + use.references;
      // Caliper does not tell the values of a hidden attribute apart.
      reuse.values.insert(use.node->attribute->is(property::hidden) ? ""
                                                                    : to_string(use.node->value));
    }
    std::string text =
        "\nReuse statistics:\n"
        "Attribute                       #nodes      #elem       #uses       #uses/elem  "
        "#uses/node\n";
    for (const auto& [rank, reuse] : by_rank) {
      text += fill_in("{:<31} {:<11} {:<11} {:<11g} {:<11g} {:<11g} \n", printable(reuse.name),
                      reuse.nodes, reuse.values.size(), static_cast<double>(reuse.uses),
                      ratio(reuse.uses, reuse.values.size()), ratio(reuse.uses, reuse.nodes));
    }
    return text;
  }

 private:
  struct NodeUse {
    const Node* node = nullptr;
    Tally definitions = 0;
    Tally references = 0;
  };

  NodeUse& use_of(const Node& node) {
    if (node.id >= uses_.size()) uses_.resize(node.id + std::size_t{1});
    uses_[node.id].node = &node;
    return uses_[node.id];
  }

  bool tracks_reuse_;
  Tally nodes_ = 0;
  Tally node_bytes_ = 0;
  Tally records_ = 0;
  Tally refs_ = 0;
  Tally values_ = 0;
  Tally levels_ = 0;
  Tally fewest_elements_ = std::numeric_limits<Tally>::max();
  Tally most_elements_ = 0;
  std::vector<NodeUse> uses_;
};

}  // namespace

void print_statistics(std::vector<Input> inputs, Output& output, const StatOptions& options) {
  Catalog catalog;
  const Warn refuse = [](const std::string& warning) { throw Error(warning); };
  const bool tolerates = !options.verifies || options.read.salvages || options.read.skips_bad_files;
  const Job job{catalog, options.read.threads, tolerates ? options.read.warn : refuse};
  StorageReport storage;
  Census census(options.shows_reuse);
  Visit count([&](Batch& batch) {
    census.add(batch);
    storage.add(batch.storage);
  });
  ReadRequest request;
  request.definitions = true;
  request.verify = request.all_columns = options.verifies;
  read_inputs(job, std::move(inputs), request, count, options.read);
  output.write(census.totals());
  if (options.shows_reuse) output.write(census.reuse());
  output.write(storage.text());
  if (options.verifies)
    output.write("\nVerified: all that is counted above is valid and has the right checksum.\n");
}

}  // namespace caliq
