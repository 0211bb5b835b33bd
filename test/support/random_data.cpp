#include "test/support/random_data.hpp"

#include <cmath>
#include <limits>

#include "format/text/text_reader.hpp"

namespace caliq::test {
namespace {

Cell odd_real(Random& random) {
  using Limits = std::numeric_limits<double>;
  if (random.one_in(2)) {
    return Value::of(random.pick({0.0, -0.0, 0.1, -2.5, 1e22, Limits::max(), Limits::denorm_min(),
                                  Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}))
        .cell;
  }
  const Value any{Type::real, random.bits()};
  return std::isnan(any.real()) ? 0 : any.cell;  // text cannot hold the payload of a NaN
}

Entry odd_entry(Random& random, const Definition& attribute) {
  switch (attribute.type) {
    case Type::string:
    case Type::usr: return {attribute, 0, odd_text(random)};
    case Type::real: return {attribute, odd_real(random)};
    case Type::boolean: return {attribute, random.below(2)};
    case Type::type: return {attribute, random.below(8)};
    default: break;
  }
  const std::uint64_t any = random.bits();
  const std::uint64_t magnitude = any >> random.below(64);
  constexpr Cell sign = Cell{1} << 63;
  return {attribute, random.pick<Cell>({magnitude, magnitude, 0 - magnitude, sign, sign - 1, 0})};
}

std::vector<Definition> odd_definitions(Random& random, const std::string& prefix,
                                        std::initializer_list<std::uint32_t> properties) {
  std::vector<Definition> definitions(1 + random.below(6));
  for (std::size_t index = 0; index < definitions.size(); ++index) {
    const std::string name = prefix + std::to_string(index);
    definitions[index] = {random.one_in(3) ? name + odd_text(random) : name,
                          random.pick({Type::int64, Type::uint64, Type::string, Type::string,
                                       Type::real, Type::address, Type::boolean, Type::type}),
                          random.pick(properties), random.one_in(5) ? "alias of " + name : ""};
  }
  return definitions;
}

/// Records that share contexts and lists of columns, as those of a real program do.
class RecordMaker {
 public:
  RecordMaker(Random& random, const std::string& prefix, std::uint32_t properties)
      : random_(random),
        nodes_(odd_definitions(random, prefix + "node",
                               {properties, properties != 0 ? properties : property::nested})),
        values_(odd_definitions(random, prefix + "value",
                                {properties | property::as_value,
                                 properties | property::as_value | property::aggregatable})) {}

  PlainRecord next() {
    PlainRecord record;
    if (!earlier_.empty() && !random_.one_in(4)) {
      record = earlier_[random_.below(earlier_.size())];
      for (Entry& value : record.values) value = odd_entry(random_, value.attribute);
      return record;
    }
    record.refs.resize(random_.below(3));
    for (auto& ref : record.refs) ref = chain();
    for (const Definition& attribute : values_) {
      if (!random_.one_in(3)) record.values.push_back(odd_entry(random_, attribute));
    }
    return earlier_.emplace_back(record);
  }

 private:
  std::vector<Entry> chain() {
    std::vector<Entry> entries;
    if (!chains_.empty() && !random_.one_in(3)) entries = chains_[random_.below(chains_.size())];
    entries.push_back(odd_entry(random_, nodes_[random_.below(nodes_.size())]));
    return chains_.emplace_back(entries);
  }

  Random& random_;
  std::vector<Definition> nodes_;
  std::vector<Definition> values_;
  std::vector<std::vector<Entry>> chains_;
  std::vector<PlainRecord> earlier_;
};

PlainRecord profile_record(Random& random) {
  PlainRecord record;
  std::vector<Entry> path(random.below(4), {{"region", Type::string, property::nested}});
  for (Entry& level : path) level.text = random.pick({"main", "solve", "io"});
  if (!path.empty()) record.refs.push_back(path);
  if (random.one_in(2)) record.refs.push_back({{{"phase"}, 0, random.pick({"setup", "loop"})}});
  const auto maybe_add = [&](const char* name, Value value) {
    if (random.one_in(5)) return;
    record.values.push_back({{name, value.type, property::as_value}, value.cell});
  };
  maybe_add("rank", {Type::int64, random.below(3)});
  maybe_add("bytes", {Type::uint64, random.below(std::size_t{1} << 40)});
  maybe_add("delta", {Type::int64, random.below(2001) - 1000});
  maybe_add("time", Value::of(static_cast<double>(random.below(800)) / 8));
  return record;
}

}  // namespace

std::string odd_text(Random& random) {
  std::string text(random.below(random.one_in(10) ? 100 : 6), ' ');
  for (char& c : text) {
    c = random.one_in(2) ? random.pick({',', '=', '\\', '\n', '\r', '\0', '"', ' ', '/', 'n', 'o'})
                         : static_cast<char>(random.bits());
  }
  return text;
}

Dataset odd_dataset(Random& random) {
  RecordMaker records(random, "", 0);
  RecordMaker globals(random, "global ", property::global);
  Dataset data(1 + random.below(4));
  for (PlainRun& run : data) {
    run.records.resize(1 + random.amount());
    for (PlainRecord& record : run.records) record = records.next();
    if (!random.one_in(4)) run.globals = globals.next();
  }
  return data;
}

Dataset profile_dataset(Random& random) {
  Dataset data(1 + random.below(4));
  for (PlainRun& run : data) {
    run.records.resize(1 + random.amount());
    for (PlainRecord& record : run.records) record = profile_record(random);
    const Definition jobsize{"jobsize", Type::int64, property::global | property::as_value};
    run.globals = {
        {{{{"cluster", Type::string, property::global}, 0, random.pick({"ash", "elm"})}}},
        {{jobsize, random.pick<Cell>({8, 64})}}};
  }
  return data;
}

TextStyle random_style(Random& random) {
  return {random.one_in(2), random.one_in(3), random.one_in(3), random.one_in(4), random.one_in(4)};
}

std::vector<std::string> random_profiles(Random& random, std::size_t count) {
  std::vector<std::string> files(count);
  for (std::string& file : files) {
    file = to_text(profile_dataset(random), random, random_style(random));
  }
  return files;
}

std::string long_run(Random& random) {
  const std::string text = to_text({profile_dataset(random).front()}, random);
  const std::size_t globals = text.rfind("__rec=globals");
  std::string records;
  for (std::size_t at = 0; (at = text.find("__rec=ctx", at)) != std::string::npos; ++at) {
    records += text.substr(at, text.find('\n', at) + 1 - at);
  }
  std::string result = text.substr(0, globals);
  while (result.size() < 2 * text_chunk_bytes) result += records;
  return result + text.substr(globals);
}

}  // namespace caliq::test
