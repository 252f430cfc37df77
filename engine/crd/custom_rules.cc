#include "engine/crd/custom_rules.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/crd/conversion.h"
#include "model/base/go_format.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/cel/rules.h"
#include "model/crd/canonical.h"
#include "model/crd/validation.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

std::string WithoutDot(const Value& json_path) {
  return std::string(absl::StripPrefix(json_path.as_string(), "."));
}

const Value& AtDotted(const Value& object, absl::string_view path) {
  const Value* value = &object;
  for (absl::string_view key : absl::StrSplit(path, '.'))
    value = &(*value)[key];
  return *value;
}

// Why the scale cannot read a value of this type at the path, in Go's words.
// Empty if it can, or if there is none.
std::string AccessorError(const Value& object, absl::string_view path,
                          const Value& example) {
  const auto complaint = [](absl::string_view where, const Value& value,
                            absl::string_view wanted) {
    return absl::StrCat(where, " accessor error: ", GoText(value),
                        " is of the type ", GoTypeName(value), ", expected ",
                        wanted);
  };
  std::string walked;
  const Value* value = &object;
  for (const absl::string_view key : absl::StrSplit(path, '.')) {
    absl::StrAppend(&walked, ".", key);
    if (!value->is_object() && !value->is_null()) {
      return complaint(walked, *value, "map[string]interface{}");
    }
    value = value->Find(key);
    if (value == nullptr) return "";
  }
  return value->type() == example.type()
             ? ""
             : complaint(walked, *value, GoTypeName(example));
}

void CheckReplicas(const Value& object, const std::string& path,
                   FieldErrors& errors) {
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  const int64_t replicas = AtDotted(object, path).as_int();
  std::string why = AccessorError(object, path, 0);
  if (replicas < 0) why = "should be a non-negative integer";
  if (replicas > kMost) {
    why = absl::StrCat("should be less than or equal to ", kMost);
  }
  if (why.empty()) return;
  errors.push_back(FieldError::Invalid(FieldPath("." + path), replicas, why));
}

void CheckScale(const Mutation& mutation, const ScalePaths& paths,
                FieldErrors& errors) {
  if (mutation.subresource != "status") {
    CheckReplicas(mutation.object, paths.spec_replicas, errors);
  }
  CheckReplicas(mutation.object, paths.status_replicas, errors);
  if (paths.selector.empty()) return;
  const std::string why = AccessorError(mutation.object, paths.selector, "");
  if (why.empty()) return;
  errors.push_back(
      FieldError::Invalid(FieldPath("." + paths.selector), "", why));
}

FieldErrors WrongType(const Value& object, const Kind& kind) {
  FieldErrors errors;
  for (const char* field : {"kind", "apiVersion"}) {
    const Value& wanted = kind.blank[field];
    if (object[field] == wanted) continue;
    errors.push_back(FieldError::Invalid(field, object[field].as_string(),
                                         "must be " + wanted.copy_string()));
  }
  return errors;
}

bool EqualButForMetadata(const Value& left, const Value& right) {
  return std::equal(
      left.members().begin(), left.members().end(), right.members().begin(),
      right.members().end(), [](const Member& one, const Member& other) {
        return one.key() == other.key() &&
               (one.key() == "metadata" || one.value == other.value);
      });
}

// Applies a schema to stored objects. It remembers what it last made of each,
// as far as they do not collide, so that reading an object again costs only as
// much as has changed. What it remembers never shows in a result.
class StoredReader {
 public:
  Value Read(const Value& stored, const CustomSchema& schema) const {
    const std::lock_guard lock(mutex_);
    if (recent_.empty()) recent_.resize(kSlots);
    Value& last = recent_[absl::HashOf(UidOf(stored)) % kSlots];
    return last = ReadCustomObject(stored, schema, last);
  }

 private:
  static constexpr size_t kSlots = 1024;

  mutable std::mutex mutex_;
  mutable std::vector<Value> recent_;
};

KindRules::Traits TraitsOf(const Value& version) {
  const Value& scale = version["subresources"]["scale"];
  return {.unconditional_update = false,
          .scale = {.spec_replicas = WithoutDot(scale["specReplicasPath"]),
                    .status_replicas = WithoutDot(scale["statusReplicasPath"]),
                    .selector = WithoutDot(scale["labelSelectorPath"])}};
}

class Rules : public KindRules {
 public:
  Rules(const Value& definition, std::vector<CustomVersion> versions,
        size_t index)
      : KindRules(TraitsOf(versions[index].spec)),
        versions_(std::move(versions)),
        readers_(versions_.size()),
        own_(versions_[index]) {
    const Value& conversion = definition["spec"]["conversion"];
    const bool by_webhook = conversion["strategy"].as_string() == "Webhook";
    for (const CustomVersion& version : versions_) {
      if (version.spec["storage"].as_bool()) storage_ = &version;
      if (&version != &own_ && own_.schema->has_defaults &&
          (by_webhook || version.schema != own_.schema) &&
          definition["status"]["storedVersions"].Contains(
              version.spec["name"])) {
        served_with_defaults_ = false;
      }
    }
  }

