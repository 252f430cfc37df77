// The fields that a scenario says change by themselves.

#ifndef RECKON_SIM_RUN_IGNORED_FIELDS_H_
#define RECKON_SIM_RUN_IGNORED_FIELDS_H_

#include <optional>
#include <string>
#include <vector>

#include "model/diff/field_path.h"
#include "model/value.h"
#include "sim/scenario.h"

namespace reckon::sim {

class IgnoredFields {
 public:
  IgnoredFields() = default;
  // Its `ignore`, the `varies` of its kinds, and its driver's own.
  explicit IgnoredFields(const Scenario& scenario);

  bool empty() const { return entries_.empty(); }
  // Whether the path of this object is one of them, or lies within one.
  bool Covers(const Value& object, const KeyedPath& path) const;

  // The paths that the user gave, as they were typed.
  std::vector<std::string> UsersPaths() const;
  // Whether the object has anything at that one of them.
  bool IsPresent(const std::string& typed, const Value& object) const;

 private:
  struct Entry {
    bool AppliesTo(const Value& object) const;

    std::string typed;
    std::optional<Type> type;
    bool from_user = true;
    FieldPattern exact;
    // A path may end at a dot within a key, as an annotation's prefix does.
    FieldPattern prefix;
  };

  void Add(const std::string& typed, const std::optional<Type>& type,
           bool from_user);

  std::vector<Entry> entries_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_IGNORED_FIELDS_H_
