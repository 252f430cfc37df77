// A release of Kubernetes, with its feature gates.

#ifndef RECKON_MODEL_BUILTIN_RELEASE_H_
#define RECKON_MODEL_BUILTIN_RELEASE_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

// As cheap to copy and compare as a pointer.
class Release {
 public:
  // The newest, with its default gates.
  Release();
  // `version` is "1.35", "v1.35" or "1.35.2", and `gates` is as
  // kube-apiserver's
  // --feature-gates. Either may be empty.
  static absl::StatusOr<Release> Parse(absl::string_view version,
                                       absl::string_view gates = "");
  // Oldest first, with their default gates.
  static const std::vector<Release>& All();

  int minor() const;
  std::string version() const;  // "1.35".
  // The patch release that its kinds and fields are from: "v1.35.12".
  const std::string& git_version() const;
  // The gates that are not as by default: "A=true,B=false".
  const std::string& switched_gates() const;
  // "1.35", or "1.35 with A=true".
  std::string ToString() const;

  // For a change that no gate names.
  bool Since(int first_minor) const { return minor() >= first_minor; }
  // A gate is off before it exists, and stays as it was once it is removed.
  // Aborts if no release has it.
  bool Has(absl::string_view gate) const;
  // The fields that its gates keep out of objects: "core.PodSpec.resources".
  const std::vector<std::string>& dropped_fields() const;
  // Whether it serves a resource of its table.
  bool Serves(absl::string_view version, absl::string_view kind) const;

  friend bool operator==(Release, Release) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Release release) {
    return Hash::combine(std::move(hash), release.facts_);
  }

 private:
  struct Facts;

  explicit Release(const Facts* facts) : facts_(facts) {}

  const Facts* facts_;
};

// What one place, such as a scenario or a flag, says of the release.
struct ReleaseChoice {
  // RECKON_KUBERNETES_VERSION and RECKON_FEATURE_GATES.
  static ReleaseChoice FromEnvironment();

  ReleaseChoice OverriddenBy(const ReleaseChoice& other) const;
  absl::StatusOr<Release> Resolve() const {
    return Release::Parse(version, gates);
  }

  // As Release::Parse takes them.
  std::string version;
  std::string gates;
};

}  // namespace reckon

#endif  // RECKON_MODEL_BUILTIN_RELEASE_H_
