#include "sim/extract/extract.h"

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/actor_parts.h"
#include "engine/history/history.h"
#include "engine/history/unknown.h"
#include "inspect/actor_roles.h"
#include "inspect/describe.h"
#include "model/base/check.h"
#include "model/event_key.h"
#include "model/object.h"
#include "sim/checks/aliases.h"
#include "sim/checks/history.h"
#include "sim/extract/steps.h"

namespace reckon::sim {
namespace {

// A shorter pause is only a user's own speed.
constexpr absl::Duration kShortestWait = absl::Minutes(5);

// What a cluster keeps about itself, or what a run's own models make.
bool IsClustersOwn(const ObjectKey& key, const Value& object) {
  const absl::string_view owner =
      ControllerOf(object)["apiVersion"].as_string();
  return IsBookkeeping(key.resource) || key.resource == "nodes" ||
         key.resource == "endpoints" || owner == "apps/v1" ||
         owner == "batch/v1" ||
         (owner == "v1" && key.resource != "secrets" &&
          key.resource != "configmaps") ||
         (key.resource == "configmaps" && key.name == "kube-root-ca.crt") ||
         (key.resource == "serviceaccounts" && key.name == "default") ||
         (key.resource == "services" && key.ns == "default" &&
          key.name == "kubernetes");
}

// A scenario's cluster section.
Value ClusterOf(Release release) {
  Value cluster = Value().With("kubernetesVersion", release.version());
  for (const absl::string_view item :
       absl::StrSplit(release.switched_gates(), ',', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> gate =
        absl::StrSplit(item, '=');
    cluster =
        cluster.WithPath({"featureGates", gate.first}, gate.second == "true");
  }
  return cluster;
}

class Extractor {
 public:
  Extractor(const Survey& survey, const ExtractOptions& options)
      : survey_(survey), options_(options), controllers_(options.controllers) {}

  absl::StatusOr<Extracted> Run(const EventLog& log) {
    RECKON_RETURN_IF_ERROR(FindActors(log));
    Moment moment;
    ActorRoles roles;
    RECKON_RETURN_IF_ERROR(Replay(
        log, moment, [&](const proto::Event& event, const Change* change) {
          if (event.sequence() > options_.last) return false;
          const Role role = roles.Of(event);
          if (event.sequence() > start_) {
            AddWithinSpan(event, change, role);
          } else {
            AddBeforeSpan(event, change, role);
            initial_ = moment.state;
          }
          return true;
        }));
    initial_.ForAll([&](const ObjectKey& key, const Value& object) {
      objects_.emplace(key, object);
    });
    Value document = Value::Object(
        {{"objects", Objects()}, {"steps", Value::Array(std::move(steps_))}});
    if (const Release release = survey_.catalog()->release();
        release != Release())
      document = document.With("cluster", ClusterOf(release));
    if (needs_workloads_)
      document = document.With("workloads", Value::Object());
    // The scenario has only a part of the cluster's roles.
    if (has_bindings_) document = document.With("serviceAccount", "none");
    return Extracted{document, Notes()};
  }

 private:
  absl::Status FindActors(const EventLog& log) {
    ActorRoles roles;
    std::set<std::string> seeming;
    RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
      const proto::Ask& ask = event.ask();
      if (event.has_run_start() || IsBootstrap(event))
        start_ = std::max(start_, event.sequence());
      const bool acts_as_one =
          event.has_origin() || ask.verb() == proto::Ask::WATCH ||
          ask.subresource() == "status" ||
          absl::StartsWith(ask.user(), "system:serviceaccount:");
      if (roles.Of(event) == Role::kController && acts_as_one)
        seeming.emplace(WithoutPart(event.actor()));
      return true;
    }));
    if (controllers_.empty()) controllers_ = std::move(seeming);
    return absl::OkStatus();
  }

  bool IsController(const proto::Event& event) const {
    return controllers_.contains(event.actor()) ||
           controllers_.contains(std::string(WithoutPart(event.actor())));
  }

  void NoteUse(const proto::Event& event) {
    const ObjectKey key = ToObjectKey(event.key());
    if (!event.has_ask() || IsBookkeeping(key.resource)) return;
    resources_.insert(key.resource);
    if (!key.name.empty()) named_.insert(key);
    if (event.sequence() > start_ && !key.name.empty())
      namespaces_.insert(key.resource == "namespaces" ? key.name : key.ns);
  }

  void AddBeforeSpan(const proto::Event& event, const Change* change,
                     Role role) {
    if (IsController(event)) NoteUse(event);
    if (change == nullptr || change->type == Change::Type::kModified) return;
    by_cluster_.erase(change->key);
    if (change->type == Change::Type::kAdded && role == Role::kBuiltIn &&
        !IsController(event) && event.actor() != kUnrecordedActor &&
        !event.write().observed().includes_earlier())
      by_cluster_.insert(change->key);
  }

