#include "inspect/undefined_kinds.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "engine/crd/definitions.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {

void UndefinedKinds::Add(const proto::Event& event) {
  if (!event.write().has_observed()) return;
  Seen& seen = resources_[event.key().resource()];
  seen.has_status |= event.ask().subresource() == "status";
  if (!seen.kind.empty()) return;
  for (const proto::Edit& edit : event.write().edits()) {
    if (edit.pointer().empty())
      Add(event.key().resource(), ParseJson(edit.json()).value_or(nullptr));
    if (edit.pointer() == "/kind")
      seen.kind = ParseJson(edit.json()).value_or(nullptr).copy_string();
  }
}

void UndefinedKinds::Add(const std::string& resource, const Value& object) {
  Seen& seen = resources_[resource];
  if (!seen.kind.empty()) return;
  seen.version = std::string(
      GroupVersion::Parse(object["apiVersion"].as_string()).version);
  seen.kind = object["kind"].copy_string();
  seen.namespaced = !NamespaceOf(object).empty();
}

Value UndefinedKinds::DefinitionOf(const std::string& resource) const {
  const auto found = resources_.find(resource);
  const size_t dot = resource.find('.');
  if (found == resources_.end() || dot == std::string::npos) return nullptr;
  const Seen& seen = found->second;
  const std::string plural = resource.substr(0, dot);
  Value version =
      Json(R"({"served": true, "storage": true, "schema": {"openAPIV3Schema":
      {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}})")
          .With("name", seen.version);
  if (seen.has_status)
    version = version.WithPath({"subresources", "status"}, Value::Object());
  const std::string kind = seen.kind.empty() ? plural : seen.kind;
  return Value::Object(
      {{"apiVersion", "apiextensions.k8s.io/v1"},
       {"kind", "CustomResourceDefinition"},
       {"metadata", Value().With("name", resource)},
       {"spec",
        Value::Object(
            {{"group", resource.substr(dot + 1)},
             {"scope", seen.namespaced ? "Namespaced" : "Cluster"},
             {"names", Value::Object({{"plural", plural},
                                      {"singular", absl::AsciiStrToLower(kind)},
                                      {"kind", kind},
                                      {"listKind", kind + "List"}})},
             {"versions", Value::Array({version})}})}});
}

std::shared_ptr<const Catalog> UndefinedKinds::AddedTo(
    const Catalog& defined) const {
  std::vector kinds(defined.kinds().begin(), defined.kinds().end());
  for (const auto& [resource, seen] : resources_) {
    if (defined.FindStorage(resource) != nullptr) continue;
    const Value definition = DefinitionOf(resource);
    const Value status =
        Json(R"({"conditions": [{"type": "Established", "status": "True"}]})")
            .With("acceptedNames", definition["spec"]["names"]);
    for (auto& kind :
         KindsOf(definition.With("status", status), defined.release()))
      kinds.push_back(std::move(kind));
  }
  return std::make_shared<const Catalog>(std::move(kinds), defined.release());
}

}  // namespace reckon
