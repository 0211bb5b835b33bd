#include "query/levels.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"
#include "query/lookup.hpp"

namespace caliq {
namespace {

// NOLINTNEXTLINE(*-EnumCastOutOfRange)
constexpr auto chain_type = static_cast<Type>(0xff);

const Node* chain_in(Value key) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return key.type == chain_type ? reinterpret_cast<const Node*>(key.cell) : nullptr;
}

/// Texts as a tree of words, each of which ends with a "/" or with its text. No word is the start
/// of one that has words after it, so the order of the tree is the order of the bytes.
class WordTree {
 public:
  /// The last word of the chain's text.
  std::uint32_t add(const Node& chain) {
    const std::uint32_t above = prefixes_.of(chain.parent, [&](std::uint32_t at, const Node& node) {
      return add(at, node.value, true);
    });
    return add(above, chain.value, false);
  }

  /// By word.
  [[nodiscard]] std::vector<std::uint32_t> ranks() const {
    std::vector<std::uint32_t> sizes(words_.size(), 1);
    for (std::size_t word = words_.size(); --word > 0;) sizes[words_[word].parent] += sizes[word];
    std::vector<std::uint32_t> order(words_.size() - 1);
    std::ranges::iota(order, 1);
    boost::sort::pdqsort(order.begin(), order.end(),
                         [&](std::uint32_t a, std::uint32_t b) { return words_[a] < words_[b]; });
    std::vector<std::uint32_t> ranks(words_.size());
    std::vector<std::uint32_t> taken(words_.size());
    for (const std::uint32_t word : order) {
      const std::uint32_t parent = words_[word].parent;
      ranks[word] = ranks[parent] + 1 + std::exchange(taken[parent], taken[parent] + sizes[word]);
    }
    return ranks;
  }

 private:
  struct Word {
    std::uint32_t parent;
    std::string_view text;

    auto operator<=>(const Word&) const = default;
  };

  std::uint32_t add(std::uint32_t at, Value label, bool goes_on) {
    const std::string spelled = to_string(label) + (goes_on ? "/" : "");
    for (std::string_view rest = spelled;;) {
      const std::size_t slash = rest.find('/');
      if (rest.empty() && goes_on) return at;
      const Word word{at, slash == std::string_view::npos ? rest : rest.substr(0, slash + 1)};
      at = index_.intern(
          mix(hash_bytes(word.text), at),
          [&](std::uint32_t known) { return words_[known] == word; },
          [&] {
            words_.push_back({word.parent, text_of(store_text(texts_, word.text))});
            return static_cast<std::uint32_t>(words_.size() - 1);
          });
      if (slash == std::string_view::npos) return at;
      rest.remove_prefix(slash + 1);
    }
  }

  Arena texts_;
  std::vector<Word> words_{{0, {}}};  ///< each after its parent
  InternTable<std::uint32_t> index_;
  NodeMemo<std::uint32_t> prefixes_;
};

/// Replaces each chain by `make(chain)`, which is called once for it.
void replace_chains(std::span<Value> keys, const auto& make) {
  IdTable<Value> made;
  for (Value& key : keys) {
    const Node* chain = chain_in(key);
    if (chain == nullptr) continue;
    Value& value = made[chain->id];
    key = value ? value : value = make(*chain);
  }
}

}  // namespace

Levels::View Levels::follow(Strand& strand, const Node* ref) const {
  std::vector<Strand::Step>& steps = strand.steps;
  const Node* shared = ref;
  while (shared != nullptr &&
         (shared->depth > steps.size() || steps[shared->depth - 1].node != shared))
    shared = shared->parent;
  if (shared != ref) {
    const std::size_t depth = shared != nullptr ? shared->depth : 0;
    strand.nodes.resize(depth > 0 ? steps[depth - 1].node_count : 0);
    strand.text.resize(depth > 0 ? steps[depth - 1].text_size : 0);
    steps.resize(ref->depth);
    for (const Node* node = ref; node != shared; node = node->parent)
      steps[node->depth - 1].node = node;
    for (Strand::Step& step : std::span(steps).subspan(depth)) {
      const Node& node = *step.node;
      if (name_ ? node.attribute->answers_to(name_) : node.attribute->is(property::nested)) {
        strand.nodes.push_back(&node);
        strand.text += '/';
        is_text(node.value.type) ? strand.text += node.value.text()
                                 : strand.text += to_string(node.value);
      }
      step = {&node, strand.nodes.size(), strand.text.size()};
    }
  }
  const Strand::Step& end = steps[ref->depth - 1];
  return {{strand.nodes.data(), end.node_count}, {strand.text.data(), end.text_size}};
}

Levels::View Levels::follow(const Shape& shape) {
  strands_.resize(std::max(strands_.size(), shape.refs.size()));
  View all;
  for (std::size_t ref = shape.refs.size(); ref-- > 0;) {
    const View part = follow(strands_[ref], shape.refs[ref]);
    if (all.nodes.empty()) {
      all = part;
    } else if (!part.nodes.empty()) {
      if (all.nodes.data() != joined_.nodes.data()) {
        joined_.nodes.assign(all.nodes.begin(), all.nodes.end());
        joined_.text = all.text;
      }
      joined_.nodes.insert(joined_.nodes.end(), part.nodes.begin(), part.nodes.end());
      all = {joined_.nodes, joined_.text += part.text};
    }
  }
  return all;
}

Value as_sort_key(const Node& chain) {
  return {chain_type, reinterpret_cast<Cell>(&chain)};
}

void spell_chains(std::span<Value> keys, Arena& arena) {
  std::string text;
  replace_chains(keys, [&](const Node& chain) {
    text.clear();
    for (const Node* node : levels_of(&chain)) text.append("/").append(to_string(node->value));
    return Value{Type::string, store_text(arena, std::string_view(text).substr(1))};
  });
}

void rank_chains(std::span<Value> keys, Arena& arena) {
  if (std::ranges::any_of(keys, [](Value key) { return key && key.type != chain_type; }))
    return spell_chains(keys, arena);
  WordTree tree;
  replace_chains(keys,
                 [&](const Node& chain) { return Value::of(std::uint64_t{tree.add(chain)}); });
  const std::vector<std::uint32_t> ranks = tree.ranks();
  for (Value& key : keys) key.cell = ranks[key ? key.cell : 0];
}

}  // namespace caliq
