// One resource in one version, with the rules that are its own.

#ifndef RECKON_ENGINE_KIND_H_
#define RECKON_ENGINE_KIND_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/context.h"
#include "model/api_status.h"
#include "model/meta/field_error.h"
#include "model/meta/metadata_validation.h"
#include "model/meta/resource.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

struct Kind;

// One create or update on its way to storage, in the request's version.
struct Mutation {
  bool is_create() const { return old.is_null(); }

  const Kind& kind;
  // Empty, "status", "finalize", "approval" and so on. Empty for a scale.
  absl::string_view subresource;
  Value object;
  Value old;  // Null for a create.
  Context& context;
};

// Where a kind keeps what its /scale shows, as dotted paths.
struct ScalePaths {
  std::string spec_replicas = "spec.replicas";
  std::string status_replicas = "status.replicas";
  // Of a string, a LabelSelector or a map of labels; empty if there is none.
  std::string selector = "spec.selector";
};

// The base class is a built-in kind with no rule of its own. The write path
// calls Decode, Prepare and Validate in that order, and itself sees to
// metadata, field ownership, admission, conflicts and no-ops.
class KindRules {
 public:
  struct Traits {
    NameCheck name_check = CheckDnsSubdomain;
    bool create_on_update = false;
    // Whether an update may leave out the resourceVersion.
    bool unconditional_update = true;
    // Whether a completed delete answers with the object and not a Status.
    bool delete_returns_object = false;
    bool orphans_by_default = false;
    // Sent when a delete leaves the choice to that default.
    std::string orphaning_warning;
    // Whether dependents can hold up its deletion: not so for Events.
    bool collectable = true;
    // ManagedWrite::ignored_fields of the object itself and of its
    // subresources. With a status subresource, "status" is ignored unasked.
    std::vector<std::string> ignored_fields;
    std::vector<std::string> ignored_subresource_fields = {"spec"};
    ScalePaths scale;
  };

  KindRules() = default;
  explicit KindRules(Traits traits) : traits_(std::move(traits)) {}
  virtual ~KindRules() = default;

  const Traits& traits() const { return traits_; }

  // Gives a sent object its canonical form, with defaults, and adds the paths
  // of the fields that it drops to `unknown_fields`. `canonical` is an earlier
  // result or null; what is shared with it needs no second look. An error is
  // the decoder's complaint. The base makes a round trip and calls Default.
  virtual absl::StatusOr<Value> Decode(
      const Kind& kind, const Value& object, const Value& canonical,
      std::vector<std::string>* unknown_fields) const;

  // Drops what this endpoint may not set, sets what the server owns and moves
  // the generation, which arrives as the old one's. May allocate, and refuse.
  // The base only calls SeparateStatus.
  virtual ApiStatus Prepare(Mutation& mutation) const;

  // The kind's own checks on the prepared object. Warnings go to the context.
  virtual void Validate(const Mutation& mutation, FieldErrors& errors) const {}

  // Between the form in the log, whose apiVersion may be another, and this
  // version's. An object that needs no change is returned as it is.
  virtual ApiStatusOr<Value> FromStored(const Kind& kind, const Value& stored,
                                        Context& context) const;
  virtual ApiStatusOr<Value> ToStored(const Kind& kind, const Value& object,
                                      Context& context) const;

  // The seconds that a delete gives the object, for a kind that has grace
  // periods. `asked` is the request's.
  virtual std::optional<int64_t> GracePeriod(
      const Value& object, std::optional<int64_t> asked) const {
    return std::nullopt;
  }
  // What the first delete does to an object besides marking it, such as moving
  // a Namespace to Terminating.
  virtual Value BeginDeletion(const Value& object, absl::Time now) const {
    return object;
  }

  // What a field selector compares, from the served object; nothing if the
  // field cannot be selected. Asked with a null object to check a selector.
  // metadata.name and metadata.namespace never come here.
  virtual std::optional<std::string> SelectableField(
      const Value& object, absl::string_view field) const {
    return std::nullopt;
  }

 protected:
  // Must keep the result canonical, and share all that it does not change.
  virtual Value Default(const Value& object, const Value& canonical) const {
    return object;
  }

 private:
  Traits traits_;
};

// For a kind with a status subresource: a create gets a blank status and an
// update the old one, while a write to /status keeps the old spec.
void SeparateStatus(Mutation& mutation);

struct Kind : Resource {
  Kind(Resource resource, std::shared_ptr<const KindRules> rules);

  bool is_custom() const { return !definition.is_null(); }
  // Whether its objects are questions about access, which are never stored.
  bool is_review() const {
    return group == "authentication.k8s.io" || group == "authorization.k8s.io";
  }
  bool Allows(Verb verb) const;
  // Null if there is none of that name.
  const Subresource* FindSubresource(absl::string_view name) const;
  ObjectKey KeyOf(absl::string_view ns, absl::string_view name) const;
  // For refusals: by resource, and for Invalid by kind.
  Subject AsResource(absl::string_view name) const {
    return {group, plural, name};
  }
  Subject AsKind(absl::string_view name) const { return {group, kind, name}; }

  // A stored object as a client of this version sees it.
  ApiStatusOr<Value> Serve(const Value& stored, Context& context) const {
    return rules->FromStored(*this, stored, context);
  }

  std::string api_version;
  // ObjectKey::resource: "plural.group", but for events.k8s.io, which shares
  // the core group's "events".
  std::string storage;
  std::shared_ptr<const KindRules> rules;
  // An object of this kind with nothing set.
  Value blank;
  // Sent with every answer, if the version is deprecated.
  std::string deprecation_warning;
  // Its CustomResourceDefinition, or null.
  Value definition;
  // Of a built-in kind: the release whose fields and rules it has.
  Release release;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_KIND_H_
