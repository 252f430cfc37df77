// Work that a crash or an error cuts short.

#include <algorithm>
#include <memory>
#include <optional>

#include "absl/strings/numbers.h"
#include "examples/gallery/parts.h"

namespace reckon::sim::gallery {
namespace {

const Value& SizeOf(const Value& claim) {
  return claim["spec"]["resources"]["requests"]["storage"];
}

ApiStatus EnlargeClaims(const Client& client, const Value& parent) {
  const Value size = SizeOf(NewClaim(parent, 0));
  RECKON_ASSIGN_OR_RETURN(std::vector<Value> claims,
                          ListChildren(client, kPersistentVolumeClaim, parent));
  for (Value& claim : claims) {
    RECKON_RETURN_IF_ERROR(Save(
        client, claim,
        claim.WithPath({"spec", "resources", "requests", "storage"}, size)));
  }
  return {};
}

Value Phase(absl::string_view phase) { return Value().With("phase", phase); }

// The bucket that is tagged with the parent's UID, made if there is none.
ApiStatusOr<std::string> EnsureBucket(const Outside& outside,
                                      const Value& parent) {
  const Value tag = Value().With("parent", UidOf(parent));
  RECKON_ASSIGN_OR_RETURN(const auto buckets, outside.Find("bucket", tag));
  if (!buckets.empty()) return buckets[0].id;
  return outside.Create("bucket", tag);
}

// The application of FailedReadAsEmpty. It lists each claim as active until its
// data has moved, which takes ten seconds.
Result RunApplication(const Client& client, const NamespacedName& name) {
  const Outside outside(client);
  ApiStatusOr<Value> claim = client.Live().Get(kPersistentVolumeClaim, name);
  if (!claim.ok()) return IgnoreNotFound(claim.status());
  const Value tag = Value().With("claim", name.name);
  RECKON_ASSIGN_OR_RETURN(const auto active, outside.Find("member", tag));
  if (!AnnotationsOf(*claim).Has("drain")) {
    return active.empty() ? outside.Create("member", tag).status()
                          : ApiStatus();
  }
  if (active.empty()) return {};
  client.Sleep(absl::Seconds(10));
  RECKON_RETURN_IF_ERROR(IgnoreNotFound(client.Patch(
      *claim,
      Patch::MergeFrom(*claim, WithAnnotation(*claim, "drain", "done")))));
  return outside.Delete(active[0].id);
}

Result DrainAndDelete(const Client& client, Value claim, bool fixed) {
  if (!AnnotationsOf(claim).Has("drain")) {
    RECKON_RETURN_IF_ERROR(
        Save(client, claim, WithAnnotation(claim, "drain", "asked")));
  }
  const auto active =
      Outside(client).Find("member", Value().With("claim", NameOf(claim)));
  if (fixed && !active.ok()) return active.status();
  if (active.ok() && !active->empty())
    return Result::RequeueAfter(absl::Seconds(5));
  return Remove(client, claim);
}

ApiStatusOr<int> FirstFreeRange(const Client& client) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<Value> nodes,
                          client.Live().List(kNode));
  int free = 0;
  for (const Value& node : nodes) {
    int range = 0;
    if (absl::SimpleAtoi(AnnotationsOf(node)["range"].as_string(), &range)) {
      free = std::max(free, range + 1);
    }
  }
  return free;
}

}  // namespace

// The workload's template stands in for the claims, which it does not change.
Controllers StandInProgress(bool fixed) {
  return ForParents(
      {kStatefulSet, kPersistentVolumeClaim},
      WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        const Value wanted = NewWorkload(parent);
        RECKON_ASSIGN_OR_RETURN(const Value workload,
                                FetchOrCreate(client.Live(), wanted));
        const auto size = [](const Value& each) {
          return SizeOf(each["spec"]["volumeClaimTemplates"].item(0));
        };
        if (size(workload) == size(wanted)) {
          return fixed ? EnlargeClaims(client, parent) : ApiStatus();
        }
        RECKON_RETURN_IF_ERROR(Remove(client, workload));
        RECKON_RETURN_IF_ERROR(EnlargeClaims(client, parent));
        // A cache that never held the workload will not tell of its deletion.
        return Result::RequeueAfter(absl::Seconds(1));
      }));
}

