#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <string>
#include <vector>

#include "format/catalog.hpp"
#include "format/inheritance.hpp"
#include "format/sieve.hpp"
#include "format/source.hpp"
#include "format/text/window.hpp"

namespace caliq::text {

/// A line of the input.
struct Place {
  std::uint64_t offset = 0;
  std::uint64_t line = 0;
};

/// What the ids of a text file mean, as of the lines applied so far.
///
/// A node may be used before it is defined: it waits until a record needs it, and if it is still
/// unknown then, the dictionary reads ahead. An id may be defined again, which is how files that
/// were concatenated show. Methods throw an Error with the file and line.
class Dictionary {
 public:
  struct Effect {
    bool changes_ids = false;  ///< ids that were resolved earlier may now mean something else
    bool ends_run = false;     ///< another file began, with no globals line before it
  };

  /// `source` must outlive it.
  explicit Dictionary(const Source& source);

  /// Until `set_place` is called again, errors are at `place`.
  void set_place(Place place) { place_ = place; }

  void start_chunk(bool is_crowded) { refs_.start_chunk(source_.request, is_crowded); }

  /// If set, gets each node that a line defines.
  void collect_definitions(std::vector<const Node*>* definitions) { definitions_ = definitions; }

  /// Sets `*made`, if given, unless the node has to wait.
  Effect define(Catalog::Editor& editor, const NodeLine& line, SiftedNode* made = nullptr);

  /// A shortcut for a line with the same text as the one that defined `twin` in another file. Says
  /// whether it defines the same node here, under a new id; if not, use `define`.
  bool define_as(const NodeLine& line, SiftedNode twin) {
    const auto means = [&](std::uint64_t id, const Node* node) {
      const Node* known = id < small_ids_.size() ? small_ids_[id].node.whole : nullptr;
      return known != nullptr ? known == node
                              : id < builtin_nodes && node == &source_.catalog.builtin(id);
    };
    if (line.id >= small_ids_.size() || small_ids_[line.id].node.whole != nullptr ||
        run_.first_id == no_id || !waiting_.empty() || !large_ids_.empty() ||
        NodeSieve::is_draft(twin.whole) || !means(line.attribute, twin.whole->attribute->node) ||
        (line.parent != no_id && !means(line.parent, twin.whole->parent))) {
      return false;
    }
    small_ids_[line.id] = {twin, run_.number};
    note(*twin.whole);
    return true;
  }

  /// Of a record. `model`, if not null, has the columns that `attributes` stand for.
  SiftedShape shape(Catalog::Editor& editor, std::span<const std::uint64_t> refs,
                    std::span<const std::uint64_t> attributes, const Shape* model, Arena& arena);

  /// Applies a globals line, which ends the run.
  Record end_run(Catalog::Editor& editor, const Line& globals);

  /// Resolves the nodes that no record needed, up to a line.
  void finish(Catalog::Editor& editor, std::uint64_t last_line = ~std::uint64_t{0});

  /// For a last line without its LF: whether it can be applied, and is unlikely to have been cut.
  bool seems_whole(Catalog::Editor& editor, const Line& line) const;

  /// What the records of the current run inherit, found by reading on from `offset` until the run
  /// ends, unless no requested name can be a global.
  const Node* inherited_ahead(Catalog::Editor& editor, Name file, std::uint64_t offset) const;

  void note_records() {
    run_.has_records = true;
    last_record_line_ = place_.line;
  }

  [[nodiscard]] bool run_has_records() const { return run_.has_records; }
  Inheritance& inheritance() { return inheritance_; }

 private:
  struct Entry {
    SiftedNode node;
    std::uint32_t run = 0;
    bool is_early = false;  ///< it was read ahead, and its line is still to come
  };

  struct Waiting {
    std::uint64_t attribute;
    std::uint64_t parent;
    std::string data;
    std::uint64_t line;
    bool is_early;
    bool is_being_resolved = false;
  };

  struct RunState {
    std::uint32_t number = 0;
    std::uint64_t first_id = no_id;
    bool has_records = false;
  };

  /// A scout: it goes on from `base`, and leaves that as it is.
  Dictionary(const Source& source, const Dictionary& base);

  const Shape& whole_shape(Catalog::Editor& editor, std::span<const std::uint64_t> refs,
                           std::span<const std::uint64_t> attributes);
  [[nodiscard]] const Entry* find_defined(std::uint64_t id) const;
  [[nodiscard]] const Entry* find_elsewhere(std::uint64_t id) const;
  [[nodiscard]] SiftedNode find(std::uint64_t id) const;
  Entry& entry(std::uint64_t id);
  void forget_all();
  void start_run();

  Effect store(Catalog::Editor& editor, std::uint64_t id, SiftedNode node, bool is_early);
  void note(const Node& node) {
    if (node.defines != nullptr)
      inheritance_.note(*node.defines, node.defines->is(property::global));
    if (definitions_ != nullptr) definitions_->push_back(&node);
  }
  void wait(const NodeLine& line, bool is_early);
  SiftedNode resolve(Catalog::Editor& editor, std::uint64_t id);
  SiftedNode resolve_waiting(Catalog::Editor& editor, std::uint64_t id);
  const Attribute& resolve_attribute(Catalog::Editor& editor, std::uint64_t id);
  void read_ahead_to(std::uint64_t id, std::uint64_t used_in_line);
  SiftedNode make_node(Catalog::Editor& editor, const NodeLine& node, std::uint64_t line);
  [[nodiscard]] std::string location(std::uint64_t line) const;

  const Source& source_;
  Arena drafts_;
  NodeSieve sieve_;
  Inheritance inheritance_;
  const Dictionary* base_ = nullptr;  ///< of a scout

  GrowingArray<Entry> small_ids_;
  boost::unordered_flat_map<std::uint64_t, Entry> large_ids_;
  boost::unordered_flat_map<std::uint64_t, Waiting> waiting_;
  std::optional<DefinitionCursor> ahead_;
  RunState run_;
  Place place_;
  std::uint64_t last_record_line_ = 0;  ///< or an earlier line, with no waiting node between
  std::vector<const Node*>* definitions_ = nullptr;
  Buffer scratch_;
  SiftedRefs refs_;
  std::vector<const Attribute*> columns_;
};

/// Reads an unescaped value of a type that is not text. Caliper writes a missing value as nothing,
/// so that gives none. Throws an Error without a location.
Value parse_value(const Attribute& attribute, std::string_view text);

}  // namespace caliq::text
