#include "format/source.hpp"

#include "format/support/fill_in.hpp"

namespace caliq {
namespace {

/// It releases nothing, since chunks of the reader before it may still be on their way.
class LaterBytes final : public Bytes {
 public:
  LaterBytes(std::shared_ptr<Bytes> all_bytes, std::uint64_t first)
      : all(std::move(all_bytes)), start(first) {}

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    return all->read(start + offset, out);
  }
  std::size_t available(std::uint64_t offset, std::size_t wanted) override {
    return all->available(start + offset, wanted);
  }
  [[nodiscard]] bool was_cut() const override { return all->was_cut(); }

  const std::shared_ptr<Bytes> all;
  const std::uint64_t start;
};

}  // namespace

Source Source::from(std::uint64_t offset) const {
  const auto* later = dynamic_cast<const LaterBytes*>(bytes.get());
  if (later != nullptr) offset += later->start;
  return {name, std::make_shared<LaterBytes>(later != nullptr ? later->all : bytes, offset),
          catalog, request, fill_in("{} (from byte {})", name, offset)};
}

}  // namespace caliq
