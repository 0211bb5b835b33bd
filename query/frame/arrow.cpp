#include "query/frame/arrow.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <deque>

namespace caliq {
namespace {

/// What a schema or an array owns. A consumer may move a child out, and release it later.
template <class Structure>
struct ArrowOwner {
  std::deque<Structure> parts;  ///< the children, or the dictionary
  std::vector<Structure*> children;
  std::string name;
  std::vector<const void*> buffers;
  std::shared_ptr<const Frame> frame;

  ArrowOwner() = default;
  ArrowOwner(const ArrowOwner&) = delete;
  ArrowOwner& operator=(const ArrowOwner&) = delete;
  ~ArrowOwner() {
    for (Structure& part : parts) {
      if (part.release != nullptr) part.release(&part);
    }
  }

  /// Gives `structure` the children of `owner`, or its one part as the dictionary.
  static Structure hand_over(Structure structure, std::unique_ptr<ArrowOwner> owner,
                             bool has_dictionary) {
    if (has_dictionary) {
      structure.dictionary = &owner->parts.front();
    } else {
      for (Structure& part : owner->parts) owner->children.push_back(&part);
    }
    structure.n_children = static_cast<std::int64_t>(owner->children.size());
    structure.children = owner->children.data();
    structure.release = [](Structure* self) {
      delete static_cast<ArrowOwner*>(self->private_data);
      self->release = nullptr;
    };
    structure.private_data = owner.release();
    return structure;
  }
};

using SchemaOwner = ArrowOwner<ArrowSchema>;
using ArrayOwner = ArrowOwner<ArrowArray>;

const char* arrow_format(Type type) {
  switch (type) {
    case Type::int64: return "l";
    case Type::uint64: return "L";
    case Type::real: return "g";
    case Type::boolean: return "b";
    case Type::string: return "i";
    default: return "n";
  }
}

ArrowSchema field_schema(const char* format, const std::string& name, bool has_dictionary) {
  constexpr std::int64_t nullable = 2;
  auto owner = std::make_unique<SchemaOwner>();
  owner->name = boost::replace_all_copy(name, std::string(1, '\0'), "\\x00");
  if (has_dictionary) owner->parts.push_back(field_schema("u", "", false));
  ArrowSchema schema{};
  schema.format = format;
  schema.name = owner->name.c_str();
  schema.flags = nullable;
  return SchemaOwner::hand_over(schema, std::move(owner), has_dictionary);
}

class FrameStream {
 public:
  explicit FrameStream(std::shared_ptr<const Frame> frame) : frame_(std::move(frame)) {}

  [[nodiscard]] ArrowSchema schema() const { return export_schema(*frame_); }

  /// A released array marks the end.
  ArrowArray next() {
    const std::size_t count = std::min(arrow_batch_rows, frame_->rows - row_);
    if (count == 0) return {};
    auto owner = owner_of({nullptr});
    for (const FrameColumn& column : frame_->columns)
      owner->parts.push_back(column_array(column, count));
    row_ += count;
    return make_array(count, 0, std::move(owner));
  }

 private:
  [[nodiscard]] std::unique_ptr<ArrayOwner> owner_of(std::vector<const void*> buffers) const {
    auto owner = std::make_unique<ArrayOwner>();
    owner->buffers = std::move(buffers);
    owner->frame = frame_;
    return owner;
  }

  static ArrowArray make_array(std::size_t length, std::size_t nulls,
                               std::unique_ptr<ArrayOwner> owner, bool has_dictionary = false) {
    ArrowArray array{};
    array.length = static_cast<std::int64_t>(length);
    array.null_count = static_cast<std::int64_t>(nulls);
    array.n_buffers = static_cast<std::int64_t>(owner->buffers.size());
    array.buffers = owner->buffers.data();
    return ArrayOwner::hand_over(array, std::move(owner), has_dictionary);
  }

  /// A batch starts at a whole word of each bitmap, so it needs no offset.
  [[nodiscard]] ArrowArray column_array(const FrameColumn& column, std::size_t count) const {
    if (column.type == Type::none) return make_array(count, count, owner_of({}));
    const std::uint64_t* validity = nullptr;
    std::size_t nulls = 0;
    if (column.validity.size() > 0) {
      const auto words = column.validity.as<const std::uint64_t>().subspan(
          row_ / 64, bitmap_bytes(count) / sizeof(std::uint64_t));
      validity = words.data();
      nulls = count;
      for (const std::uint64_t word : words) nulls -= std::popcount(word);
    }
    auto owner =
        owner_of({validity, column.values.as<char>().data() + value_bytes(column.type, row_)});
    const bool is_text = column.type == Type::string;
    if (is_text) {
      const Categories& texts = column.categories;
      owner->parts.push_back(
          make_array(texts.size(), 0, owner_of({nullptr, texts.offsets(), texts.bytes()})));
    }
    return make_array(count, nulls, std::move(owner), is_text);
  }

  std::shared_ptr<const Frame> frame_;
  std::size_t row_ = 0;
};

template <auto Method, class Structure>
int call_stream(ArrowArrayStream* stream, Structure* out) try {
  *out = (static_cast<FrameStream*>(stream->private_data)->*Method)();
  return 0;
} catch (const std::bad_alloc&) {
  return ENOMEM;
}

}  // namespace

ArrowSchema export_schema(const Frame& frame) {
  auto owner = std::make_unique<SchemaOwner>();
  for (const FrameColumn& column : frame.columns) {
    owner->parts.push_back(
        field_schema(arrow_format(column.type), column.title, column.type == Type::string));
  }
  ArrowSchema schema{};
  schema.format = "+s";
  schema.name = "";
  return SchemaOwner::hand_over(schema, std::move(owner), false);
}

ArrowArrayStream export_stream(std::shared_ptr<const Frame> frame) {
  return {call_stream<&FrameStream::schema>, call_stream<&FrameStream::next>,
          [](ArrowArrayStream*) { return "out of memory"; },
          [](ArrowArrayStream* self) {
            delete static_cast<FrameStream*>(self->private_data);
            self->release = nullptr;
          },
          new FrameStream(std::move(frame))};
}

}  // namespace caliq
