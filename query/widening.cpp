#include "query/widening.hpp"

namespace caliq {
namespace {

constexpr unsigned bit(Type type) {
  return 1U << static_cast<unsigned>(type);
}

}  // namespace

Type Widening::type() const {
  constexpr unsigned integers = bit(Type::int64) | bit(Type::uint64);
  const unsigned types = types_ & ~bit(Type::none);
  if (types == 0) return Type::none;
  if (std::has_single_bit(types)) return static_cast<Type>(std::countr_zero(types));
  if (types == integers && (with_top_bit_ & bit(Type::uint64)) == 0) return Type::int64;
  if (types == integers && (with_top_bit_ & bit(Type::int64)) == 0) return Type::uint64;
  return (types & ~(integers | bit(Type::real))) == 0 ? Type::real : Type::string;
}

Value widen(Value value, Type type, Catalog::Editor& editor) {
  if (!value || value.type == type || !is_text(type)) return widen_number(value, type);
  return {type, editor.name(to_string(value)).cell};
}

}  // namespace caliq
