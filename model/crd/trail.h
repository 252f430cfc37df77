// Where a walk is, kept on the stack and spelt out only for an error.

#ifndef RECKON_MODEL_CRD_TRAIL_H_
#define RECKON_MODEL_CRD_TRAIL_H_

#include <cstddef>

#include "absl/strings/string_view.h"
#include "model/meta/field_error.h"

namespace reckon {

// A step views its parent and its name, so it must not outlive either.
class Trail {
 public:
  // The start of a walk. `origin` is its own path.
  explicit Trail(absl::string_view origin = "") : name_(origin) {}

  Trail Child(absl::string_view name) const {
    return {this, Step::kChild, name, 0};
  }
  Trail Key(absl::string_view key) const { return {this, Step::kKey, key, 0}; }
  Trail Index(size_t index) const { return {this, Step::kIndex, "", index}; }

  FieldPath path() const {
    if (parent_ == nullptr) return FieldPath(name_);
    const FieldPath above = parent_->path();
    if (step_ == Step::kIndex) return above.Index(index_);
    return step_ == Step::kKey ? above.Key(name_) : above.Child(name_);
  }
  FieldPath path(absl::string_view child) const { return path().Child(child); }

  // With a dot before a map's key too.
  FieldPath dotted_path() const {
    if (parent_ == nullptr) return FieldPath(name_);
    const FieldPath above = parent_->dotted_path();
    return step_ == Step::kIndex ? above.Index(index_) : above.Child(name_);
  }

 private:
  enum class Step { kChild, kKey, kIndex };

  Trail(const Trail* parent, Step step, absl::string_view name, size_t index)
      : parent_(parent), step_(step), name_(name), index_(index) {}

  const Trail* parent_ = nullptr;
  Step step_ = Step::kChild;
  absl::string_view name_;
  size_t index_ = 0;
};

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_TRAIL_H_
