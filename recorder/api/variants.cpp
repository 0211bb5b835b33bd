#include "recorder/api/variants.hpp"

#include <caliq/error.hpp>

namespace caliq::recorder {

Value as_given(Thread& thread, cali_variant_t variant) {
  const Type type = type_of(cali_variant_get_type(variant));
  switch (type) {
    case Type::usr:
    case Type::string:
      return {type, thread
                        .intern({static_cast<const char*>(variant.value.unmanaged_const_ptr),
                                 cali_variant_get_size(variant)})
                        .cell};
    case Type::pointer:
      return {type, thread.intern(to_string({Type::address, variant.value.v_uint})).cell};
    case Type::boolean: return {type, variant.value.v_bool ? 1U : 0U};
    case Type::type: {
      const Type named = type_of(variant.value.v_type);
      return named != Type::none ? Value{type, static_cast<Cell>(named)} : Value();
    }
    default: return {type, variant.value.v_uint};
  }
}

Value to_value(Thread& thread, const Key& key, cali_variant_t variant) {
  const Value given = as_given(thread, variant);
  if (given.type == key.type()) return given;
  if (!given) throw Error("attribute " + key.name + " was given no value");
  const std::string text = to_string(given);
  if (is_text(key.type())) return {key.type(), thread.intern(text).cell};
  if (key.type() == Type::real && !is_text(given.type)) return Value::of(given.real());
  const bool is_flag = given.type == Type::boolean;
  if (const auto cell = parse_cell(key.type(), is_flag ? std::to_string(given.cell) : text))
    return {key.type(), *cell};
  throw Error("attribute " + key.name + " has the type " + std::string(name_of(key.type())) +
              ", so it cannot take a value of the type " + std::string(name_of(given.type)));
}

cali_variant_t to_variant(Value value) {
  if (value.type == Type::pointer)
    return {CALI_TYPE_PTR, {parse_cell(Type::address, value.text()).value_or(0)}};
  if (is_text(value.type))
    return cali_make_variant(api_type_of(value.type), registry().c_string(value),
                             value.text().size());
  if (value.type == Type::type)
    return cali_make_variant_from_type(api_type_of(static_cast<Type>(value.cell)));
  return {static_cast<std::uint64_t>(api_type_of(value.type)), {value.cell}};
}

const Key& key_of(cali_id_t id) {
  const Key* key = Registry::find(id);
  if (key == nullptr) throw Error("an annotation is ignored, since its attribute id is not valid");
  return *key;
}

std::string_view required(const char* text, const char* what) {
  if (text == nullptr)
    throw Error(std::string("a call is ignored, since ") + what + " is a null pointer");
  return text;
}

std::vector<std::pair<const Key*, Value>> to_entries(Thread& thread, int count,
                                                     const cali_id_t* ids,
                                                     const cali_variant_t* values) {
  std::vector<std::pair<const Key*, Value>> entries;
  for (int i = 0; i < count; ++i) {
    const Key& key = key_of(ids[i]);
    entries.emplace_back(&key, to_value(thread, key, values[i]));
  }
  return entries;
}

}  // namespace caliq::recorder
