#include "engine/kinds/rules.h"

#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "engine/catalog.h"
#include "engine/kinds/defaults.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

using Steps = std::vector<absl::string_view>;

bool OnlyBookkeepingChanges(const Mutation& mutation) {
  const Value& old = mutation.old;
  if (mutation.object.size() != old.size()) return false;
  for (const Member& member : mutation.object.members()) {
    const Value& before = old[member.key()];
    if (member.key() != "metadata" && !member.value.SameAs(before) &&
        !(before.is_string() && member.value == before)) {
      return false;
    }
  }
  return AnnotationsOf(mutation.object).SameAs(AnnotationsOf(old));
}

const char* ZeroText(const Schema* schema) {
  if (schema == nullptr) return "";
  if (schema->type == Schema::Type::kBoolean) return "false";
  return schema->type == Schema::Type::kInteger ? "0" : "";
}

void Run(void (*validate)(Field), const Mutation& mutation,
         FieldErrors& errors) {
  Findings findings{mutation, errors};
  findings.steps.reserve(256);
  validate(Field(findings));
  if (!errors.empty()) return;
  for (std::string& warning : findings.warnings) {
    mutation.context.warnings.push_back(std::move(warning));
  }
}

class BuiltinRules : public KindRules {
 public:
  BuiltinRules(OwnRules own, const Schema* schema, Release release)
      : KindRules(own.traits),
        own_(std::move(own)),
        schema_(schema),
        defaults_(Defaults::Of(release)) {
    for (absl::string_view path :
         absl::StrSplit(own_.generation, ' ', absl::SkipEmpty())) {
      generation_.push_back(absl::StrSplit(path, '.'));
    }
    for (absl::string_view entry :
         absl::StrSplit(own_.selectable, ' ', absl::SkipEmpty())) {
      const size_t sign = entry.find('=');
      selectable_.push_back(
          {entry.substr(0, sign), absl::StrSplit(entry.substr(sign + 1), '.')});
    }
  }

  ApiStatus Prepare(Mutation& mutation) const override {
    // An approval is a write to the status.
    if (mutation.is_create() ? !own_.creates_with_status
                             : mutation.subresource != "approval") {
      SeparateStatus(mutation);
    }
    mutation.object =
        defaults_.DropDisabled(mutation.object, *schema_, mutation.old);
    if (own_.prepare != nullptr) {
      if (ApiStatus status = own_.prepare(mutation); !status.ok())
        return status;
    }
    if (MovesGeneration(mutation)) {
      mutation.object = WithMetadata(mutation.object, "generation",
                                     GenerationOf(mutation.old) + 1);
    }
    return {};
  }

  void Validate(const Mutation& mutation, FieldErrors& errors) const override {
    const auto validate = mutation.subresource.empty()
                              ? own_.validate
                              : own_.validate_subresource;
    if (validate == nullptr || OnlyBookkeepingChanges(mutation)) return;
    if (own_.to_stored == nullptr) return Run(validate, mutation, errors);
    Run(validate,
        {*mutation.context.catalog.FindStorage(mutation.kind.storage),
         mutation.subresource, own_.to_stored(mutation.object),
         mutation.is_create() ? nullptr : own_.to_stored(mutation.old),
         mutation.context},
        errors);
  }

  ApiStatusOr<Value> FromStored(const Kind& kind, const Value& stored,
                                Context& context) const override {
    return own_.from_stored == nullptr ? stored : own_.from_stored(stored);
  }

  ApiStatusOr<Value> ToStored(const Kind& kind, const Value& object,
                              Context& context) const override {
    return own_.to_stored == nullptr ? object : own_.to_stored(object);
  }

  std::optional<int64_t> GracePeriod(
      const Value& object, std::optional<int64_t> asked) const override {
    if (own_.grace_period == nullptr) return std::nullopt;
    return own_.grace_period(object, asked);
  }

  Value BeginDeletion(const Value& object, absl::Time now) const override {
    return own_.begin_deletion == nullptr ? object
                                          : own_.begin_deletion(object);
  }

  std::optional<std::string> SelectableField(
      const Value& object, absl::string_view field) const override {
    std::optional<std::string> unset;
    for (const auto& [label, path] : selectable_) {
      if (label != field) continue;
      const Value& value = object.At(path);
      if (!value.empty()) return value.copy_string();
      if (value.is_int() || value.is_bool()) return ToJson(value);
      unset = ZeroText(SchemaAt(path));
    }
    return unset;
  }

 protected:
  Value Default(const Value& object, const Value& canonical) const override {
    return defaults_.Apply(
        own_.defaults == nullptr ? object : own_.defaults(object, canonical),
        *schema_, canonical);
  }

 private:
  const Schema* SchemaAt(const Steps& path) const {
    const Schema* schema = schema_;
    for (absl::string_view step : path) {
      if (schema != nullptr) schema = schema->MemberSchema(step);
    }
    return schema;
  }

  bool MovesGeneration(const Mutation& mutation) const {
    if (mutation.subresource == "status" ||
        (mutation.is_create() && own_.first_generation == 0)) {
      return false;
    }
    if (generation_.empty()) return false;
    const bool converts = own_.to_stored != nullptr && !mutation.is_create();
    const Value object =
        converts ? own_.to_stored(mutation.object) : mutation.object;
    const Value old = converts ? own_.to_stored(mutation.old) : mutation.old;
    for (const Steps& path : generation_) {
      const Value& now = object.At(path);
      const Value& before = old.At(path);
      if (mutation.is_create() ||
          (!now.SameAs(before) &&
           !SemanticallyEqual(now, before, SchemaAt(path)))) {
        return true;
      }
    }
    return false;
  }

  OwnRules own_;
  const Schema* schema_;
  const Defaults& defaults_;
  std::vector<Steps> generation_;
  std::vector<std::pair<absl::string_view, Steps>> selectable_;
};

}  // namespace

std::shared_ptr<const KindRules> MakeRules(OwnRules own, const Schema* schema,
                                           Release release) {
  return std::make_shared<const BuiltinRules>(std::move(own), schema, release);
}

void KeepOld(Mutation& mutation, Value::Path path) {
  mutation.object =
      mutation.object.WithPathOrWithout(path, mutation.old.At(path));
}

void KeepOldMetadata(Mutation& mutation) {
  for (absl::string_view name :
       {"labels", "annotations", "finalizers", "ownerReferences"}) {
    KeepOld(mutation, {"metadata", name});
  }
}

ApiStatus KeepOldMetadataOnSubresource(Mutation& mutation) {
  if (!mutation.subresource.empty()) KeepOldMetadata(mutation);
  return {};
}

}  // namespace reckon
