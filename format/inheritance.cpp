#include "format/inheritance.hpp"

#include <algorithm>

#include "format/component.hpp"

namespace caliq {

bool chain_holds(const Node* chain, Name name) {
  while (chain != nullptr && !chain->attribute->answers_to(name)) chain = chain->parent;
  return chain != nullptr;
}

bool is_plainly_in(const Shape& shape, Name name) {
  constexpr std::uint32_t most_levels = 32;
  for (const Attribute* column : shape.columns) {
    if (column->answers_to(name)) return true;
  }
  for (const Node* ref : shape.refs) {
    for (const Node* node = ref; node != nullptr && ref->depth - node->depth < most_levels;
         node = node->parent) {
      if (node->attribute->answers_to(name)) return true;
    }
  }
  return false;
}

bool Inheritance::needs_globals() const {
  return std::ranges::any_of(seen_, [](Seen seen) { return seen != Seen::on_records; });
}

const Node* Inheritance::chain(Catalog::Editor& editor, const Run& run) const {
  const Node* chain = nullptr;
  if (run.globals.shape != nullptr && needs_globals()) {
    std::vector<std::pair<const Attribute*, Value>> values;
    run.globals.for_each_entry([&](const Attribute& attribute, Value value) {
      const auto is_asked_for = [&](Name name) { return attribute.answers_to(name); };
      if (std::ranges::any_of(request_->inherited, is_asked_for)) {
        values.emplace_back(&attribute, value);
      }
    });
    for (auto entry = values.rbegin(); entry != values.rend(); ++entry) {
      chain = editor.node(chain, *entry->first, entry->second);
    }
  }
  for (std::size_t i = 0; i < seen_.size() && run.file; ++i) {
    const Name name = request_->inherited[i];
    const bool is_on_records = seen_[i] == Seen::on_records || seen_[i] == Seen::on_other_records;
    if (is_on_records || name.text() != component_name || chain_holds(chain, name)) continue;
    chain =
        editor.text_node(chain, editor.attribute({component_name, Type::string, property::global}),
                         default_component(run.file.text()));
  }
  if (request_->file && run.file) {
    const Attribute& file =
        editor.attribute({request_->file.text(), Type::string, property::global});
    chain = editor.text_node(chain, file, run.file.text());
  }
  return chain;
}

}  // namespace caliq
