#include "engine/actor_parts.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace reckon {
namespace {

constexpr absl::string_view kAs = " as ";

// As the API server makes a field manager of it.
std::string Cleaned(absl::string_view text) {
  constexpr size_t kMostBytes = 128;
  std::string name;
  for (const char c : text) {
    if (absl::ascii_isprint(c) && name.size() < kMostBytes) name += c;
  }
  return name;
}

}  // namespace

std::string ProgramIn(absl::string_view user_agent) {
  const std::string program =
      Cleaned(user_agent.substr(0, user_agent.find('/')));
  return program.empty() ? "unknown" : program;
}

std::string PartIn(absl::string_view user_agent,
                   absl::string_view field_manager) {
  // "manager/v0.0.0 (linux/amd64) kubernetes/abcdef0/leader-election"
  constexpr absl::string_view kCommit = ") kubernetes/";
  if (const size_t commit = user_agent.find(kCommit);
      commit != user_agent.npos) {
    const size_t slash = user_agent.find('/', commit + kCommit.size());
    if (slash != user_agent.npos) return Cleaned(user_agent.substr(slash + 1));
  }
  // kubectl has a manager for each of its commands.
  const std::string program = ProgramIn(user_agent);
  const bool is_own =
      field_manager == program ||
      (program == "kubectl" && absl::StartsWith(field_manager, "kubectl-"));
  return is_own ? "" : Cleaned(field_manager);
}

std::string WithPart(absl::string_view client, absl::string_view part) {
  return part.empty() ? std::string(client) : absl::StrCat(client, kAs, part);
}

absl::string_view WithoutPart(absl::string_view actor) {
  return actor.substr(0, actor.find(kAs));
}

bool ActorAnswersTo(absl::string_view actor, absl::string_view name) {
  const absl::string_view client = WithoutPart(actor);
  const absl::string_view user = client.substr(0, client.find(" ("));
  std::vector<absl::string_view> names = {actor, client, user};
  if (client != actor)
    names.push_back(actor.substr(client.size() + kAs.size()));
  if (user != client)
    names.push_back(absl::StripSuffix(client.substr(user.size() + 2), ")"));
  for (const absl::string_view each : std::vector(names)) {
    if (absl::StartsWith(each, "system:serviceaccount:"))
      names.push_back(each.substr(each.rfind(':') + 1));
  }
  return absl::c_any_of(names, [&](absl::string_view each) {
    return absl::EqualsIgnoreCase(each, name);
  });
}

bool IsControlPlane(absl::string_view program) {
  constexpr absl::string_view kPrograms[] = {"kube-apiserver",
                                             "kube-controller-manager",
                                             "cloud-controller-manager",
                                             "kube-scheduler",
                                             "kubelet",
                                             "kube-proxy"};
  return absl::c_linear_search(kPrograms, program);
}

bool IsUsersTool(absl::string_view program) {
  constexpr absl::string_view kPrograms[] = {"oc",      "helm",      "Helm",
                                             "k9s",     "curl",      "Mozilla",
                                             "kubeadm", "HashiCorp", "test"};
  return absl::StartsWith(program, "kubectl") ||
         absl::c_linear_search(kPrograms, program);
}

}  // namespace reckon
