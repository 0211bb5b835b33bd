// The objects behind the types of caliper_mod.

#include <caliper/Annotation.h>
#include <caliper/RegionProfile.h>
#include <caliper/wrapConfigManager.h>

#include "recorder/api/padded.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/thread.hpp"

namespace caliq::recorder {
namespace {

using Handle = cali_SHROUD_capsule_data;

struct BufferedProfile : cali::RegionProfile {
  region_profile_t fetched;
};

/// These objects call the API themselves, so they cannot run `guarded`.
template <class Action>
void without_exceptions(const Action& action) noexcept try {
  action();
} catch (const std::exception& error) {
  say(error.what());
}

template <class Object, class Action>
void with_object(const Handle* handle, const Action& action) {
  if (handle->addr != nullptr)
    return without_exceptions([&] { action(*static_cast<Object*>(handle->addr)); });
  guarded(
      [] { say_once("a call is ignored, since its object was never made or has been deleted"); });
}

template <class Object>
void delete_object(Handle* handle) {
  delete static_cast<Object*>(std::exchange(handle->addr, nullptr));
}

cali::Variant text_variant(const char* text, std::size_t size) {
  const std::string_view value = fortran_text(text, size);
  return {CALI_TYPE_STRING, value.data(), value.size()};
}

template <class Pick>
double fetched_seconds(const Handle* handle, const Pick& pick) {
  double seconds = 0;
  with_object<BufferedProfile>(handle, [&](auto& profile) { seconds = pick(profile.fetched); });
  return seconds;
}

}  // namespace
}  // namespace caliq::recorder

using namespace caliq::recorder;

extern "C" {

/// `copy` has room for one more than `size`.
CALIQ_API void caliq_unpad(const char* text, size_t size, char* copy) {
  copy[without_padding(text, size).copy(copy, size)] = '\0';
}

/// The handle is the region's path, so there is nothing to allocate.
CALIQ_API void caliq_scope_begin(Handle* scope, const char* name, size_t size) {
  caliq_begin_padded(CALIQ_REGION, name, size);
  scope->addr = current_thread != nullptr ? const_cast<Path*>(current_thread->top()) : nullptr;
}

CALIQ_API void caliq_scope_end(Handle* scope) {
  if (std::exchange(scope->addr, nullptr) != nullptr) cali_end(CALIQ_REGION);
}

CALIQ_API void caliq_annotation_new(Handle* handle, const char* name, int properties) {
  without_exceptions(
      [&] { handle->addr = std::make_unique<cali::Annotation>(name, properties).release(); });
}

CALIQ_API void caliq_annotation_delete(Handle* handle) {
  delete_object<cali::Annotation>(handle);
}

CALIQ_API void caliq_annotation_begin_int(Handle* handle, int number) {
  with_object<cali::Annotation>(handle, [&](auto& annotation) { annotation.begin(number); });
}

CALIQ_API void caliq_annotation_set_int(Handle* handle, int number) {
  with_object<cali::Annotation>(handle, [&](auto& annotation) { annotation.set(number); });
}

CALIQ_API void caliq_annotation_begin_text(Handle* handle, const char* text, size_t size) {
  with_object<cali::Annotation>(
      handle, [&](auto& annotation) { annotation.begin(text_variant(text, size)); });
}

CALIQ_API void caliq_annotation_set_text(Handle* handle, const char* text, size_t size) {
  with_object<cali::Annotation>(
      handle, [&](auto& annotation) { annotation.set(text_variant(text, size)); });
}

CALIQ_API void caliq_annotation_end(Handle* handle) {
  with_object<cali::Annotation>(handle, [](auto& annotation) { annotation.end(); });
}

CALIQ_API void caliq_profile_new(Handle* handle) {
  without_exceptions([&] { handle->addr = std::make_unique<BufferedProfile>().release(); });
}

CALIQ_API void caliq_profile_delete(Handle* handle) {
  delete_object<BufferedProfile>(handle);
}

CALIQ_API void caliq_profile_start(Handle* handle) {
  with_object<BufferedProfile>(handle, [](auto& profile) { profile.start(); });
}

CALIQ_API void caliq_profile_stop(Handle* handle) {
  with_object<BufferedProfile>(handle, [](auto& profile) { profile.stop(); });
}

CALIQ_API void caliq_profile_clear(Handle* handle) {
  with_object<BufferedProfile>(handle, [](auto& profile) {
    profile.clear();
    profile.fetched = {};
  });
}

CALIQ_API void caliq_profile_fetch_exclusive(Handle* handle) {
  with_object<BufferedProfile>(
      handle, [](auto& profile) { profile.fetched = profile.exclusive_region_times(); });
}

CALIQ_API void caliq_profile_fetch_inclusive(Handle* handle) {
  with_object<BufferedProfile>(
      handle, [](auto& profile) { profile.fetched = profile.inclusive_region_times(); });
}

CALIQ_API double caliq_profile_time_in(Handle* handle, const char* region) {
  return fetched_seconds(handle, [&](auto& times) { return std::get<0>(times)[region]; });
}

CALIQ_API double caliq_profile_time_in_regions(Handle* handle) {
  return fetched_seconds(handle, [](auto& times) { return std::get<1>(times); });
}

CALIQ_API double caliq_profile_all_time(Handle* handle) {
  return fetched_seconds(handle, [](auto& times) { return std::get<2>(times); });
}

}  // extern "C"
