// A view that is behind, or that skipped a state.

#include <map>
#include <memory>
#include <set>

#include "absl/strings/numbers.h"
#include "examples/gallery/parts.h"

namespace reckon::sim::gallery {
namespace {

ApiStatus RemoveSurplusClaims(const Client& client, const Value& parent) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<Value> claims,
                          ListChildren(client, kPersistentVolumeClaim, parent));
  for (const Value& claim : claims) {
    if (OrdinalOf(claim) < ReplicasOf(parent)) continue;
    RECKON_RETURN_IF_ERROR(Remove(client, claim));
  }
  return {};
}

// Gives a node the labels that the parents, as rules, call for.
Result LabelNode(const Client& client, const NamespacedName& name) {
  ApiStatusOr<Value> node = client.Get(kNode, name);
  if (!node.ok()) return IgnoreNotFound(node.status());
  RECKON_RETURN_IF_ERROR(MarkNotes(client, *node));
  RECKON_ASSIGN_OR_RETURN(const std::vector<Value> rules, client.List(kParent));
  Value labels;
  for (const Value& rule : rules) labels = labels.With(NameOf(rule), "true");
  return Save(client, *node, WithMetadata(*node, "labels", labels));
}

// The members that were created and have not been seen yet.
class Expectations {
 public:
  explicit Expectations(bool by_uid) : by_uid_(by_uid) {}

  // Like the ReplicaSet controller's, it ignores a member whose owner is not
  // the parent that now has that name.
  std::vector<NamespacedName> Observe(const Client& client,
                                      const Value& member) {
    const NamespacedName name = {std::string(NamespaceOf(member)),
                                 ControllerOf(member)["name"].copy_string()};
    const ApiStatusOr<Value> parent = client.Get(kParent, name);
    if (parent.ok() && IsControlledBy(member, *parent)) {
      unseen_[KeyOf(*parent)].erase(std::string(NameOf(member)));
    }
    return {name};
  }

  Result Reconcile(const Client& client, const NamespacedName& name) {
    const ApiStatusOr<Value> parent = client.Get(kParent, name);
    if (!parent.ok()) {
      unseen_.erase(name.name);
      return IgnoreNotFound(parent.status());
    }
    RECKON_RETURN_IF_ERROR(MarkNotes(client, *parent));
    std::set<std::string>& unseen = unseen_[KeyOf(*parent)];
    if (!unseen.empty()) return {};
    for (int64_t ordinal = 0; ordinal < ReplicasOf(*parent); ++ordinal) {
      Value member = NewMember(*parent, ordinal);
      const ApiStatusOr<Value> cached = Fetch(client, member);
      if (cached.ok() && IsControlledBy(*cached, *parent)) continue;
      const std::string member_name(NameOf(member));
      unseen.insert(member_name);
      const ApiStatus created = client.Create(member);
      if (created.ok()) continue;
      unseen.clear();
      return created;
    }
    return {};
  }

 private:
  std::string KeyOf(const Value& parent) const {
    return std::string(by_uid_ ? UidOf(parent) : NameOf(parent));
  }

  const bool by_uid_;
  std::map<std::string, std::set<std::string>> unseen_;
};

// Holds a finalizer on each parent that has `label`, or on all if it is empty.
Setup Finalizing(std::string name, std::string label, bool locked) {
  return [=](Manager& manager) {
    manager.NewController(name).For(kParent).Complete(
        WithCachedParent([=](const Client& client, Value parent) -> Result {
          if (!label.empty() && !LabelsOf(parent).Has(label)) return {};
          const std::string finalizer = "example.com/" + name;
          const Value wanted = IsDeleting(parent)
                                   ? WithoutFinalizer(parent, finalizer)
                                   : WithFinalizer(parent, finalizer);
          if (locked || wanted == parent) return Save(client, parent, wanted);
          return client.Patch(parent, Patch::MergeFrom(parent, wanted));
        }));
  };
}

}  // namespace

// An old view of a parent's deletion selects its successor's claims.
Controllers CleanupByName(bool fixed) {
  return ForParents(
      {kPersistentVolumeClaim},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        if (IsDeleting(parent)) {
          RECKON_ASSIGN_OR_RETURN(
              const std::vector<Value> claims,
              ListChildren(client.Live(), kPersistentVolumeClaim, parent));
          for (const Value& claim : claims) {
            if (fixed && LabelsOf(claim)["uid"] != UidOf(parent)) continue;
            RECKON_RETURN_IF_ERROR(Remove(client, claim));
          }
          return IgnoreNotFound(
              Save(client, parent, WithoutFinalizer(parent, kFinalizer)));
        }
        RECKON_RETURN_IF_ERROR(
            Save(client, parent, WithFinalizer(parent, kFinalizer)));
        Value claim = WithLabel(NewClaim(parent, 0), "uid", UidOf(parent));
        if (Fetch(client, claim).ok()) return {};
        // Nothing would collect a claim for a parent that has gone.
        RECKON_ASSIGN_OR_RETURN(const Value current,
                                Fetch(client.Live(), parent));
        if (current != parent) return {};
        return client.Create(claim);
      }));
}

