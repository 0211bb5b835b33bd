#include "recorder/mpi/calls.hpp"

#include <algorithm>
#include <mutex>

#include "calql/diagnostics.hpp"
#include "recorder/api/regions.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/mpi/redirect.hpp"

namespace caliq::recorder {
namespace {

#define CALIQ_ENUMERATOR(name) name,
enum class Call : std::uint16_t { CALIQ_MPI_FUNCTIONS(CALIQ_ENUMERATOR) count };
#undef CALIQ_ENUMERATOR
constexpr auto call_count = static_cast<std::size_t>(Call::count);

#define CALIQ_NAME(name) "MPI_" #name,
constexpr std::array<const char*, call_count> call_names{CALIQ_MPI_FUNCTIONS(CALIQ_NAME)};
#undef CALIQ_NAME

/// For each call that is a region: its attribute.
constinit std::array<std::atomic<const Key*>, call_count> region_keys{};

/// What MPI calls on its own behalf is not the program's.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_in_call = false;

class CallScope {
 public:
  [[gnu::noinline]] explicit CallScope(Call call)
      : name_(call_names[static_cast<std::size_t>(call)]),
        key_(region_keys[static_cast<std::size_t>(call)].load(std::memory_order_acquire)) {
    is_in_call = true;
    // Libraries ask MPI_Finalized on their way out, which is not worth a file for each rank.
    if (world.phase == World::Phase::ended) key_ = nullptr;
    if (key_ != nullptr) begin_nested(name_, *key_);
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  [[gnu::noinline]] ~CallScope() {
    if (key_ != nullptr) end_nested(name_, *key_, returned_at);
    returned_at = 0;
    is_in_call = false;
  }

 private:
  const char* name_;
  const Key* key_;
};

template <Call Which, auto Member, class Result, class... Arguments>
Result wrapper(Arguments... arguments) {
  if (is_in_call) return (pmpi.*Member)(arguments...);
  const CallScope scope(Which);
  return (wrapped.*Member)(arguments...);
}

template <class Function>
Redirection redirection(Function from, std::type_identity_t<Function> to) {
  return {reinterpret_cast<void*>(from), reinterpret_cast<void*>(to)};
}

Redirection to_wrapper(std::size_t index) {
  switch (static_cast<Call>(index)) {
#define CALIQ_WRAPPER(name) \
  case Call::name: return redirection(pmpi.name, wrapper<Call::name, &MpiFunctions::name>);
    CALIQ_MPI_FUNCTIONS(CALIQ_WRAPPER)
#undef CALIQ_WRAPPER
    case Call::count: break;
  }
  return {};
}

/// `call_count` if there is none.
std::size_t index_of(std::string_view name) {
  const auto* found = std::ranges::lower_bound(call_names, name);
  return found != call_names.end() && *found == name ? found - call_names.begin() : call_count;
}
static_assert(std::ranges::is_sorted(call_names, std::less<std::string_view>()));

enum class Interception : std::uint8_t {
  none,
  both_names,
  behind_a_tool,  ///< another tool has the MPI_ name, and the wrapper gets its PMPI_ call
};

constinit std::mutex interception_mutex;
constinit std::array<Interception, call_count> interceptions{};

void note_interception(std::size_t index) {
  const std::lock_guard lock(interception_mutex);
  if (interceptions.at(index) != Interception::none) return;
  const char* name = call_names.at(index);
  const Redirection change = to_wrapper(index);
  const bool is_mpis_own = is_first_defined_near(name, change.from);
  interceptions.at(index) = is_mpis_own ? Interception::both_names : Interception::behind_a_tool;
  // Not the PMPI_ name, by which MPI calls itself.
  if (is_mpis_own) redirect_definition(name, change.to);
}

}  // namespace

void renew_interception() {
  const std::lock_guard lock(interception_mutex);
  redirect_imports([](const char* symbol) {
    const bool is_profiling_name = *symbol == 'P';
    if (is_profiling_name) ++symbol;
    const std::size_t index = *symbol == 'M' ? index_of(symbol) : call_count;
    const Interception kind = index < call_count ? interceptions.at(index) : Interception::none;
    return kind == Interception::both_names || (kind != Interception::none && is_profiling_name)
               ? to_wrapper(index)
               : Redirection();
  });
}

void intercept(std::string_view name) {
  note_interception(index_of(name));
}

void measure_calls(const MpiCalls& calls) {
  for (const std::string& name : calls.included) {
    if (index_of(name) == call_count) {
      say_for_all_ranks(name + " is no MPI call that can be measured" +
                        calql::suggestion(name, {call_names.begin(), call_names.end()}));
    }
  }
  const Key& key = registry().define(mpi_function_name, Type::string, property::nested);
  for (std::size_t index = 0; index < call_count; ++index) {
    if (!calls.has(call_names.at(index))) continue;
    region_keys.at(index).store(&key, std::memory_order_release);
    note_interception(index);
  }
  renew_interception();
}

}  // namespace caliq::recorder
