#pragma once

#include <array>

#include "recorder/core/event.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {

inline constexpr std::array event_ops{Op::begin, Op::set, Op::end};

/// `event.begin#X` and its like, for one of `event_ops`.
inline std::string event_name(Op op, std::string_view key) {
  return std::string(op == Op::begin ? "event.begin#"
                     : op == Op::set ? "event.set#"
                                     : "event.end#")
      .append(key);
}

inline const Attribute& event_attribute(Catalog::Editor& editor, Op op, const Key& key) {
  const std::uint32_t kept =
      key.attribute->properties & ~(property::nested | property::aggregatable);
  return editor.attribute({event_name(op, key.name), key.type(), kept | property::skip_events});
}

}  // namespace caliq::recorder