  absl::StatusOr<Value> Decode(
      const Kind& kind, const Value& object, const Value& canonical,
      std::vector<std::string>* unknown_fields) const override {
    // Validate refuses it, and the schema has nothing to say about it.
    if (object["kind"].as_string() != kind.kind) {
      const auto any = CompileSchema(
          Json(R"({"x-kubernetes-preserve-unknown-fields": true})"));
      return DecodeCustomObject(object, *any, nullptr, unknown_fields);
    }
    return DecodeCustomObject(
        object, *own_.schema,
        served_with_defaults_ ? canonical
                              : Value().With("metadata", canonical["metadata"]),
        unknown_fields);
  }

  ApiStatus Prepare(Mutation& mutation) const override {
    Value& object = mutation.object;
    if (object["apiVersion"].as_string().empty()) {
      return ApiStatus::Internal(
          "Object 'apiVersion' is missing in 'object has no apiVersion field'");
    }
    if (mutation.subresource == "status") {
      object = WithMetadata(WithStatusOf(object, mutation.old), "managedFields",
                            object["metadata"]["managedFields"]);
      return {};
    }
    if (own_.spec["subresources"].Has("status")) {
      object = WithStatusOf(mutation.old, object);
    }
    if (!EqualButForMetadata(object, mutation.old)) {
      object =
          WithMetadata(object, "generation", GenerationOf(mutation.old) + 1);
    }
    return {};
  }

  void Validate(const Mutation& mutation, FieldErrors& errors) const override {
    const CustomSchema& schema = *own_.schema;
    const Value& object = mutation.object;
    if (FieldErrors wrong = WrongType(object, mutation.kind); !wrong.empty()) {
      errors = std::move(wrong);
      return;
    }
    const Release release = mutation.context.settings.release;
    const bool status_only = mutation.subresource == "status";
    if (!status_only) {
      ValidateValue(object, mutation.is_create() ? nullptr : &mutation.old,
                    schema, FieldPath(), errors, release);
    } else if (const CustomSchema* status = schema.FindProperty("status");
               status != nullptr && object.Has("status")) {
      ValidateValue(object["status"], mutation.old.Find("status"), *status,
                    "status", errors, release);
    }
    if (own_.spec["subresources"].Has("scale")) {
      CheckScale(mutation, traits().scale, errors);
    }
    if (!status_only) {
      ValidateEmbeddedResources(object, schema, FieldPath(), errors);
    }
    ValidateUniqueLists(object, mutation.old, schema, errors);
    // Compiled on the first write, so that opening a log does not pay for it.
    std::call_once(cel_once_,
                   [&] { cel_ = cel::Rules::Of(own_.schema, release); });
    cel_->Validate(object, mutation.old, errors, mutation.context.warnings);
  }

  // Defaults are those of the version that the object was stored in.
  ApiStatusOr<Value> FromStored(const Kind& kind, const Value& stored,
                                Context& context) const override {
    const absl::string_view api_version = stored["apiVersion"].as_string();
    for (size_t i = 0; i < versions_.size(); ++i) {
      const CustomVersion& source = versions_[i];
      if (source.api_version != api_version) continue;
      return Convert(kind, readers_[i].Read(stored, *source.schema), source,
                     own_, context);
    }
    return ApiStatus::Unclassified(absl::StrCat(
        "request to convert CR from an invalid group/version: ", api_version));
  }

  ApiStatusOr<Value> ToStored(const Kind& kind, const Value& object,
                              Context& context) const override {
    if (&own_ == storage_) return object;
    // Converting tidies what an apply has left as it merged it.
    const Value& metadata = object["metadata"];
    const Value tidy =
        PruneCustomValue(object, *own_.schema)
            .With("metadata",
                  RoundTrip(metadata, ObjectMetaSchema(), nullptr, nullptr)
                      .value_or(metadata));
    return Convert(kind, tidy, own_, *storage_, context);
  }

  std::optional<std::string> SelectableField(
      const Value& object, absl::string_view field) const override {
    for (const Value& selectable : own_.spec["selectableFields"].items()) {
      if (selectable["jsonPath"].as_string().substr(1) != field) continue;
      const Value& value = AtDotted(object, field);
      return value.is_string() || value.is_null() ? value.copy_string()
                                                  : ToJson(value);
    }
    return std::nullopt;
  }

 private:
  static Value WithStatusOf(const Value& source, const Value& target) {
    const Value* status = source.Find("status");
    return status != nullptr ? target.With("status", *status)
                             : target.Without("status");
  }

  static ApiStatusOr<Value> Convert(const Kind& kind, const Value& object,
                                    const CustomVersion& from,
                                    const CustomVersion& to, Context& context) {
    if (&from == &to) return object;
    RECKON_ASSIGN_OR_RETURN(
        const Value converted,
        ConvertCustomObject(object, to.api_version, kind.definition, context));
    const bool already_pruned =
        from.schema == to.schema &&
        !kind.definition["spec"]["conversion"].Has("webhook");
    return already_pruned ? converted : PruneCustomValue(converted, *to.schema);
  }

  const std::vector<CustomVersion> versions_;
  const std::vector<StoredReader> readers_;  // One for each version.
  const CustomVersion& own_;
  mutable std::once_flag cel_once_;
  mutable std::shared_ptr<const cel::Rules> cel_;
  const CustomVersion* storage_ = &own_;
  // False if a served object may lack this version's defaults.
  bool served_with_defaults_ = true;
};

}  // namespace

std::shared_ptr<const KindRules> CustomRules(
    const Value& definition, std::vector<CustomVersion> versions,
    size_t index) {
  return std::make_shared<const Rules>(definition, std::move(versions), index);
}

}  // namespace reckon