// An old view of a smaller spec deletes a claim that is in use again.
Controllers OldSpec(bool fixed) {
  return ForParents(
      {kStatefulSet, kPersistentVolumeClaim},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        RECKON_ASSIGN_OR_RETURN(
            Value workload, FetchOrCreate(client.Live(), NewWorkload(parent)));
        Value wanted =
            workload.WithPath({"spec", "replicas"}, ReplicasOf(parent));
        if (fixed) {
          int64_t enforced = 0;
          if (absl::SimpleAtoi(
                  AnnotationsOf(workload)["generation"].as_string(),
                  &enforced) &&
              enforced > GenerationOf(parent)) {
            return {};
          }
          wanted = WithAnnotation(wanted, "generation",
                                  absl::StrCat(GenerationOf(parent)));
        }
        RECKON_RETURN_IF_ERROR(Save(client, workload, wanted));
        for (int64_t ordinal = 0; ordinal < ReplicasOf(parent); ++ordinal) {
          RECKON_RETURN_IF_ERROR(
              FetchOrCreate(client, NewClaim(parent, ordinal)).status());
        }
        return RemoveSurplusClaims(client, parent);
      }));
}

// The cache does not show its own create yet, so it creates again.
Controllers UnseenCreate(bool fixed) {
  return ForParents(
      {kPod},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        RECKON_ASSIGN_OR_RETURN(
            const std::vector<Value> members,
            ListChildren(fixed ? client.Live() : client, kPod, parent));
        if (members.empty()) {
          Value member = WithMetadata(
              NewMember(parent, 0).WithoutPath({"metadata", "name"}),
              "generateName", absl::StrCat(NameOf(parent), "-"));
          RECKON_RETURN_IF_ERROR(client.Create(member));
        }
        // A create that timed out may still land after its retry.
        if (fixed && members.size() > 1) return Remove(client, members.back());
        return SaveStatus(client, parent, Value().With("started", true));
      }));
}

// It starts before the cache of rules has filled, and finds no rule.
Controllers UnfilledCache(bool fixed) {
  return Controllers([fixed](Manager& manager) {
    manager.NewController("labeller")
        .For(kNode)
        .Watches(kParent,
                 [](const Client& client, const ObjectEvent&) {
                   std::vector<NamespacedName> names;
                   const auto nodes = client.List(kNode);
                   if (!nodes.ok()) return names;
                   for (const Value& node : *nodes) {
                     names.push_back(NamespacedName::Of(node));
                   }
                   return names;
                 })
        .WithOptions({.wait_for_cache_sync = fixed})
        .Complete(LabelNode);
  });
}

// A claim goes only if a reconcile happens to see its member terminating.
Controllers PassingState(bool fixed) {
  return ForParents(
      {kStatefulSet, kPod, kPersistentVolumeClaim},
      WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        RECKON_RETURN_IF_ERROR(ScaleWorkload(client.Live(), parent));
        if (fixed) return RemoveSurplusClaims(client, parent);
        RECKON_ASSIGN_OR_RETURN(const std::vector<Value> members,
                                ListChildren(client, kPod, parent));
        for (const Value& member : members) {
          if (!IsDeleting(member)) continue;
          RECKON_RETURN_IF_ERROR(IgnoreNotFound(
              client.Delete(NewClaim(parent, OrdinalOf(member)))));
        }
        return {};
      }));
}

// A new parent inherits the unconfirmed creates of the last one of its name.
Controllers MemoryByName(bool fixed) {
  return Controllers([fixed](Manager& manager) {
    const auto memory = std::make_shared<Expectations>(/*by_uid=*/fixed);
    manager.NewController("parent")
        .For(kParent)
        .Watches(kPod,
                 [memory](const Client& client, const ObjectEvent& event) {
                   return memory->Observe(client, event.object);
                 })
        .Complete([memory](const Client& client, const NamespacedName& name) {
          return memory->Reconcile(client, name);
        });
  });
}

// The handler drops a delete that only a relist revealed.
Controllers Tombstone(bool fixed) {
  return Controllers([fixed](Manager& manager) {
    manager.NewController("parent")
        .For(kParent)
        .Watches(kPod,
                 [fixed](const Client& client, const ObjectEvent& event) {
                   if (event.tombstone && !fixed) {
                     return std::vector<NamespacedName>();
                   }
                   return ByParentLabel()(client, event);
                 })
        .Complete(WithCachedParent([](const Client& client, Value parent) {
          return FetchOrCreate(client, NewMember(parent, 0)).status();
        }));
  });
}

// It sends the whole list of finalizers, as its cache has it, with no version.
Controllers SharedList(bool fixed) {
  return Controllers()
      .Add("operator", Finalizing("cleanup", "", /*locked=*/fixed))
      .Add("backups", Finalizing("backup", "backup", /*locked=*/true));
}

}  // namespace reckon::sim::gallery