  void AddWithinSpan(const proto::Event& event, const Change* change,
                     Role role) {
    gaps_ += event.has_gap() && event.gap().kind() != proto::Gap::UNNAMED;
    const bool is_controller = IsController(event);
    const bool is_user =
        !is_controller && role != Role::kBuiltIn && role != Role::kTrusted;
    if (is_controller) NoteUse(event);
    if (is_user && event.gap().kind() == proto::Gap::UNNAMED)
      LeaveOut(event, "its name was not recorded");
    if (change == nullptr || IsBookkeeping(change->key.resource)) return;
    const ObjectKey& key = change->key;
    if (!options_.ns.empty() && !key.ns.empty() && key.ns != options_.ns)
      return;
    const proto::Observed& observed = event.write().observed();
    if (change->type == Change::Type::kAdded) {
      // It was there before, though the log shows it only now.
      const bool is_old = observed.evidence() != proto::Observed::REQUEST ||
                          observed.includes_earlier();
      if (is_old && !seen_.contains(key) && initial_.Get(key).is_null()) {
        objects_.emplace(key, change->object);
        late_ += observed.evidence() != proto::Observed::DUMP;
      } else {
        new_uids_.emplace(UidOf(change->object));
        if (!is_user && HasGeneratedName(change->object)) unnamed_.insert(key);
      }
      seen_.insert(key);
    }
    if (role == Role::kBuiltIn && !is_controller &&
        event.ask().subresource() == "status" &&
        (RunsPods(key.resource) || key.resource == "jobs.batch"))
      namespaces_with_workloads_.insert(key.ns);
    if (is_user && key.resource == kDefinitions) resources_.insert(key.name);
    // A controller cannot start without its kinds, so they are there from the
    // first.
    const bool is_first_definition =
        key.resource == kDefinitions && change->type == Change::Type::kAdded &&
        initial_.Get(key).is_null() &&
        objects_.emplace(key, change->object).second;
    if (is_user && !is_first_definition) AddStep(event, *change);
  }

  void AddStep(const proto::Event& event, const Change& change) {
    const ObjectKey& key = change.key;
    absl::StatusOr<Value> step = StepFor(event, change);
    const bool is_remade =
        unnamed_.contains(key) ||
        (IsClustersOwn(key, change.object) && HasGeneratedName(change.object));
    if (is_remade && step.ok() && !step->is_null()) {
      step = StepByLabels(event, change);
      if (step->is_null())
        step = absl::NotFoundError("a run gives its object another name");
    } else if (key.resource == "nodes") {
      step = absl::NotFoundError("a run has Nodes of its own");
    } else if (step.ok() && NamesNewOwner((*step)["apply"])) {
      notes_.push_back(absl::StrCat("@", event.sequence(),
                                    " lacks its owner references, since a run "
                                    "gives the owners other UIDs"));
      step = step->WithoutPath({"apply", "metadata", "ownerReferences"});
    } else if (step.ok() && !step->Has("apply") && unmade_.contains(key)) {
      step = absl::NotFoundError("the creation of its object is left out");
    }
    if (!step.ok() && change.type == Change::Type::kAdded &&
        !objects_.contains(key))
      unmade_.insert(key);
    if (!step.ok()) return LeaveOut(event, step.status().message());
    if (step->is_null()) return;
    if (step->Has("apply")) unmade_.erase(key);
    const absl::Time time = absl::FromUnixMicros(event.time_micros());
    if (!steps_.empty() && time - last_step_ >= kShortestWait)
      steps_.push_back(
          Value().With("wait", absl::FormatDuration(absl::Trunc(
                                   time - last_step_, absl::Seconds(1)))));
    last_step_ = time;
    steps_.push_back(*std::move(step));
    NoteUse(event);
    named_.insert(key);
  }

  bool NamesNewOwner(const Value& object) const {
    return absl::c_any_of(
        OwnerReferencesOf(object).items(), [&](const Value& each) {
          return new_uids_.contains(each["uid"].copy_string());
        });
  }

  void LeaveOut(const proto::Event& event, absl::string_view reason) {
    notes_.push_back(absl::StrCat("@", event.sequence(), " is left out, since ",
                                  reason, ": a write by ", event.actor(),
                                  " to ", Name(ToObjectKey(event.key()))));
  }

  std::string Name(const ObjectKey& key) const {
    return DescribeKey(key, *survey_.catalog());
  }

  bool IsInScope(const std::string& ns) const {
    return options_.ns.empty() ? namespaces_.contains(ns) : ns == options_.ns;
  }

  bool IsWanted(const ObjectKey& key, const Value& object) const {
    if (by_cluster_.contains(key) || IsClustersOwn(key, object) ||
        key.resource == kDefinitions)
      return false;
    if (key.resource == "namespaces") return IsInScope(key.name);
    if (!key.ns.empty()) return IsInScope(key.ns);
    const Kind* kind = survey_.catalog()->FindStorage(key.resource);
    return named_.contains(key) || (kind != nullptr && kind->is_custom() &&
                                    resources_.contains(key.resource));
  }

