// What tools see of Adiak, with fixed values in place of the interface for programs. It shares no
// declaration with the recorder: the numbers and layouts are those of Adiak 0.5's headers.

#include <sys/time.h>

#include <cstring>
#include <list>

namespace {

struct Type {
  int kind;
  int scale = 0;
  int elements = 0;
  int subtype_count = 0;
  const Type* const* subtypes = nullptr;
  int is_reference = 0;
  int referenced_elements = 0;
  std::size_t bytes = 0;
  const char* name = "";  ///< not in Adiak, which works it out
};

union Value {
  long whole;
  int small;
  double real;
  const void* pointer;
};

struct Entry {
  const char* name;
  Type type;
  Value value;
  int category = 2;
  const char* subcategory = nullptr;
};

using Callback = void(const char*, int, const char*, const Value*, const Type*, void*);

constexpr int all = 1;
constexpr int control = 4;

constexpr Type scalar(int kind, const char* name) {
  return {.kind = kind, .name = name};
}

constexpr Type container(int kind, const char* name, int size, const Type* const* subtypes) {
  return {kind, 0, size, kind == 15 ? size : 1, subtypes, 0, 0, 0, name};
}

constexpr Type integer = scalar(3, "int");
constexpr Type real = scalar(5, "double");
constexpr Type text = scalar(9, "string");
constexpr const Type* members[]{&integer, &real, &text};
constexpr Type tuple = container(15, "tuple", 3, members);
constexpr const Type* tuples[]{&tuple};

constexpr timeval duration{2, 500'000};
constexpr Value numbers[]{{.small = -1}, {.small = 4}};
constexpr Value words[]{{.pointer = "a=b"}, {.pointer = "größe"}};
constexpr Value mixed[]{{.small = 1}, {.real = 0.1234567891}, {.pointer = "x"}};
constexpr Value rows[]{{.pointer = mixed}, {.pointer = mixed}};
int counts[]{1, 2, 3};

/// Never destroyed, since tools ask at exit.
std::list<Entry>& entries() {
  static auto& list = *new std::list<Entry>;
  return list;
}

void put(const Entry& entry) {
  entries().remove_if([&](const Entry& old) { return std::strcmp(old.name, entry.name) == 0; });
  entries().push_front(entry);
}

Callback* listener = nullptr;

void announce(const char* event) {
  const Value zero{};
  if (listener != nullptr) listener(event, control, nullptr, &zero, &integer, nullptr);
}

}  // namespace

extern "C" {

void adiak_list_namevals(int /*version*/, int category, Callback* receive, void* context) {
  for (const Entry& e : entries()) {
    if (category == all || category == e.category)
      receive(e.name, e.category, e.subcategory, &e.value, &e.type, context);
  }
}

void adiak_register_cb(int /*version*/, int category, Callback* receive, int /*all_ranks*/,
                       void* /*context*/) {
  if (category == all || category == control) listener = receive;
}

char* adiak_type_to_string(const Type* type, int is_long_form) {
  return strdup(is_long_form != 0 ? type->name : "%");
}

#ifndef BEFORE_0_4
int adiak_num_subvals(const Type* type) {
  return type->elements + type->referenced_elements;
}

int adiak_get_subval(const Type* type, const Value* value, int index, const Type** subtype,
                     Value* element) {
  *subtype = type->subtypes[type->kind == 15 ? index : 0];
  *element = type->is_reference != 0
                 ? Value{.small = static_cast<const int*>(value->pointer)[index]}
                 : static_cast<const Value*>(value->pointer)[index];
  return 0;
}
#endif

void adiak_fini() {
  put({"walltime", scalar(7, "timeval"), {.pointer = &duration}, 3, "timing"});
  announce("fini");
}

void adiak_clean() {
  announce("clean");
  entries().clear();
  listener = nullptr;
}

void set_every_type() {
  put({"long", scalar(1, "long"), {.whole = -5'000'000'000}});
  put({"ulong", scalar(2, "unsigned long"), {.whole = -1}});
  put({"int", integer, {.whole = 0x1234'ffff'fffe}});  // Adiak leaves the upper half as it was
  put({"uint", scalar(4, "unsigned int"), {.small = -1}});
  put({"double", real, {.real = 0.1234567891}});
  put({"date", scalar(6, "date"), {.whole = 1'700'000'000}});
  put({"version", scalar(8, "version"), {.pointer = "1.10"}});
  put({"string", text, {.pointer = "a, b"}});
  put({"catstring", scalar(10, "catstring"), {.pointer = ""}});
  put({"cmdline", scalar(11, "path"), {.pointer = "/bin/app"}});
  put({"range", container(12, "range of int", 2, members), {.pointer = numbers}});
  put({"set", container(13, "set of string", 2, members + 2), {.pointer = words}});
  put({"list", container(14, "list of int", 2, members), {.pointer = numbers}});
  put({"empty", container(14, "list of int", 0, members), {}});
  put({"nested", container(14, "list of tuple", 2, tuples), {.pointer = rows}});
  put({"longlong", scalar(16, "long long"), {.whole = -6'000'000'000}});
  put({"ulonglong", scalar(17, "unsigned long long"), {.whole = -2}});
  put({"json", scalar(18, "jsonstring"), {.pointer = R"({"a":1})"}});
}

void set_size() {
  put({"size", integer, {.small = 10}, 2, "input"});
  put({"custom", integer, {.small = 7}, 1001});
  put({"counts", {14, 0, 0, 1, members, 1, 3, 0, "list of int"}, {.pointer = counts}});
}

void change_size() {
  put({"size", text, {.pointer = "large"}});
  counts[0] = 9;
}

void set_future_type() {
  put({"future", scalar(99, "future"), {}});
}

}  // extern "C"
