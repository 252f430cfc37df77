#include "model/crd/canonical.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/base/complaint_limits.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/crd/trail.h"
#include "model/meta/field_error.h"

namespace reckon {
namespace {

using Paths = std::vector<std::string>;

// More than a request can hold. Defaults within defaults multiply.
constexpr int kMaxValues = 1 << 21;

absl::StatusOr<Value> TypedMetadata(const Value& metadata,
                                    const Value& canonical, const Trail& trail,
                                    Paths& unknown_fields) {
  Paths unknown;
  absl::StatusOr<Value> typed =
      RoundTrip(metadata.is_null() ? Value::Object() : metadata,
                ObjectMetaSchema(), canonical, &unknown);
  for (const std::string& path : unknown) {
    if (unknown_fields.size() >= kMaxComplaints) break;
    unknown_fields.push_back(trail.path(path).text());
  }
  return typed;
}

Value WithoutMalformedFields(const Value& metadata) {
  Value kept = Value::Object();
  for (const Member& member : metadata.members()) {
    Paths unknown;
    const Value more = kept.With(member.key(), member.value);
    if (auto typed = RoundTrip(more, ObjectMetaSchema(), kept, &unknown);
        typed.ok()) {
      kept = *std::move(typed);
    }
  }
  return kept;
}

// Storage keeps JSON text, which does not tell 3.0 from 3.
Value AsStorageReadsIt(const Value& number) {
  const double value = number.as_double();
  if (std::trunc(value) != value || std::abs(value) >= 0x1p53) return number;
  return static_cast<int64_t>(value);
}

void MoveSorted(Paths& from, Paths* to) {
  if (to == nullptr) return;
  std::sort(from.begin(), from.end());
  std::move(from.begin(), from.end(), std::back_inserter(*to));
}

class Canonicalizer {
 public:
  enum class Purpose { kDecode, kRead, kPrune };

  explicit Canonicalizer(Purpose purpose) : purpose_(purpose) {}

  Value Run(const Value& value, const CustomSchema& schema,
            const Value& canonical, Paths* unknown_fields) {
    Value result = Walk(value, &schema, canonical, Keep::kDeclared, Trail());
    MoveSorted(pruned_, unknown_fields);
    MoveSorted(pruned_metadata_, unknown_fields);
    return result;
  }

  const absl::Status& status() const { return status_; }

 private:
  // What escapes pruning. Below an object that keeps its unknown members,
  // pruning resumes in the declared ones.
  enum class Keep { kDeclared, kUnknownHere, kEverything };

  // With no schema, no member is declared.
  Value Walk(const Value& value, const CustomSchema* schema,
             const Value& canonical, Keep keep, const Trail& trail) {
    if (++visited_ > kMaxValues) {
      if (status_.ok()) {
        status_ = absl::InvalidArgumentError(
            "the schema's defaults make the object too large");
      }
      return value;
    }
    if (value.is_double() && purpose_ == Purpose::kRead) {
      return AsStorageReadsIt(value);
    }
    if (!value.is_object() && !value.is_array()) return value;
    if (value.SameAs(canonical)) return value;
    if (schema == nullptr) {
      if (keep != Keep::kDeclared) return value;
      static const CustomSchema& nothing = *new CustomSchema;
      schema = &nothing;
    }
    if (schema->preserve_unknown_fields && keep == Keep::kDeclared) {
      keep = Keep::kUnknownHere;
    }
    return value.is_object()
               ? WalkObject(value, *schema, canonical, keep, trail)
               : WalkArray(value, *schema, canonical, keep, trail);
  }

  // Like Walk, for a place where a default can stand in for null.
  Value WalkSlot(const Value& value, const CustomSchema* schema,
                 const Value& canonical, Keep keep, const Trail& trail) {
    const bool defaulted = value.is_null() && schema != nullptr &&
                           !schema->nullable && purpose_ != Purpose::kPrune;
    return Walk(defaulted ? schema->default_value : value, schema, canonical,
                keep, trail);
  }

  Value WalkArray(const Value& array, const CustomSchema& schema,
                  const Value& canonical, Keep keep, const Trail& trail) {
    const absl::Span<const Value> items = array.items();
    std::vector<Value> edited;
    for (size_t i = 0; i < items.size(); ++i) {
      Value item = WalkSlot(items[i], schema.elements, canonical.item(i), keep,
                            trail.Index(i));
      if (item.SameAs(items[i])) continue;
      if (edited.empty()) edited.assign(items.begin(), items.end());
      edited[i] = std::move(item);
    }
    return edited.empty() ? array : Value::Array(std::move(edited));
  }

