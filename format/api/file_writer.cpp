#include <array>
#include <caliq/format.hpp>
#include <cstdio>
#include <exception>

#include "format/catalog.hpp"
#include "format/compact/compact_writer.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/hash.hpp"
#include "format/support/lists.hpp"
#include "format/text/text_writer.hpp"

namespace caliq {
namespace {

Value to_value(const Entry& entry, Arena& texts) {
  Value value = std::visit(
      [&]<class T>(const T& datum) -> Value {
        if constexpr (std::is_same_v<T, std::monostate>)
          return {};
        else if constexpr (std::is_same_v<T, bool>)
          return {Type::boolean, datum ? 1U : 0U};
        else if constexpr (std::is_same_v<T, std::string_view>)
          return {Type::string, store_text(texts, datum)};
        else
          return Value::of(datum);
      },
      entry.value);
  if (!value || entry.type == Type::none || entry.type == value.type) return value;
  if (is_text(entry.type) ? is_text(value.type)
                          : entry.type == Type::address && value.type == Type::uint64)
    return {entry.type, value.cell};
  if (const auto cell = parse_cell(entry.type, to_string(value))) return {entry.type, *cell};
  throw Error(fill_in("the value of {} is not a valid {}", entry.name, name_of(entry.type)));
}

}  // namespace

class FileWriter::State {
 public:
  State(const std::string& path, Encoding encoding)
      : output_(path), encoding_(encoding), blocks_(output_) {}

  void write(std::span<const Entry> entries) {
    const Record record = to_record(entries, 0);
    write_slice({{&record, 1}});
    has_open_run_ = true;
  }

  void end_run(std::span<const Entry> globals, std::string_view file) {
    RunEnd end;
    if (!globals.empty()) end.run.globals = to_record(globals, property::global);
    if (!globals.empty()) end.run.globals = catalog_.edit().keep(end.run.globals);
    if (!file.empty()) end.run.file = catalog_.edit().name(file);
    write_slice({{}, {&end, 1}});
    has_open_run_ = false;
  }

  /// Not after an exception, which may have left the records incomplete.
  ~State() {
    if (is_done_ || has_refused_ || std::uncaught_exceptions() > exceptions_before_) return;
    try {
      close();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "caliq: %s\n", error.what());
    }
  }

  void close() {
    if (std::exchange(is_done_, true))
      throw Error("the file is lost, since a write to it has failed");
    if (has_open_run_) end_run({}, {});
    encoding_ == Encoding::text ? write_text() : write_block(true);
    output_.commit();
  }

 private:
  /// The attribute that a place in a record had last, with its text in the catalog.
  struct RecentAttribute {
    const Attribute* attribute = nullptr;
    AttributeSpec spec;
  };

  /// Valid until the next call. Records repeat each other, so most never ask the catalog.
  Record to_record(std::span<const Entry> entries, std::uint32_t properties) try {
    texts_.reset();
    if (entries.size() > recent_.size()) {
      recent_.resize(entries.size());
      columns_.resize(entries.size());
      cells_.resize(entries.size());
    }
    std::size_t width = 0;
    // Hatchet needs the path in a chain of its own.
    const Node* path = nullptr;
    const Node* others = nullptr;
    RecentAttribute* recent = recent_.data();
    for (const Entry& entry : entries) {
      const auto* text = std::get_if<std::string_view>(&entry.value);
      const bool is_text_node = text != nullptr && (entry.properties & property::as_value) == 0 &&
                                (entry.type == Type::none || entry.type == Type::string);
      const Value value = is_text_node ? Value{Type::string} : to_value(entry, texts_);
      if (!value) continue;
      const Attribute& attribute =
          attribute_of(entry, value.type, entry.properties | properties, *recent++);
      if (attribute.is(property::as_value)) {
        columns_[width] = &attribute;
        cells_[width++] = value.cell;
      } else {
        const Node*& chain = attribute.is(property::nested) ? path : others;
        chain = is_text_node ? text_node(chain, attribute, *text)
                             : catalog_.edit().node(chain, attribute, value);
      }
    }
    return {&shape_of(path, others, {columns_.data(), width}), cells_.data()};
  } catch (...) {
    has_refused_ = true;
    throw;
  }