// The workload shrinks before the phase that expects a missing member is saved.
Controllers ActionBeforePhase(bool fixed) {
  return ForParents(
      {kStatefulSet, kPod},
      WithLiveParent([fixed](const Client& cached, Value parent) -> Result {
        const Client client = cached.Live();
        const Value phase = parent["status"]["phase"];
        if (phase != "Draining" && phase != "Cleaning") {
          RECKON_ASSIGN_OR_RETURN(const Value workload,
                                  FetchOrCreate(client, NewWorkload(parent)));
          const bool shrinks = ReplicasOf(workload) > ReplicasOf(parent);
          return SaveStatus(client, parent,
                            Phase(shrinks ? "Draining" : "Running"));
        }
        const int64_t last = ReplicasOf(parent);
        const ApiStatus member =
            Fetch(client, NewMember(parent, last)).status();
        if (phase == "Draining") {
          RECKON_RETURN_IF_ERROR(fixed ? IgnoreNotFound(member) : member);
          RECKON_RETURN_IF_ERROR(ScaleWorkload(client, parent));
          return SaveStatus(client, parent, Phase("Cleaning"));
        }
        if (member.ok()) return Result::RequeueAfter(absl::Seconds(5));
        RECKON_RETURN_IF_ERROR(IgnoreNotFound(member));
        RECKON_RETURN_IF_ERROR(
            IgnoreNotFound(client.Delete(NewClaim(parent, last))));
        return SaveStatus(client, parent, Phase("Running"));
      }));
}

// Only the annotation knows of the bucket. The fix asks the service first.
Controllers UnrecordedId(bool fixed) {
  return ForParents(
      {},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        if (AnnotationsOf(parent).Has("bucket")) return {};
        const Outside outside(client);
        RECKON_ASSIGN_OR_RETURN(
            const std::string id,
            fixed ? EnsureBucket(outside, parent)
                  : outside.Create("bucket",
                                   Value().With("parent", UidOf(parent))));
        return Save(client, parent, WithAnnotation(parent, "bucket", id));
      }));
}

// After a timeout it waits for a watch event, which may never come.
Controllers TimeoutAsSuccess(bool fixed) {
  return ForParents(
      {kPod},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        for (int64_t ordinal = 0; ordinal < ReplicasOf(parent); ++ordinal) {
          const ApiStatus status =
              FetchOrCreate(client, NewMember(parent, ordinal)).status();
          if (!fixed && status.reason() == "Timeout") return {};
          if (!status.ok()) return status;
        }
        return {};
      }));
}

// A failed query reads as "no longer active".
Controllers FailedReadAsEmpty(bool fixed) {
  Controllers controllers = ForParents(
      {kPersistentVolumeClaim},
      WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        for (int64_t ordinal = 0; ordinal < ReplicasOf(parent); ++ordinal) {
          RECKON_RETURN_IF_ERROR(
              FetchOrCreate(client, NewClaim(parent, ordinal)).status());
        }
        const ApiStatusOr<Value> surplus =
            Fetch(client, NewClaim(parent, ReplicasOf(parent)));
        if (!surplus.ok()) return IgnoreNotFound(surplus.status());
        return DrainAndDelete(client, *surplus, fixed);
      }));
  return controllers.AddTrusted("application", [](Manager& manager) {
    manager.NewController("application")
        .For(kPersistentVolumeClaim)
        .Complete(RunApplication);
  });
}

// The finalizer is saved after the bucket that it guards is made.
Controllers LateFinalizer(bool fixed) {
  return ForParents(
      {}, WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        const Outside outside(client);
        if (IsDeleting(parent)) {
          RECKON_ASSIGN_OR_RETURN(
              const auto buckets,
              outside.Find("bucket", Value().With("parent", UidOf(parent))));
          for (const Outside::Resource& bucket : buckets) {
            RECKON_RETURN_IF_ERROR(outside.Delete(bucket.id));
          }
          return Save(client, parent, WithoutFinalizer(parent, kFinalizer));
        }
        if (fixed) {
          RECKON_RETURN_IF_ERROR(
              Save(client, parent, WithFinalizer(parent, kFinalizer)));
        }
        RECKON_RETURN_IF_ERROR(EnsureBucket(outside, parent).status());
        return Save(client, parent, WithFinalizer(parent, kFinalizer));
      }));
}

// The workers go on handing out ranges from their own pool while the process
// shuts down.
Controllers DeposedLeader(bool fixed) {
  return Controllers([fixed](Manager& manager) {
    if (!fixed) manager.SetShutdownGrace(absl::Seconds(30));
    const auto next = std::make_shared<std::optional<int>>();
    manager.NewController("allocator")
        .For(kNode)
        .Complete([next](const Client& client,
                         const NamespacedName& name) -> Result {
          ApiStatusOr<Value> node = client.Get(kNode, name);
          if (!node.ok()) return IgnoreNotFound(node.status());
          RECKON_RETURN_IF_ERROR(MarkNotes(client, *node));
          if (AnnotationsOf(*node).Has("range")) return {};
          if (!*next) {
            RECKON_ASSIGN_OR_RETURN(*next, FirstFreeRange(client));
          }
          return Save(client, *node,
                      WithAnnotation(*node, "range", absl::StrCat((**next)++)));
        });
  });
}

}  // namespace reckon::sim::gallery
