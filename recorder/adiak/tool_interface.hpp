#pragma once

// The binary interface that Adiak 0.2 to 0.5 offers to tools. The functions are weak: the linker
// or the loader binds them to the program's own Adiak, shared or static, and else they are null.

namespace caliq::recorder::adiak {

enum Category : int { any = 1, general = 2, performance = 3, control = 4 };

enum class Kind : int {
  unset,
  signed_long,
  unsigned_long,
  signed_int,
  unsigned_int,
  real,
  date,
  timeval,
  version,
  string,
  category_string,
  path,
  range,
  set,
  list,
  tuple,
  signed_long_long,
  unsigned_long_long,
  json
};

/// Later releases add members at the end.
struct Datatype {
  Kind kind;
  int scale;
  int elements;
  int subtype_count;
  const Datatype* const* subtypes;
};

union Datum {
  long as_long;
  int as_int;
  long long as_long_long;
  double as_double;
  const void* pointer;
  const Datum* elements;
};

using Receiver = void (*)(const char* name, int category, const char* subcategory,
                          const Datum* datum, const Datatype* type, void* context);

constexpr int interface_version = 1;

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void adiak_list_namevals(int version, int category, Receiver receive, void* context);
[[gnu::weak]] void adiak_register_cb(int version, int category, Receiver receive, int on_all_ranks,
                                     void* context);
/// The result is the caller's to free.
[[gnu::weak]] char* adiak_type_to_string(const Datatype* type, int is_long_form);

// Since 0.4, which also brought containers that stay in the program's memory.
[[gnu::weak]] int adiak_num_subvals(const Datatype* type);
[[gnu::weak]] int adiak_get_subval(const Datatype* type, const Datum* datum, int index,
                                   const Datatype** subtype, Datum* element);
}
#pragma GCC visibility pop

}  // namespace caliq::recorder::adiak