  Value WalkObject(const Value& object, const CustomSchema& schema,
                   const Value& canonical, Keep keep, const Trail& trail) {
    const absl::Span<const Member> members = object.members();
    std::vector<Member> edited;
    bool changed = false;
    const auto begin_editing = [&](size_t kept) {
      if (std::exchange(changed, true)) return;
      edited.assign(members.begin(), members.begin() + kept);
    };
    for (size_t i = 0; i < members.size(); ++i) {
      std::optional<Value> value =
          WalkMember(members[i], schema, canonical, keep, trail);
      if (!value.has_value() || !value->SameAs(members[i].value)) {
        begin_editing(i);
      }
      if (changed && value.has_value()) {
        edited.push_back({members[i].name, *std::move(value)});
      }
    }
    for (const auto& [name, property] : schema.defaulted) {
      if (purpose_ == Purpose::kPrune || object.Has(name)) continue;
      begin_editing(members.size());
      edited.push_back({name, Walk(property->default_value, property, nullptr,
                                   Keep::kEverything, trail.Child(name))});
    }
    return changed ? Value::Object(std::move(edited)) : object;
  }

  // Nothing if the member is dropped.
  std::optional<Value> WalkMember(const Member& member,
                                  const CustomSchema& parent,
                                  const Value& canonical_parent, Keep keep,
                                  const Trail& parent_trail) {
    const absl::string_view key = member.key();
    const CustomSchema* schema = parent.ForMember(key);
    const Trail trail = schema != nullptr && schema == parent.values
                            ? parent_trail.Key(key)
                            : parent_trail.Child(key);
    const bool is_resource_field = parent.is_resource && IsResourceField(key);
    if (is_resource_field && !parent.embedded_resource) return member.value;
    if (member.value.is_null() && schema != nullptr && !schema->nullable &&
        schema->default_value.is_null()) {
      return std::nullopt;
    }
    const Value& canonical = canonical_parent[key];
    if (is_resource_field) {
      const std::optional<Value> typed = Embedded(member, canonical, trail);
      if (!typed.has_value()) return std::nullopt;
      return Walk(*typed, schema, canonical, Keep::kEverything, trail);
    }
    if (schema == nullptr && !parent.allows_any_member.has_value()) {
      if (keep != Keep::kDeclared) return member.value;
      if (pruned_.size() < kMaxComplaints)
        pruned_.push_back(trail.dotted_path().text());
      return std::nullopt;
    }
    return WalkSlot(member.value, schema, canonical,
                    keep == Keep::kEverything ? keep : Keep::kDeclared, trail);
  }

  // The typed form of an embedded resource's apiVersion, kind or metadata.
  std::optional<Value> Embedded(const Member& member, const Value& canonical,
                                const Trail& trail) {
    if (member.key() != "metadata") {
      if (member.value.is_string()) return member.value;
      Refuse(member.value, "must be a string", trail);
      return std::nullopt;
    }
    absl::StatusOr<Value> typed =
        TypedMetadata(member.value, canonical, trail, pruned_metadata_);
    if (typed.ok()) return *std::move(typed);
    Refuse(member.value, typed.status().message(), trail);
    return WithoutMalformedFields(member.value);
  }

  void Refuse(const Value& value, absl::string_view why, const Trail& trail) {
    status_.Update(absl::InvalidArgumentError(
        FieldError::Invalid(trail.path(), value, why).ToString()));
  }

  const Purpose purpose_;
  int64_t visited_ = 0;
  Paths pruned_;
  Paths pruned_metadata_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Value> DecodeCustomObject(const Value& object,
                                         const CustomSchema& schema,
                                         const Value& canonical,
                                         Paths* unknown_fields) {
  Value decoded = object;
  if (const Value* metadata = object.Find("metadata")) {
    Paths ignored;
    RECKON_ASSIGN_OR_RETURN(
        Value typed,
        TypedMetadata(*metadata, canonical["metadata"], Trail("metadata"),
                      unknown_fields != nullptr ? *unknown_fields : ignored));
    decoded = decoded.With("metadata", std::move(typed));
  }
  Canonicalizer canonicalizer(Canonicalizer::Purpose::kDecode);
  decoded = canonicalizer.Run(decoded, schema, canonical, unknown_fields);
  RECKON_RETURN_IF_ERROR(canonicalizer.status());
  return decoded;
}

Value ReadCustomObject(const Value& object, const CustomSchema& schema,
                       const Value& canonical) {
  // An apply stores metadata as it merged it, empty maps and all.
  const absl::StatusOr<Value> metadata = RoundTrip(
      object["metadata"], ObjectMetaSchema(), canonical["metadata"], nullptr);
  const bool typed = metadata.ok() && object.Has("metadata");
  return Canonicalizer(Canonicalizer::Purpose::kRead)
      .Run(typed ? object.With("metadata", *metadata) : object, schema,
           canonical, nullptr);
}

Value PruneCustomValue(const Value& value, const CustomSchema& schema,
                       Paths* unknown_fields) {
  return Canonicalizer(Canonicalizer::Purpose::kPrune)
      .Run(value, schema, nullptr, unknown_fields);
}

}  // namespace reckon
