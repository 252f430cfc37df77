#include "engine/actors/workloads/pod_inputs.h"

#include "absl/strings/str_cat.h"
#include "model/meta/field_error.h"

namespace reckon {

std::vector<PodInput> InputsOf(const Value& pod_spec) {
  std::vector<PodInput> inputs;
  const auto add = [&](absl::string_view resource, const Value& source,
                       bool is_mounted) {
    const absl::string_view name =
        source[source.Has("secretName") ? "secretName" : "name"].as_string();
    if (name.empty() || name == kRootAuthority || source["optional"].as_bool())
      return;
    inputs.push_back({resource, name, source["key"].as_string(), is_mounted});
    for (const Value& item : source["items"].items())
      inputs.push_back({resource, name, item["key"].as_string(), is_mounted});
  };
  const auto add_mounted = [&](const Value& source) {
    add("configmaps", source["configMap"], true);
    add("secrets", source["secret"], true);
  };
  for (const Value& volume : pod_spec["volumes"].items()) {
    add_mounted(volume);
    for (const Value& source : volume["projected"]["sources"].items())
      add_mounted(source);
  }
  for (absl::string_view list : {"initContainers", "containers"}) {
    for (const Value& container : pod_spec[list].items()) {
      for (const Value& source : container["envFrom"].items()) {
        add("configmaps", source["configMapRef"], false);
        add("secrets", source["secretRef"], false);
      }
      for (const Value& variable : container["env"].items()) {
        add("configmaps", variable["valueFrom"]["configMapKeyRef"], false);
        add("secrets", variable["valueFrom"]["secretKeyRef"], false);
      }
    }
  }
  return inputs;
}

std::string WhatIsMissing(const PodInput& input, absl::string_view ns,
                          const State& state) {
  const bool is_secret = input.resource == "secrets";
  const Value& object = state.Get(
      {std::string(input.resource), std::string(ns), std::string(input.name)});
  if (object.is_null())
    return absl::StrCat(is_secret ? "secret " : "configmap ",
                        Quoted(input.name), " not found");
  if (input.key.empty() || object["data"].Has(input.key) ||
      (input.is_mounted && object["binaryData"].Has(input.key)))
    return "";
  return absl::StrCat("couldn't find key ", input.key, " in ",
                      is_secret ? "Secret " : "ConfigMap ", ns, "/",
                      input.name);
}

}  // namespace reckon