  Value Objects() {
    std::vector<Value> wanted;
    for (const auto& [key, object] : objects_) {
      if (!IsWanted(key, object)) continue;
      // Mostly a controller needs only that these exist.
      const bool may_be_bare =
          key.resource == "namespaces" || key.resource == "secrets" ||
          key.resource == "configmaps" || key.resource == "serviceaccounts";
      const bool is_bare = !object["metadata"].Has("creationTimestamp") &&
                           !IsContentKnown(object);
      const bool is_leaving =
          IsDeleting(object) && FinalizersOf(object).empty();
      if (!IsContentKnown(object))
        notes_.push_back(absl::StrCat(
            Name(key),
            is_bare && !may_be_bare ? " is left out: " : " may differ: ",
            UnknownOf(object)));
      if ((is_bare && !may_be_bare) || is_leaving) continue;
      wanted.push_back(is_bare ? AsManifest(object) : AsDumped(object));
      resources_.insert(key.resource);
      has_bindings_ |= absl::EndsWith(key.resource,
                                      "rolebindings.rbac.authorization.k8s.io");
      needs_workloads_ |= RunsPods(key.resource) && key.resource != "pods" &&
                          !object["status"].empty();
    }
    needs_workloads_ |=
        absl::c_any_of(namespaces_with_workloads_,
                       [&](const std::string& ns) { return IsInScope(ns); });
    std::vector<Value> all = Definitions();
    // A user's objects may be in a namespace that the log does not show.
    for (const std::string& ns : namespaces_) {
      const ObjectKey key = {"namespaces", "", ns};
      if (!ns.empty() && IsInScope(ns) && !objects_.contains(key) &&
          !seen_.contains(key) && ns != "default")
        all.push_back(WithMetadata(
            Value::Object({{"apiVersion", "v1"}, {"kind", "Namespace"}}),
            "name", ns));
    }
    all.insert(all.end(), wanted.begin(), wanted.end());
    return Value::Array(std::move(all));
  }

  static Value AsDumped(const Value& object) {
    const Value annotations = AnnotationsOf(object).Without(kUnknownAnnotation);
    return WithMetadata(
        WithMetadata(WithMetadata(object, "managedFields", nullptr),
                     "resourceVersion", nullptr),
        "annotations", annotations.empty() ? Value() : annotations);
  }

  std::vector<Value> Definitions() {
    std::vector<Value> definitions;
    for (const std::string& resource : resources_) {
      const Kind* kind = survey_.catalog()->FindStorage(resource);
      const auto held = objects_.find({kDefinitions, "", resource});
      if (held != objects_.end() && held->second.Has("spec")) {
        definitions.push_back(AsManifest(held->second));
      } else if (kind != nullptr && kind->is_custom()) {
        definitions.push_back(AsManifest(kind->definition));
        if (!kind->definition["metadata"].Has("uid"))
          notes_.push_back(absl::StrCat("The log lacks the CRD ", resource,
                                        ", so this has one that takes any "
                                        "content; replace it with yours"));
      }
    }
    return definitions;
  }

  std::vector<std::string> Notes() {
    std::vector<std::string> notes = {
        controllers_.empty()
            ? "No actor seems to be a controller, so all writes but the "
              "control plane's are steps"
            : absl::StrCat("It leaves out what the control plane did, and ",
                           absl::StrJoin(controllers_, ", "))};
    if (gaps_ > 0)
      notes.push_back(
          absl::StrCat("Gaps in the audit log, which may hide steps: ", gaps_));
    if (late_ > 0)
      notes.push_back(
          absl::StrCat("Objects that are older than the span, and start as it "
                       "first shows them: ",
                       late_));
    notes.insert(notes.end(), notes_.begin(), notes_.end());
    return notes;
  }

  const Survey& survey_;
  const ExtractOptions& options_;
  std::set<std::string> controllers_;
  uint64_t start_ = options_.start;

  State initial_;
  std::set<ObjectKey> by_cluster_;  // Of those, what the control plane made.
  std::map<ObjectKey, Value> objects_;
  // What the controllers and the steps use.
  std::set<std::string> resources_;
  std::set<std::string> namespaces_;
  std::set<ObjectKey> named_;

  // Of the objects that appear within the span.
  std::set<ObjectKey> seen_;
  std::set<std::string> new_uids_;
  std::set<ObjectKey> unnamed_;  // A run generates other names for them.
  std::set<ObjectKey> unmade_;   // No step can make them.
  std::set<std::string> namespaces_with_workloads_;

  std::vector<Value> steps_;
  absl::Time last_step_;
  std::vector<std::string> notes_;
  int gaps_ = 0;
  int late_ = 0;
  bool needs_workloads_ = false;
  bool has_bindings_ = false;
};

}  // namespace

absl::StatusOr<Extracted> ExtractScenario(const EventLog& log,
                                          const Survey& survey,
                                          const ExtractOptions& options) {
  return Extractor(survey, options).Run(log);
}

}  // namespace reckon::sim
