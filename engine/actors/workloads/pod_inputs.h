// The ConfigMaps and Secrets without which a Pod cannot start.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_POD_INPUTS_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_POD_INPUTS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/state.h"
#include "model/value.h"

namespace reckon {

// The ConfigMap in each namespace that holds the cluster's authority.
inline constexpr char kRootAuthority[] = "kube-root-ca.crt";

// It views the Pod's spec.
struct PodInput {
  absl::string_view resource;
  absl::string_view name;
  absl::string_view key;  // Empty if the Pod takes whatever is there.
  bool is_mounted = false;
};

// Those of volumes first. Leaves out the optional ones, and kRootAuthority,
// which every cluster has.
std::vector<PodInput> InputsOf(const Value& pod_spec);

// Empty if the input is there.
std::string WhatIsMissing(const PodInput& input, absl::string_view ns,
                          const State& state);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_POD_INPUTS_H_
