#include "format/api/record_maker.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "format/api/lent_entries.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/hash.hpp"
#include "format/support/id_table.hpp"

namespace caliq {
namespace {

template <std::size_t Count>
bool same_at(std::size_t place, std::string_view a, std::string_view b) {
  return std::memcmp(a.data() + place, b.data() + place, Count) == 0;
}

/// For texts of one size. Without a call where they are short, as most names are.
inline bool same_content(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size < 4 || size > 32) return a == b;
  if (size <= 8) return same_at<4>(0, a, b) && same_at<4>(size - 4, a, b);
  if (size <= 16) return same_at<8>(0, a, b) && same_at<8>(size - 8, a, b);
  return same_at<16>(0, a, b) && same_at<16>(size - 16, a, b);
}

/// 0 for text.
inline Cell bits_of(const Datum& datum) {
  if (const auto* number = std::get_if<std::int64_t>(&datum)) return Value::of(*number).cell;
  if (const auto* number = std::get_if<std::uint64_t>(&datum)) return *number;
  if (const auto* number = std::get_if<double>(&datum)) return Value::of(*number).cell;
  const auto* flag = std::get_if<bool>(&datum);
  return flag != nullptr && *flag ? 1 : 0;
}

inline bool is_immediate(const Entry& entry) {
  return (entry.properties & property::as_value) != 0;
}

inline bool same_form(const Entry& a, const Entry& b) {
  return a.value.index() == b.value.index() && a.properties == b.properties && a.type == b.type &&
         a.name.size() == b.name.size() && same_content(a.name, b.name) &&
         ((a.alias.size() | a.unit.size() | b.alias.size() | b.unit.size()) == 0 ||
          (a.alias == b.alias && a.unit == b.unit));
}

inline bool has_value(const Entry& entry, Cell value) {
  const auto* text = std::get_if<std::string_view>(&entry.value);
  if (text == nullptr) return bits_of(entry.value) == value;
  return text->size() == text_of(value).size() && same_content(*text, text_of(value));
}

std::uint64_t hash_of_content(std::span<const Entry> entries) {
  std::uint64_t hash = hash_seed;
  for (const Entry& entry : entries) {
    hash = mix(mix(hash, hash_bytes(entry.name)), entry.properties + (entry.value.index() << 32));
    if (!entry.alias.empty() || !entry.unit.empty())
      hash = mix(mix(hash, hash_bytes(entry.alias)), hash_bytes(entry.unit));
    if (is_immediate(entry)) continue;
    const auto* text = std::get_if<std::string_view>(&entry.value);
    hash = mix(hash, text != nullptr ? hash_bytes(*text) : bits_of(entry.value));
  }
  return hash;
}

/// A caller mostly has each text in one place, which is quicker to look at than the text.
inline std::uint64_t hash_of_places(std::span<const Entry> entries) {
  std::uint64_t hash = entries.size();
  for (const Entry& entry : entries) {
    if (is_immediate(entry)) continue;
    const auto* text = std::get_if<std::string_view>(&entry.value);
    hash = 33 * hash + (text != nullptr ? reinterpret_cast<std::uintptr_t>(text->data())
                                        : bits_of(entry.value));
  }
  return mix(hash_seed, hash);
}

[[gnu::noinline]] Value converted(const Entry& entry, Value value) {
  if (is_text(entry.type) ? is_text(value.type)
                          : entry.type == Type::address && value.type == Type::uint64)
    return {entry.type, value.cell};
  if (const Value parsed = parse_as(entry.type, to_string(value))) return parsed;
  throw Error(fill_in("the value of {} is not a valid {}", entry.name, name_of(entry.type)));
}

inline Value to_value(const Entry& entry, Arena& texts) {
  static constexpr std::array types{Type::none, Type::int64,   Type::uint64,
                                    Type::real, Type::boolean, Type::string};
  const auto* text = std::get_if<std::string_view>(&entry.value);
  const Value value{types[entry.value.index()],
                    text != nullptr ? store_text(texts, *text) : bits_of(entry.value)};
  const bool is_as_asked = !value || entry.type == Type::none || entry.type == value.type;
  return is_as_asked ? value : converted(entry, value);
}

inline Record with_cells(const Shape& shape, std::span<const Entry> entries, Arena& arena) {
  Cell* const cells = arena.allocate<Cell>(shape.columns.size());
  Cell* next = cells + shape.columns.size();
  // From the end, where immediate values mostly are.
  for (auto entry = entries.rbegin(); next != cells; ++entry) {
    if (is_immediate(*entry) && entry->value.index() != 0) *--next = to_value(*entry, arena).cell;
  }
  return {&shape, cells};
}

}  // namespace