  const Attribute& attribute_of(const Entry& entry, Type type, std::uint32_t properties,
                                RecentAttribute& recent) {
    const AttributeSpec& known = recent.spec;
    if (recent.attribute == nullptr || type != known.type || entry.name != known.name ||
        properties != known.properties || entry.alias != known.alias || entry.unit != known.unit) {
      const Attribute& found =
          catalog_.edit().attribute({entry.name, type, properties, entry.alias, entry.unit});
      recent = {
          &found,
          {found.name.text(), found.type, found.properties, found.alias.text(), found.unit.text()}};
    }
    return *recent.attribute;
  }

  /// A caller mostly has each text in one place, so its address is a quicker guess than its hash.
  const Node* text_node(const Node* parent, const Attribute& attribute, std::string_view text) {
    const Node*& guess = nodes_[mix(mix(hash_seed, parent), text.data()) % nodes_.size()];
    if (guess == nullptr || guess->parent != parent || guess->attribute != &attribute ||
        guess->value.text() != text)
      guess = catalog_.edit().text_node(parent, attribute, text);
    return guess;
  }

  const Shape& shape_of(const Node* path, const Node* others,
                        std::span<const Attribute* const> columns) {
    const std::array chains{path, others};
    const std::span refs(chains.begin() + (path == nullptr), chains.end() - (others == nullptr));
    const Shape*& guess = shapes_[refs.empty() ? 0 : refs.back()->id % shapes_.size()];
    if (guess == nullptr || !same_items(refs, guess->refs) || !same_items(columns, guess->columns))
      guess = &catalog_.edit().shape(refs, columns);
    return *guess;
  }

  void write_slice(const Slice& slice) try {
    if (encoding_ == Encoding::compact)
      return compact::fill(block_, slice, [&] { write_block(false); });
    lines_.prepare(slice);
    text_writer_.define(lines_, text_);
    lines_.write(slice, text_);
    if (text_.size() > (std::size_t{256} << 10)) write_text();
  } catch (...) {
    is_done_ = true;
    throw;
  }

  void write_text() {
    output_.write(text_.view());
    text_.clear();
  }

  void write_block(bool is_last) {
    encoder_.encode(block_, encoded_);
    blocks_.write(encoded_, is_last);
    block_.clear();
  }

  FileOutput output_;
  Encoding encoding_;
  Catalog catalog_;
  bool has_open_run_ = false;
  bool has_refused_ = false;  ///< a record
  bool is_done_ = false;      ///< closed, or with a gap
  const int exceptions_before_ = std::uncaught_exceptions();
  Arena texts_;
  std::vector<RecentAttribute> recent_;
  std::vector<const Attribute*> columns_;
  std::vector<Cell> cells_;
  std::array<const Node*, 4096> nodes_{};
  std::array<const Shape*, 4096> shapes_{};

  TextWriter text_writer_;
  TextWriter::Printer lines_;
  Buffer text_;

  compact::Block block_;
  compact::BlockEncoder encoder_;
  compact::EncodedBlock encoded_;
  compact::BlockWriter blocks_;
};

FileWriter::FileWriter(const std::string& path, Encoding encoding)
    : state_(std::make_unique<State>(path, encoding)) {}
FileWriter::FileWriter(FileWriter&&) noexcept = default;
FileWriter& FileWriter::operator=(FileWriter&&) noexcept = default;
FileWriter::~FileWriter() = default;

FileWriter::State& FileWriter::open_state() {
  if (!state_) throw Error("the writer is closed");
  return *state_;
}

void FileWriter::write(std::span<const Entry> record) {
  open_state().write(record);
}

void FileWriter::end_run(std::span<const Entry> globals, std::string_view file) {
  open_state().end_run(globals, file);
}

void FileWriter::close() {
  open_state().close();
  state_.reset();
}

}  // namespace caliq
