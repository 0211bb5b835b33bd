#include "format/part_reader.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <utility>
#include "format/encodings.hpp"

namespace caliq {
namespace {

/// Takes in the definitions of the chunks that start before `offset`.
void skim_to(Reader& reader, Catalog& catalog, std::uint64_t offset) {
  Batch batch;
  while (reader.progress() < offset) {
    const std::unique_ptr<Chunk> chunk = reader.next();
    if (!chunk) return;
    batch.clear();
    chunk->skim(batch);
    Catalog::Editor editor = catalog.edit();
    chunk->bind(batch, editor);
  }
}

bool defines_any(Catalog& catalog, std::span<const Name> names) {
  const std::vector<const Attribute*> attributes = catalog.edit().attributes();
  return std::ranges::any_of(attributes, [&](const Attribute* attribute) {
    return std::ranges::any_of(names, [&](Name name) {
      return attribute->name.text() == name.text() || attribute->alias.text() == name.text();
    });
  });
}

/// Both sides of a cut ask the same of the bytes before it: whether a run that has to stay whole
/// may have begun. If so, the earlier part goes on to the end of the input.
class PartReader final : public Reader {
 public:
  PartReader(Input input, Catalog& catalog, const ReadRequest& request) {
    const InputPart part = std::exchange(input.part, {});
    whole_ = open_reader(input, catalog, request);
    if (!whole_->is_divisible()) {
      if (part.begin > 0) end_ = 0;
      return;
    }
    skim_to(*whole_, catalog, part.begin);
    if (part.begin > 0 && defines_any(catalog, request.run_wide)) {
      end_ = 0;
    } else if (part.end != end_ && can_cut(input, part.end, request)) {
      end_ = part.end;
    }
  }

  std::unique_ptr<Chunk> next() override { return progress() < end_ ? whole_->next() : nullptr; }

  [[nodiscard]] std::uint64_t progress() const override { return whole_->progress(); }

 private:
  static bool can_cut(const Input& input, std::uint64_t offset, const ReadRequest& request) {
    if (request.run_wide.empty()) return true;
    Catalog catalog;
    ReadRequest nothing;
    nothing.salvage = request.salvage;
    try {
      skim_to(*open_reader(input, catalog, nothing), catalog, offset);
    } catch (const Error&) {
      // Reading meets the same fault, after any that skimming overlooks.
    }
    return !defines_any(catalog, request.run_wide);
  }

  std::unique_ptr<Reader> whole_;
  std::uint64_t end_ = InputPart().end;
};

}  // namespace

std::unique_ptr<Reader> open_part(const Input& input, Catalog& catalog,
                                  const ReadRequest& request) {
  return std::make_unique<PartReader>(input, catalog, request);
}

}  // namespace caliq
