// Mistakes that show only when a user does what the author did not think of.
// Each scenario only creates a parent, and a variant does the rest.

#include <map>
#include <memory>

#include "examples/gallery/parts.h"

namespace reckon::sim::gallery {
namespace {

// Keeps the parent's settings. Once it is deleted, its finalizer stays until
// `clean_up` succeeds.
Controllers WithCleanup(const ParentReconciler& clean_up) {
  return ForParents(
      {kConfigMap},
      WithLiveParent([clean_up](const Client& client, Value parent) -> Result {
        if (!IsDeleting(parent)) {
          RECKON_RETURN_IF_ERROR(
              Save(client, parent, WithFinalizer(parent, kFinalizer)));
          return WriteSettings(client, parent);
        }
        if (!HasFinalizer(parent, kFinalizer)) return {};
        Result result = clean_up(client, parent);
        if (!result.outcome().error.empty()) return result;
        return Save(client, parent, WithoutFinalizer(parent, kFinalizer));
      }));
}

}  // namespace

// The child has a label, and no owner.
Controllers UnownedChild(bool fixed) {
  return ForParents(
      {kConfigMap},
      WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        if (IsDeleting(parent)) return {};
        const Value owned = NewSettings(parent);
        return Write(
            client,
            fixed ? owned : WithMetadata(owned, "ownerReferences", nullptr));
      }));
}

// A foreground deletion takes the child before the finalizer has read it.
Controllers CleanupNeedsChild(bool fixed) {
  return WithCleanup([fixed](const Client& client, Value parent) -> Result {
    client.Sleep(absl::Seconds(1));  // The application stops.
    const ApiStatus read = Fetch(client.Live(), NewSettings(parent)).status();
    return fixed ? IgnoreNotFound(read) : read;
  });
}

// It deletes the children that it owns, and waits for all that have its label.
Controllers WaitsForOrphans(bool fixed) {
  return WithCleanup([fixed](const Client& client, Value parent) -> Result {
    client.Sleep(absl::Seconds(1));  // The application stops.
    if (fixed && HasFinalizer(parent, "orphan"))
      return Result::Error("its children are being let go");
    RECKON_ASSIGN_OR_RETURN(const std::vector<Value> children,
                            ListChildren(client.Live(), kConfigMap, parent));
    for (const Value& child : children) {
      if (ControllerOf(child)["uid"] == UidOf(parent)) {
        RECKON_RETURN_IF_ERROR(Remove(client, child));
      } else if (!fixed) {
        return Result::Error("a child is left");
      }
    }
    return {};
  });
}

// It remembers by name what it has written, so a new parent gets nothing.
Controllers DoneByName(bool fixed) {
  return Controllers([fixed](Manager& manager) {
    auto written = std::make_shared<std::map<std::string, Value>>();
    manager.NewController("parent").For(kParent).Complete(
        WithLiveParent([=](const Client& client, Value parent) -> Result {
          const std::string key =
              fixed ? std::string(UidOf(parent))
                    : absl::StrCat(NamespaceOf(parent), "/", NameOf(parent));
          if (IsDeleting(parent) || (*written)[key] == parent["spec"])
            return {};
          written->erase(key);
          RECKON_RETURN_IF_ERROR(WriteSettings(client, parent));
          (*written)[key] = parent["spec"];
          return {};
        }));
  });
}

// Nothing can be created in a namespace that is being deleted.
Controllers CreateInCleanup(bool fixed) {
  return WithCleanup([fixed](const Client& client, Value parent) -> Result {
    Value event =
        Labelled({"v1", "Event"}, parent,
                 absl::StrCat(NameOf(parent), ".deleted"))
            .With("reason", "Deleted")
            .WithPath({"involvedObject", "namespace"}, NamespaceOf(parent));
    const ApiStatus created = IgnoreAlreadyExists(client.Create(event));
    return fixed ? ApiStatus() : created;
  });
}

// The user's Secret may go first.
Controllers CleanupNeedsSecret(bool fixed) {
  return WithCleanup([fixed](const Client& client, Value parent) -> Result {
    const ApiStatus read =
        client.Live()
            .Get(kSecret, {std::string(NamespaceOf(parent)),
                           parent["spec"]["secretName"].copy_string()})
            .status();
    return fixed ? IgnoreNotFound(read) : read;
  });
}

// It does not watch its child.
Controllers UnwatchedChild(bool fixed) {
  return ForParents(
      fixed ? std::vector<Type>{kConfigMap} : std::vector<Type>{},
      WithLiveParent([](const Client& client, Value parent) -> Result {
        return IsDeleting(parent) ? ApiStatus() : WriteSettings(client, parent);
      }));
}

// The status says what was last written, unless the spec changed in between.
Controllers AppliedInStatus(bool fixed) {
  return ForParents(
      {}, WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        if (IsDeleting(parent)) return {};
        const Value status = Value().With("applied", parent["spec"]);
        if (!fixed && parent["status"] == status) return {};
        RECKON_RETURN_IF_ERROR(WriteSettings(client, parent));
        return SaveStatus(client, parent, status);
      }));
}

// It prunes by a label that every parent's children have.
Controllers SharedSelector(bool fixed) {
  return ForParents(
      {kConfigMap},
      WithLiveParent([fixed](const Client& client, Value parent) -> Result {
        if (IsDeleting(parent)) return {};
        const Value wanted = WithLabel(NewSettings(parent), "app", "gallery");
        RECKON_RETURN_IF_ERROR(Write(client, wanted));
        RECKON_ASSIGN_OR_RETURN(
            const std::vector<Value> children,
            client.Live().List(
                kConfigMap,
                {.ns = std::string(NamespaceOf(parent)),
                 .labels = fixed ? absl::StrCat("parent=", NameOf(parent))
                                 : "app=gallery"}));
        for (const Value& child : children) {
          if (NameOf(child) != NameOf(wanted))
            RECKON_RETURN_IF_ERROR(Remove(client, child));
        }
        return {};
      }));
}

}  // namespace reckon::sim::gallery
