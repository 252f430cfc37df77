#include "engine/history/cluster_setup.h"

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

constexpr char kUnrecordedRelease[] = "1.34";

Settings SettingsOf(const proto::ClusterSetup& setup, Release release) {
  return {
      .release = release,
      .collect = setup.collect(),
      .authorize = setup.authorize(),
      .allow_privileged = setup.allow_privileged(),
      .service_cidr = setup.service_cidr(),
      .first_node_port = setup.first_node_port(),
      .last_node_port = setup.last_node_port(),
      .disabled_admission_plugins = {setup.disabled_admission_plugins().begin(),
                                     setup.disabled_admission_plugins().end()},
      .token_issuer = setup.token_issuer()};
}

}  // namespace

void RecordSetup(const Settings& settings, proto::Event& event) {
  proto::ClusterSetup& setup = *event.mutable_setup();
  setup.set_kubernetes_release(settings.release.version());
  setup.set_feature_gates(settings.release.switched_gates());
  setup.set_collect(settings.collect);
  setup.set_authorize(settings.authorize);
  setup.set_allow_privileged(settings.allow_privileged);
  setup.set_service_cidr(settings.service_cidr);
  setup.set_first_node_port(settings.first_node_port);
  setup.set_last_node_port(settings.last_node_port);
  for (const std::string& plugin : settings.disabled_admission_plugins) {
    setup.add_disabled_admission_plugins(plugin);
  }
  setup.set_token_issuer(settings.token_issuer);
}

absl::StatusOr<ClusterSetup> ReadSetup(const EventLog& log) {
  std::optional<proto::ClusterSetup> setup;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (event.has_setup()) setup = event.setup();
    return false;
  }));
  if (!setup) return ClusterSetup{*Release::Parse(kUnrecordedRelease)};
  const absl::StatusOr<Release> release =
      Release::Parse(setup->kubernetes_release(), setup->feature_gates());
  if (release.ok()) return ClusterSetup{*release, SettingsOf(*setup, *release)};
  return absl::InvalidArgumentError(absl::StrCat(
      "the log is a cluster of Kubernetes ",
      Printable(setup->kubernetes_release()),
      ", which this reckon can only read: ", release.status().message()));
}

Release ReleaseToRead(const EventLog& log) {
  return ReadSetup(log).value_or(ClusterSetup()).release;
}

}  // namespace reckon
