// Each call has three tiers: a literal that was seen here before, which is inline; other text that
// was; and anything else, which may lock and allocate.

#include "recorder/api/regions.hpp"

#include <caliper/cali_annotations.h>

#include "recorder/api/padded.hpp"
#include "recorder/api/variants.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/runtime.hpp"

namespace caliq::recorder {
namespace {

[[gnu::noinline]] void begin_slowly(const char* name, std::uint32_t key_id) {
  guarded([&] {
    Thread& thread = this_thread();
    thread.put(Op::begin, key_of(key_id), thread.intern(required(name, "the name of a region")));
  });
}

[[gnu::noinline]] void begin_by_text(const char* name, std::uint32_t key_id) {
  Thread* known = current_thread;
  const Path* path =
      known != nullptr && name != nullptr ? known->paths.find(known->top(), key_id, name) : nullptr;
  path != nullptr ? known->enter(path) : begin_slowly(name, key_id);
}

[[gnu::always_inline]] inline void begin(const char* name, std::uint32_t key_id) {
  Thread* thread = current_thread;
  const Path* path = thread != nullptr ? thread->paths.guess(thread->top(), key_id, name) : nullptr;
  if (path == nullptr || path->literal != name) [[unlikely]]
    return begin_by_text(name, key_id);
  thread->enter(path);
}

[[gnu::noinline]] void end_slowly(const char* name, const char* where, cali_id_t key_id) {
  guarded([&] {
    Thread& thread = this_thread();
    thread.end(key_of(key_id), name, where);
  });
}

[[gnu::noinline]] void end_by_text(const char* name, const char* where, Thread& thread) {
  const Path* path = thread.top();
  path->is_named(name) ? thread.leave(path) : end_slowly(name, where, path->key_id);
}

[[gnu::noinline]] void end_value(const char* name, const char* where, cali_id_t key_id) {
  const Key* key = Registry::find(key_id);
  if (current_thread == nullptr || key == nullptr || key->held_type == Type::none ||
      !current_thread->try_change<Op::end>(*key, {})) [[unlikely]]
    end_slowly(name, where, key_id);
}

[[gnu::always_inline]] inline void end(const char* name, const char* where, cali_id_t key_id) {
  Thread* thread = current_thread;
  const Path* path = thread != nullptr ? thread->top() : nullptr;
  if (path == nullptr || path->key_id != key_id) [[unlikely]]
    return end_value(name, where, key_id);
  if (path->literal != name && name != nullptr) [[unlikely]]
    return end_by_text(name, where, *thread);
  thread->leave(path);
}

[[gnu::noinline]] void begin_by_view(cali_id_t key_id, const char* text, std::size_t size) {
  const std::string_view name = fortran_text(text, size);
  Thread* known = current_thread;
  const Path* path = known != nullptr && key_id <= CALIQ_COMM_REGION
                         ? known->paths.find(known->top(), static_cast<std::uint32_t>(key_id), name)
                         : nullptr;
  if (path == nullptr)
    return caliq_begin(key_id, cali_make_variant(CALI_TYPE_STRING, name.data(), name.size()));
  if (size > path->padded.size()) guarded([&] { known->paths.pad(*path, size); });
  known->enter(path);
}

[[gnu::noinline]] void end_by_view(cali_id_t key_id, const char* text, std::size_t size) {
  const std::string_view name = fortran_text(text, size);
  Thread* known = current_thread;
  if (known != nullptr && known->top()->key_id == key_id && known->top()->is_named(name))
    return known->leave(known->top());
  guarded([&] {
    Thread& thread = this_thread();
    thread.end(key_of(key_id), std::string(name).c_str(), nullptr);
  });
}

}  // namespace

void begin_nested(const char* name, const Key& key) {
  begin(name, key.id);
}

void end_nested(const char* name, const Key& key, Tick now) {
  Thread* thread = current_thread;
  if (thread != nullptr && thread->top()->key == &key && thread->top()->literal == name) [[likely]]
    return thread->leave(thread->top(), now);
  end(name, nullptr, key.id);
}

}  // namespace caliq::recorder

using namespace caliq::recorder;

void cali_begin_region(const char* name) {
  begin(name, CALIQ_REGION);
}

void cali_end_region(const char* name) {
  end(name, nullptr, CALIQ_REGION);
}

void cali_begin_phase(const char* name) {
  begin(name, CALIQ_PHASE);
}

void cali_end_phase(const char* name) {
  end(name, nullptr, CALIQ_PHASE);
}

void cali_begin_comm_region(const char* name) {
  begin(name, CALIQ_COMM_REGION);
}

void cali_end_comm_region(const char* name) {
  end(name, nullptr, CALIQ_COMM_REGION);
}

void cali_begin_string(cali_id_t attribute, const char* value) {
  if (attribute <= CALIQ_COMM_REGION) return begin(value, static_cast<std::uint32_t>(attribute));
  caliq_begin(attribute, cali_make_variant_from_string(value));
}

void caliq_end(const char* name, const char* where, cali_id_t attribute) {
  end(name, where, attribute);
}

void cali_end(cali_id_t attribute) {
  end(nullptr, nullptr, attribute);
}

void caliq_begin_padded(cali_id_t attribute, const char* text, size_t size) {
  Thread* thread = current_thread;
  const Path* path =
      thread != nullptr && attribute <= CALIQ_COMM_REGION
          ? thread->paths.guess(thread->top(), static_cast<std::uint32_t>(attribute), text)
          : nullptr;
  if (path == nullptr || !path->is_padded_as({text, size})) [[unlikely]]
    return begin_by_view(attribute, text, size);
  thread->enter(path);
}

void caliq_end_padded(cali_id_t attribute, const char* text, size_t size) {
  Thread* thread = current_thread;
  const Path* path = thread != nullptr ? thread->top() : nullptr;
  if (path == nullptr || path->key_id != attribute || !path->is_padded_as({text, size}))
      [[unlikely]]
    return end_by_view(attribute, text, size);
  thread->leave(path);
}

const char* cali_get_current_region_or(const char* otherwise) {
  const Path* path = current_thread != nullptr ? current_thread->top() : nullptr;
  return path != nullptr && path->depth > 0 ? path->name : otherwise;
}
