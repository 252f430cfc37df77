// What the x-kubernetes extensions ask of a value: list types and embedded
// resources.

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/crd/correlation.h"
#include "model/crd/trail.h"
#include "model/crd/validation.h"
#include "model/json.h"
#include "model/meta/metadata_validation.h"
#include "model/meta/names.h"

namespace reckon {
namespace {

// Calls visit(child, old child at the same place, its schema, its trail).
template <typename Visit>
void ForEachChild(const Value& value, const Value& old,
                  const CustomSchema& schema, const Trail& trail,
                  const Visit& visit) {
  for (const Member& member : value.members()) {
    const absl::string_view key = member.key();
    if (const CustomSchema* property = schema.FindProperty(key)) {
      visit(member.value, old[key], *property, trail.Child(key));
    } else if (schema.values != nullptr) {
      visit(member.value, old[key], *schema.values, trail.Key(key));
    }
  }
  if (schema.elements == nullptr) return;
  for (size_t i = 0; i < value.items().size(); ++i) {
    visit(value.item(i), old.item(i), *schema.elements, trail.Index(i));
  }
}

// Reports the second of each run of equal items or keys.
void CheckUnique(const Value& list, const CustomSchema& schema,
                 const Trail& trail, FieldErrors& errors) {
  const bool keyed = schema.list_type == Schema::ListType::kMap;
  for (size_t i = 0; keyed && i < list.size(); ++i) {
    const Value& item = list.item(i);
    if (item.is_object() || item.is_null()) continue;
    errors.push_back(
        FieldError::Invalid(trail.Index(i).path(), item,
                            "must be an object for an array of list-type map"));
    return;
  }
  if (list.size() < 2) return;
  absl::flat_hash_map<std::string, int> counts;
  for (size_t i = 0; i < list.size(); ++i) {
    const Value identity = keyed ? KeysOf(list.item(i), schema) : list.item(i);
    if (++counts[ToJson(identity)] == 2) {
      errors.push_back(FieldError::Duplicate(trail.Index(i).path(), identity));
    }
  }
}

void CheckLists(const Value& value, const Value& skipped,
                const CustomSchema& schema, const Trail& trail,
                FieldErrors& errors) {
  if (!schema.has_unique_lists || value.SameAs(skipped)) return;
  if (value.is_array() && schema.list_type != Schema::ListType::kAtomic) {
    CheckUnique(value, schema, trail, errors);
  }
  ForEachChild(value, skipped, schema, trail,
               [&](const auto&... child) { CheckLists(child..., errors); });
}

void CheckResource(const Value& resource, const Trail& trail,
                   FieldErrors& errors) {
  for (const absl::string_view key : {"apiVersion", "kind"}) {
    const Value* value = resource.Find(key);
    const FieldPath path = trail.path(key);
    const absl::string_view text = resource[key].as_string();
    if (value == nullptr) {
      errors.push_back(FieldError::Required(path));
    } else if (text.empty()) {
      errors.push_back(FieldError::Invalid(
          path, *value,
          value->is_string() ? "must not be empty" : "must be a string"));
    } else if (key == "kind") {
      ValidateKindName(text, path, errors);
    } else if (std::count(text.begin(), text.end(), '/') > 1) {
      errors.push_back(FieldError::Invalid(
          path, text, absl::StrCat("unexpected GroupVersion string: ", text)));
    }
  }
  if (const Value* metadata = resource.Find("metadata")) {
    // It need not have a name.
    ValidateMetadata(
        (*metadata)["name"].empty() ? metadata->With("name", "a") : *metadata,
        nullptr, /*namespaced=*/!(*metadata)["namespace"].empty(),
        CheckPathSegment, trail.path("metadata"), errors);
  }
}

void CheckResources(const Value& value, const CustomSchema& schema,
                    const Trail& trail, FieldErrors& errors) {
  if (!schema.has_embedded_resources) return;
  if (schema.embedded_resource && value.is_object()) {
    CheckResource(value, trail, errors);
  }
  ForEachChild(value, nullptr, schema, trail,
               [&](const Value& child, const Value&, const auto&... where) {
                 CheckResources(child, where..., errors);
               });
}

}  // namespace

void ValidateUniqueLists(const Value& object, const Value& old,
                         const CustomSchema& schema, FieldErrors& errors) {
  // A repeat in what is shared with `old` would excuse every other one.
  FieldErrors found;
  CheckLists(object, old, schema, Trail(), found);
  if (found.empty()) return;
  FieldErrors earlier;
  CheckLists(old, nullptr, schema, Trail(), earlier);
  if (earlier.empty()) errors.insert(errors.end(), found.begin(), found.end());
}

void ValidateEmbeddedResources(const Value& value, const CustomSchema& schema,
                               const FieldPath& path, FieldErrors& errors) {
  CheckResources(value, schema, Trail(path.text()), errors);
}

std::string JoinErrors(const FieldErrors& errors) {
  std::vector<std::string> messages;
  for (const FieldError& error : errors) messages.push_back(error.ToString());
  return JoinMessages(messages);
}

void ValidateKindName(absl::string_view kind, const FieldPath& path,
                      FieldErrors& errors) {
  const Complaints complaints = CheckDns1035Label(absl::AsciiStrToLower(kind));
  if (complaints.empty()) return;
  errors.push_back(
      FieldError::Invalid(path, kind,
                          "may have mixed case, but should otherwise match: " +
                              absl::StrJoin(complaints, ",")));
}

}  // namespace reckon
