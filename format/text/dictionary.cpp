#include "format/text/dictionary.hpp"

#include <algorithm>
#include <caliq/error.hpp>

#include "format/support/fill_in.hpp"

namespace caliq::text {
namespace {

/// Ids are usually dense from 0, so those in reach of the ones seen so far index an array.
constexpr std::size_t dense_reach = 4096;

bool differ(Catalog::Editor& editor, SiftedNode a, SiftedNode b) {
  return interned(editor, a.whole) != interned(editor, b.whole);
}

}  // namespace

Value parse_value(const Attribute& attribute, std::string_view text) {
  if (text.empty()) return {};
  if (const Value value = parse_as(attribute.type, text)) return value;
  throw Error(fill_in("{} is not a valid {} for attribute {}", excerpt(text),
                      name_of(attribute.type), excerpt(attribute.name.text())));
}

Dictionary::Dictionary(const Source& source)
    : source_(source), sieve_(source.request, drafts_), inheritance_(source.request) {
  columns_.reserve(32);
}

Dictionary::Dictionary(const Source& source, const Dictionary& base)
    : source_(source),
      sieve_(source.request, drafts_),
      inheritance_(base.inheritance_),
      base_(&base),
      waiting_(base.waiting_),
      run_(base.run_),
      place_(base.place_),
      last_record_line_(base.last_record_line_) {}

std::string Dictionary::location(std::uint64_t line) const {
  return fill_in("{}:{}", source_.label(), line);
}

inline const Dictionary::Entry* Dictionary::find_defined(std::uint64_t id) const {
  if (id < small_ids_.size() && small_ids_[id].node.whole != nullptr) return &small_ids_[id];
  return large_ids_.empty() && base_ == nullptr ? nullptr : find_elsewhere(id);
}

const Dictionary::Entry* Dictionary::find_elsewhere(std::uint64_t id) const {
  if (const auto found = large_ids_.find(id); found != large_ids_.end()) return &found->second;
  return base_ != nullptr ? base_->find_defined(id) : nullptr;
}

inline SiftedNode Dictionary::find(std::uint64_t id) const {
  if (!waiting_.empty() && waiting_.contains(id)) return {};
  if (const Entry* defined = find_defined(id)) return defined->node;
  const Node* builtin = id < builtin_nodes ? &source_.catalog.builtin(id) : nullptr;
  return {builtin, builtin};
}

inline Dictionary::Entry& Dictionary::entry(std::uint64_t id) {
  if (id >= small_ids_.size()) {
    const std::size_t reach =
        dense_reach + 4 * std::min<std::size_t>(place_.line, small_ids_.size());
    if (id >= reach) return large_ids_[id];
    small_ids_.resize(id + std::clamp<std::size_t>(id / 2, 64, dense_reach));
  }
  return small_ids_[id];
}

void Dictionary::forget_all() {
  small_ids_.clear();
  large_ids_.clear();
  waiting_.clear();
  ahead_.reset();
  base_ = nullptr;
}

void Dictionary::start_run() {
  run_ = {.number = run_.number + 1};
}

Dictionary::Effect Dictionary::define(Catalog::Editor& editor, const NodeLine& line,
                                      SiftedNode* made) {
  const Entry* old = find_defined(line.id);
  if (old != nullptr && old->is_early) {
    const Entry known{old->node, old->run};
    entry(line.id) = known;
    return {};
  }
  // A writer never starts a run with an id that is taken, so this is the start of another file.
  // Files from 2016 start by spelling out node 0.
  const bool starts_file = run_.first_id == no_id
                               ? old != nullptr || line.id == 0
                               : old != nullptr && line.id == run_.first_id && run_.has_records;
  Effect effect;
  if (starts_file) {
    effect = {.changes_ids = true, .ends_run = run_.has_records};
    finish(editor);
    forget_all();
    start_run();
  }
  if (run_.first_id == no_id) run_.first_id = line.id;

  if (!waiting_.empty()) waiting_.erase(line.id);
  const SiftedNode node = make_node(editor, line, place_.line);
  if (node.whole == nullptr) {
    effect.changes_ids |= old != nullptr;
    wait(line, false);
    return effect;
  }
  if (old != nullptr && !starts_file && differ(editor, old->node, node) && last_record_line_ > 0) {
    // The file before this one ends while its ids still mean what they did.
    finish(editor, std::exchange(last_record_line_, 0));
  }
  const Effect stored = store(editor, line.id, node, false);
  if (starts_file) return effect;
  if (made != nullptr) *made = {node.whole, node.kept};
  return stored;
}

inline Dictionary::Effect Dictionary::store(Catalog::Editor& editor, std::uint64_t id,
                                            SiftedNode node, bool is_early) {
  Effect effect;
  if (const Entry* old = find_defined(id); old != nullptr && differ(editor, old->node, node)) {
    effect = {.changes_ids = true, .ends_run = old->run == run_.number && run_.has_records};
    if (effect.ends_run) {
      start_run();
      run_.first_id = id;
    }
  }
  Entry& stored = entry(id);
  stored.node.whole = node.whole;  // in parts, as they were made, or the processor stalls
  stored.node.kept = node.kept;
  stored.run = run_.number;
  stored.is_early = is_early;
  note(*node.whole);
  return effect;
}

void Dictionary::wait(const NodeLine& line, bool is_early) {
  waiting_.try_emplace(
      line.id, Waiting{line.attribute, line.parent, std::string(unescape(line.data, scratch_)),
                       place_.line, is_early});
}

/// Null if the node depends on one that is not yet known.
SiftedNode Dictionary::make_node(Catalog::Editor& editor, const NodeLine& node,
                                 std::uint64_t line) {
  const Node* definition = find(node.attribute).whole;
  const SiftedNode parent = node.parent != no_id ? find(node.parent) : SiftedNode();
  if (definition == nullptr || (node.parent != no_id && parent.whole == nullptr)) return {};
  try {
    const Attribute* attribute = definition->defines;
    if (attribute == nullptr) throw Error(fill_in("node {} is not an attribute", node.attribute));
    const std::string_view data = node.is_escaped ? unescape(node.data, scratch_) : node.data;
    const Value value = is_text(attribute->type) ? Value() : parse_value(*attribute, data);
    return sieve_.add(editor, parent, *attribute, value, data);
  } catch (const Error& error) {
    throw error.at(location(line));
  }
}

void Dictionary::read_ahead_to(std::uint64_t id, std::uint64_t used_in_line) {
  if (!ahead_ || ahead_->offset() < place_.offset) ahead_.emplace(*source_.bytes, place_.offset);
  while (!waiting_.contains(id)) {
    const Line* line = ahead_->next();
    const bool is_node = line != nullptr && line->kind == Line::Kind::node;
    // An id that is defined again belongs to another file, and so would the one we look for.
    if (line == nullptr || (is_node && find_defined(line->node.id) != nullptr)) {
      throw Error(location(used_in_line), fill_in("node {} is not defined", id));
    }
    if (is_node) wait(line->node, true);
  }
}

inline SiftedNode Dictionary::resolve(Catalog::Editor& editor, std::uint64_t id) {
  const SiftedNode node = find(id);
  return node.whole != nullptr ? node : resolve_waiting(editor, id);
}

SiftedNode Dictionary::resolve_waiting(Catalog::Editor& editor, std::uint64_t id) {
  read_ahead_to(id, place_.line);
  // With a stack of its own, since the chain may be as deep as the limit.
  for (std::vector<std::uint64_t> stack{id}; !stack.empty();) {
    Waiting& top = waiting_.at(stack.back());
    top.is_being_resolved = true;
    const SiftedNode node =
        make_node(editor, {stack.back(), top.attribute, top.parent, top.data}, top.line);
    if (node.whole == nullptr) {
      const std::uint64_t needed =
          find(top.attribute).whole == nullptr ? top.attribute : top.parent;
      const std::uint64_t line = top.line;
      read_ahead_to(needed, line);
      if (waiting_.at(needed).is_being_resolved) {
        throw Error(location(line), fill_in("node {} depends on itself", needed));
      }
      stack.push_back(needed);
      continue;
    }

    const RunState run = run_;
    store(editor, stack.back(), node, top.is_early);
    run_ = run;  // only a line, in its place, can end a run
    waiting_.erase(stack.back());
    stack.pop_back();
  }
  return find(id);
}

const Attribute& Dictionary::resolve_attribute(Catalog::Editor& editor, std::uint64_t id) {
  if (const Attribute* attribute = resolve(editor, id).whole->defines) return *attribute;
  throw Error(location(place_.line), fill_in("node {} is not an attribute", id));
}

SiftedShape Dictionary::shape(Catalog::Editor& editor, std::span<const std::uint64_t> refs,
                              std::span<const std::uint64_t> attributes, const Shape* model,
                              Arena& arena) {
  refs_.gather(refs, [&](std::uint64_t id) { return resolve(editor, id); }, arena);
  columns_.clear();
  for (const std::uint64_t id : attributes.first(model != nullptr ? 0 : attributes.size()))
    columns_.push_back(&resolve_attribute(editor, id));
  try {
    return model != nullptr ? refs_.shape_like(editor, *model)
                            : refs_.with(editor.shape(refs_.kept(), columns_));
  } catch (const Error& error) {
    throw error.at(location(place_.line));
  }
}

const Shape& Dictionary::whole_shape(Catalog::Editor& editor, std::span<const std::uint64_t> refs,
                                     std::span<const std::uint64_t> attributes) {
  std::vector<const Node*> nodes;
  columns_.clear();
  for (const std::uint64_t id : refs) nodes.push_back(interned(editor, resolve(editor, id).whole));
  for (const std::uint64_t id : attributes) columns_.push_back(&resolve_attribute(editor, id));
  try {
    return editor.shape(nodes, columns_);
  } catch (const Error& error) {
    throw error.at(location(place_.line));
  }
}

Record Dictionary::end_run(Catalog::Editor& editor, const Line& globals) {
  Record record{&whole_shape(editor, globals.refs, globals.attributes), nullptr};
  start_run();
  if (globals.has_data) try {
      const std::vector<std::string> texts = split_values(globals.node.data);

      std::vector<const Attribute*> present;
      std::vector<Cell> cells;
      for (std::size_t slot = 0; slot < texts.size(); ++slot) {
        const Attribute& attribute = *columns_[slot];
        const Value value = is_text(attribute.type)
                                ? Value{attribute.type, editor.name(texts[slot]).cell}
                                : parse_value(attribute, texts[slot]);
        if (!value) continue;
        present.push_back(&attribute);
        cells.push_back(value.cell);
      }
      record = editor.keep({&editor.shape(record.shape->refs, present), cells.data()});
    } catch (const Error& error) {
      throw error.at(location(place_.line));
    }
  if (record.shape->refs.empty() && record.shape->columns.empty()) return {};
  if (!source_.request.inherited.empty()) {
    record.for_each_entry(
        [&](const Attribute& attribute, Value) { inheritance_.note(attribute, true); });
  }
  return record;
}

void Dictionary::finish(Catalog::Editor& editor, std::uint64_t last_line) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> by_line;
  for (const auto& [id, waiting] : waiting_) {
    if (!waiting.is_early && waiting.line <= last_line) by_line.emplace_back(waiting.line, id);
  }
  std::ranges::sort(by_line);
  for (const auto& [line, id] : by_line) resolve(editor, id);
}