const RecordMaker::Form& RecordMaker::form_of(Catalog::Editor& editor, const Entry& entry,
                                              Type type) {
  const auto matches = [&](const Form* form) { return same_form(entry, form->entry); };
  return *forms_.intern(hash_bytes(entry.name), matches, [&] {
    Form form{entry, nullptr};
    for (std::string_view* text : {&form.entry.name, &form.entry.alias, &form.entry.unit})
      *text = editor.name(*text).text();
    if (type != Type::none)
      form.attribute =
          &editor.attribute({entry.name, type, entry.properties, entry.alias, entry.unit});
    return form_items_.make(form);
  });
}

[[gnu::noinline]] const Shape& RecordMaker::shape_of(std::span<const Entry> entries, Arena& arena,
                                                     bool is_transient) {
  Catalog::Editor editor = catalog_.edit();
  columns_.clear();
  parts_.resize(entries.size());
  nodes_.resize(entries.size());
  // Hatchet needs the path in a chain of its own.
  std::array<const Node*, 2> chains{};
  auto& [path, others] = chains;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const Entry& entry = entries[place];
    auto& [form, given] = parts_[place];
    const Node*& node = nodes_[place];
    if (form == nullptr || !same_form(entry, form->entry)) {
      form = &form_of(editor, entry, to_value(entry, arena).type);
      given = 0;
      node = nullptr;
    }
    if (form->attribute == nullptr) continue;
    if (is_immediate(entry)) {
      columns_.push_back(form->attribute);
      continue;
    }
    const Node*& chain = form->attribute->is(property::nested) ? path : others;
    if (node == nullptr || node->parent != chain || !has_value(entry, given)) {
      node = editor.node(chain, *form->attribute, to_value(entry, arena));
      const auto* text = std::get_if<std::string_view>(&entry.value);
      given = text == nullptr             ? bits_of(entry.value)
              : is_text(node->value.type) ? node->value.cell
                                          : editor.name(*text).cell;
    }
    chain = node;
  }
  const std::span<const Node* const> refs(chains.begin() + (path == nullptr),
                                          chains.end() - (others == nullptr));
  if (!is_transient) return editor.shape(refs, columns_);
  const Shape& model = editor.shape({}, columns_);
  return *arena.make(Shape{arena.copy(refs), model.columns, transient_id, model.columns_id});
}

inline bool RecordMaker::Model::fits(std::span<const Entry> entries) const {
  if (entries.size() != parts.size()) return false;
  const Part* part = parts.data();
  for (const Entry& entry : entries) {
    const auto [form, value] = *part++;
    if (!same_form(entry, form->entry) || !(is_immediate(entry) || has_value(entry, value)))
      return false;
  }
  return true;
}

[[gnu::noinline]] const RecordMaker::Model* RecordMaker::model_for(std::span<const Entry> entries,
                                                                   Arena& arena) {
  // Where hardly two records are alike, keeping them all would hold the input.
  if (constexpr std::size_t most_bytes = 16 << 20; model_items_.used_bytes() > most_bytes) {
    models_.clear();
    guesses_ = {};
    model_items_.reset();
  }
  const std::size_t misses_before = std::exchange(misses_, 0);
  const auto fits = [&](const Model* model) { return model->fits(entries); };
  return models_.intern(hash_of_content(entries), fits, [&] {
    misses_ = misses_before + 1;
    const Shape& shape = shape_of(entries, arena);
    return model_items_.make(Model{model_items_.copy<Part>(parts_), &shape});
  });
}

[[gnu::flatten]] Record RecordMaker::record(std::span<const Entry> entries, Arena& arena) {
  if (const LentEntries& lent = last_lent; lent.are(entries)) {
    LentShape& known = lent_shapes_[lent.serial % lent_shapes_.size()];
    if (known.serial != lent.serial) known = {lent.serial, model_for(entries, arena)->shape};
    return with_cells(*known.shape, entries, arena);
  }
  // Where no record has come twice for long, only every few is one looked for and remembered.
  constexpr std::size_t many = 1024;
  constexpr std::size_t stride = 29;
  if (misses_ > many && misses_ % stride != 0) {
    ++misses_;
    return with_cells(shape_of(entries, arena, may_be_transient_), entries, arena);
  }
  const Model*& guess = guesses_[hash_of_places(entries) % guesses_.size()];
  if (guess != nullptr && guess->fits(entries)) {
    misses_ = 0;
  } else {
    guess = model_for(entries, arena);
  }
  return with_cells(*guess->shape, entries, arena);
}

Record RecordMaker::globals(std::span<const Entry> entries, Arena& arena) {
  std::vector<Entry> marked(entries.begin(), entries.end());
  for (Entry& entry : marked) entry.properties |= property::global;
  return with_cells(shape_of(marked, arena), marked, arena);
}

}  // namespace caliq
