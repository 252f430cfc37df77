// The rules of the CustomResourceDefinition kind itself.

#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "engine/crd/definition_checks.h"
#include "engine/crd/definition_status.h"
#include "engine/crd/definitions.h"
#include "model/crd/schema_checks.h"
#include "model/object.h"

namespace reckon {
namespace {

Value WithStorageVersionNoted(const Value& definition) {
  const Value& stored = definition["status"]["storedVersions"];
  for (const Value& version : definition["spec"]["versions"].items()) {
    if (!version["storage"].as_bool()) continue;
    if (stored.Contains(version["name"])) break;
    return definition.WithPath({"status", "storedVersions"},
                               stored.WithAppended(version["name"]));
  }
  return definition;
}

std::set<std::string> WarningsOf(const Value& definition, Release release) {
  std::set<std::string> warnings;
  for (const Value& version : definition["spec"]["versions"].items()) {
    for (std::string& warning :
         SchemaWarnings(version["schema"]["openAPIV3Schema"], release))
      warnings.insert(std::move(warning));
  }
  return warnings;
}

void WarnOfWhatIsNew(const Mutation& mutation) {
  if (mutation.object["spec"].SameAs(mutation.old["spec"])) return;
  const std::set<std::string> known =
      WarningsOf(mutation.old, mutation.kind.release);
  for (const std::string& warning :
       WarningsOf(mutation.object, mutation.kind.release)) {
    if (!known.contains(warning)) mutation.context.warnings.push_back(warning);
  }
}

class Rules : public KindRules {
 public:
  Rules()
      : KindRules({.unconditional_update = false,
                   .ignored_subresource_fields = {"metadata", "spec"}}) {}

  ApiStatus Prepare(Mutation& mutation) const override {
    SeparateStatus(mutation);
    if (mutation.subresource == "status") return {};
    Value& definition = mutation.object;
    if (definition["spec"] == mutation.old["spec"]) {
      // Sharing it spares the checks.
      definition = definition.With("spec", mutation.old["spec"]);
    } else {
      definition = WithMetadata(definition, "generation",
                                GenerationOf(mutation.old) + 1);
    }
    definition = WithStorageVersionNoted(definition);
    return {};
  }

  void Validate(const Mutation& mutation, FieldErrors& errors) const override {
    if (mutation.subresource == "status") {
      return CheckDefinitionStatus(mutation.object, errors);
    }
    CheckDefinition(mutation.object, mutation.old, mutation.kind.release,
                    errors);
    if (errors.empty()) WarnOfWhatIsNew(mutation);
  }

  Value BeginDeletion(const Value& object, absl::Time now) const override {
    return MarkTerminating(object, now);
  }

 protected:
  Value Default(const Value& object, const Value& canonical) const override {
    Value spec = object["spec"];
    const std::string kind = spec["names"]["kind"].copy_string();
    if (!kind.empty() && spec["names"]["singular"].empty()) {
      spec = spec.WithPath({"names", "singular"}, absl::AsciiStrToLower(kind));
    }
    if (!kind.empty() && spec["names"]["listKind"].empty()) {
      spec = spec.WithPath({"names", "listKind"}, kind + "List");
    }
    if (spec["conversion"].is_null()) {
      spec = spec.WithPath({"conversion", "strategy"}, "None");
    }
    if (const Value& webhook = spec["conversion"]["webhook"];
        !webhook.Has("clientConfig") &&
        webhook["conversionReviewVersions"].empty()) {
      spec = spec.WithoutPath({"conversion", "webhook"});
    }
    const Value& service =
        spec.At({"conversion", "webhook", "clientConfig", "service"});
    if (service.is_object() && !service.Has("port")) {
      spec = spec.WithPath(
          {"conversion", "webhook", "clientConfig", "service", "port"}, 443);
    }
    const Value defaulted = object.With("spec", spec);
    return object["status"]["storedVersions"].empty()
               ? WithStorageVersionNoted(defaulted)
               : defaulted;
  }
};

}  // namespace

std::shared_ptr<const KindRules> DefinitionRules() {
  return std::make_shared<const Rules>();
}

}  // namespace reckon