/// A record that was cut may look whole, with fewer digits, so it is never used. An id that lost
/// digits names another node, which is seldom a global.
bool Dictionary::seems_whole(Catalog::Editor& editor, const Line& line) const try {
  if (line.kind == Line::Kind::record) return false;
  Dictionary scout(source_, *this);
  if (line.kind == Line::Kind::node) scout.define(editor, line.node);
  if (line.kind == Line::Kind::globals) {
    const auto refs = scout.whole_shape(editor, line.refs, {}).refs;
    if (!refs.empty() && !refs.back()->attribute->is(property::global)) return false;
    scout.end_run(editor, line);
  }
  scout.finish(editor);
  return true;
} catch (const Error&) {
  return false;
}

const Node* Dictionary::inherited_ahead(Catalog::Editor& editor, Name file,
                                        std::uint64_t offset) const {
  Run run{file, {}};
  Dictionary scout(source_, *this);
  DefinitionCursor cursor(*source_.bytes, offset);
  try {
    while (const Line* line = inheritance_.needs_globals() ? cursor.next() : nullptr) {
      scout.set_place({cursor.offset(), place_.line});
      if (cursor.is_at_unterminated_line() && !scout.seems_whole(editor, *line)) break;
      if (line->kind == Line::Kind::globals) run.globals = scout.end_run(editor, *line);
      if (line->kind == Line::Kind::node) scout.define(editor, line->node);
      if (scout.run_.number != run_.number) break;
    }
  } catch (const Error&) {
    // The reader meets the same fault when it gets there, and then knows the line.
  }
  return scout.inheritance_.chain(editor, run);
}

}  // namespace caliq::text
