// Mistakes that need no fault.

#include "examples/gallery/parts.h"

namespace reckon::sim::gallery {
namespace {

ApiStatus WriteConfig(const Client& client, const Value& parent,
                      absl::string_view suffix) {
  Value config = NewConfig(parent, suffix)
                     .WithPath({"data", "value"}, parent["spec"]["value"]);
  return client.Apply(config);
}

bool IsReady(const Value& member) { return ConditionHolds(member, "Ready"); }

const Value& ImageOf(const Value& member) {
  return member["spec"]["containers"].item(0)["image"];
}

}  // namespace

// The spec that is marked as handled is not the one that the first step saw.
Controllers UnhandledEdit(bool fixed) {
  return ForParents(
      {}, WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        const Value value = parent["spec"]["value"];
        const Value status = parent["status"];
        if (status["lastHandled"] == value) return {};
        const Value mark = fixed ? value : "done";
        if (status["firstStep"] != mark) {
          RECKON_RETURN_IF_ERROR(WriteConfig(client, parent, "first"));
          return SaveStatus(client, parent, status.With("firstStep", mark));
        }
        RECKON_RETURN_IF_ERROR(WriteConfig(client, parent, "second"));
        return SaveStatus(client, parent, Value().With("lastHandled", value));
      }));
}

// It puts back what the garbage collector takes from a terminating parent.
Controllers RebuiltChildren(bool fixed) {
  return ForParents(
      {kConfigMap},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        if (fixed && IsDeleting(parent)) return {};
        for (const char* suffix : {"settings", "scripts"}) {
          RECKON_RETURN_IF_ERROR(
              FetchOrCreate(client, NewConfig(parent, suffix)).status());
        }
        return {};
      }));
}

// The child's owner is in another namespace. The fix cleans up by finalizer.
Controllers ForeignOwner(bool fixed) {
  return ForParents(
      {}, WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        const Value owned =
            WithMetadata(NewConfig(parent, "route"), "namespace", "ingress");
        if (!fixed) return FetchOrCreate(client.Live(), owned).status();
        const Value child = WithMetadata(owned, "ownerReferences", nullptr);
        if (IsDeleting(parent)) {
          RECKON_RETURN_IF_ERROR(IgnoreNotFound(client.Delete(child)));
          return Save(client, parent, WithoutFinalizer(parent, kFinalizer));
        }
        RECKON_RETURN_IF_ERROR(
            Save(client, parent, WithFinalizer(parent, kFinalizer)));
        return FetchOrCreate(client.Live(), child).status();
      }));
}

// Each pass stamps the condition, and each new second wakes it again.
Controllers ClockInStatus(bool fixed) {
  return ForParents(
      {},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        Value wanted =
            WithCondition(fixed ? parent : parent.Without("status"),
                          {"Ready", true, "Reconciled"}, client.Now());
        return client.UpdateStatus(wanted);
      }));
}

// The spec that it builds lacks the server's defaults, so it never matches.
Controllers DefaultsFight(bool fixed) {
  return ForParents(
      {kService},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        const Value spec =
            Json(R"({"ports": [{"port": 80}]})")
                .WithPath({"selector", "parent"}, NameOf(parent));
        Value service =
            WithController(Labelled(kService, parent, NameOf(parent)), parent);
        return CreateOrUpdate(client, service,
                              [&](const Value& current) {
                                const Value& stored = current["spec"];
                                const bool current_enough =
                                    stored["selector"] == spec["selector"] &&
                                    stored["ports"].item(0)["port"] == 80;
                                return fixed && current_enough
                                           ? current
                                           : current.With("spec", spec);
                              })
            .status();
      }));
}

// A child with every wanted label counts as current, whatever else it has.
Controllers AdditionsOnly(bool fixed) {
  return ForParents(
      {kConfigMap},
      WithCachedParent([fixed](const Client& client, Value parent) -> Result {
        const Value wanted =
            parent["spec"]["labels"].With("parent", NameOf(parent));
        RECKON_ASSIGN_OR_RETURN(
            Value child, FetchOrCreate(client, NewConfig(parent, "settings")));
        bool has_all = true;
        for (const Member& label : wanted.members()) {
          has_all &= LabelsOf(child)[label.key()] == label.value;
        }
        if (has_all && !fixed) return {};
        return Save(client, child, WithMetadata(child, "labels", wanted));
      }));
}

// It replaces members only while all are ready, so a broken one stays.
Controllers HealthGate(bool fixed) {
  return ForParents(
      {kPod},
      WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        Value outdated;
        bool all_ready = true;
        for (int64_t ordinal = 0; ordinal < ReplicasOf(parent); ++ordinal) {
          const Value wanted = NewMember(parent, ordinal);
          RECKON_ASSIGN_OR_RETURN(const Value member,
                                  FetchOrCreate(client.Live(), wanted));
          all_ready &= IsReady(member) && !IsDeleting(member);
          if (ImageOf(member) == ImageOf(wanted)) continue;
          if (fixed && !IsReady(member)) return Remove(client, member);
          if (outdated.is_null()) outdated = member;
        }
        if (!all_ready) return Result::RequeueAfter(absl::Seconds(10));
        return outdated.is_null() ? ApiStatus() : Remove(client, outdated);
      }));
}

}  // namespace reckon::sim::gallery
