#ifndef CALIQ_ANNOTATION_H
#define CALIQ_ANNOTATION_H

#include <atomic>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "cali_annotations.h"
#include "common/Variant.h"

// NOLINTBEGIN(google-explicit-constructor): programs rely on these conversions
namespace cali {

/// A region that lasts as long as this object.
class ScopeAnnotation {
 public:
  explicit ScopeAnnotation(const char* name) { cali_begin_region(name); }
  ScopeAnnotation(const ScopeAnnotation&) = delete;
  ScopeAnnotation& operator=(const ScopeAnnotation&) = delete;
  ~ScopeAnnotation() { caliq_end(nullptr, nullptr, CALIQ_REGION); }
};

class Function : private ScopeAnnotation {
 public:
  Function(const char* name) : ScopeAnnotation(name) {}
};

/// A loop that lasts until `end`, or as long as this object. A copy marks iterations, as a thread
/// of a parallel loop does, and leaves the end to the original.
class Loop {
 public:
  class Iteration {
   public:
    Iteration(cali_id_t attribute, int64_t number) : attribute_(attribute) {
      cali_begin_int64(attribute, number);
    }
    Iteration(Iteration&& other) noexcept : attribute_(other.attribute_) {
      other.attribute_ = CALI_INV_ID;
    }
    ~Iteration() {
      if (attribute_ != CALI_INV_ID) cali_end(attribute_);
    }

   private:
    cali_id_t attribute_;
  };

  Loop(const char* name) : iterations_(cali_make_loop_iteration_attribute(name)), is_open_(true) {
    cali_begin_string(CALIQ_LOOP, name);
  }
  Loop(const Loop& other) : iterations_(other.iterations_), is_open_(false) {}
  Loop& operator=(const Loop&) = delete;
  ~Loop() { end(); }

  Iteration iteration(int64_t number) const { return Iteration(iterations_, number); }

  void end() {
    if (is_open_) cali_end(CALIQ_LOOP);
    is_open_ = false;
  }

 private:
  cali_id_t iterations_;
  bool is_open_;
};

/// An attribute by name. If it does not exist, it takes the type of its first value.
class Annotation {
 public:
  typedef std::map<const char*, Variant> MetadataListType;
  class Guard;
  typedef Guard AutoScope;

#ifdef CALI_DISABLE
  Annotation(const char*, int = 0) {}
  Annotation(const char*, const MetadataListType&, int = 0) {}
#else
  Annotation(const char* name, int properties = 0)
      : state_(std::make_shared<State>(name, properties)) {}

  Annotation(const char* name, const MetadataListType& metadata, int properties = 0)
      : Annotation(name, properties) {
    for (const auto& item : metadata) {
      state_->keys.push_back(cali_create_attribute(item.first, item.second.type(), 0));
      state_->values.push_back(item.second.c_variant());
    }
  }
#endif

  Annotation& begin() { return begin(Variant(true)); }
  Annotation& begin(const Variant& value) {
    caliq_begin(attribute(value.type()), value.c_variant());
    return *this;
  }
  Annotation& set(const Variant& value) {
    caliq_set(attribute(value.type()), value.c_variant());
    return *this;
  }

  /// With the arguments of any constructor of Variant.
  template <class First, class... Rest>
  Annotation& begin(const First& first, const Rest&... rest) {
    return begin(Variant(first, rest...));
  }
  template <class First, class... Rest>
  Annotation& set(const First& first, const Rest&... rest) {
    return set(Variant(first, rest...));
  }

#ifdef CALI_DISABLE
  void end() {}

 private:
  static cali_id_t attribute(cali_attr_type) { return CALI_INV_ID; }
#else
  void end() {
    const cali_id_t id = state_->id.load(std::memory_order_acquire);
    id != CALI_INV_ID ? cali_end(id) : cali_end_byname(state_->name.c_str());
  }

 private:
  struct State {
    State(const char* text, int flags)
        : name(text ? text : ""), properties(flags), id(CALI_INV_ID) {}

    std::string name;
    int properties;
    std::atomic<cali_id_t> id;
    std::vector<cali_id_t> keys;
    std::vector<cali_variant_t> values;
  };

  cali_id_t attribute(cali_attr_type type) {
    cali_id_t id = state_->id.load(std::memory_order_acquire);
    if (id != CALI_INV_ID) return id;
    id = cali_create_attribute_with_metadata(state_->name.c_str(), type, state_->properties,
                                             static_cast<int>(state_->keys.size()),
                                             state_->keys.data(), state_->values.data());
    state_->id.store(id, std::memory_order_release);
    return id;
  }

  std::shared_ptr<State> state_;
#endif
};

/// Ends an annotation when it goes out of scope.
class Annotation::Guard {
 public:
  Guard(Annotation& annotation) : annotation_(annotation) {}
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { annotation_.end(); }

 private:
  Annotation annotation_;
};

}  // namespace cali
// NOLINTEND(google-explicit-constructor)

#endif
