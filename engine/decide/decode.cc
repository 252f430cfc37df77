#include "engine/decide/decode.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/go_format.h"
#include "model/base/object_edit.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"

namespace reckon {
namespace {

bool IsPatch(const Request& request, PatchType type) {
  return request.verb == Verb::kPatch && request.patch_type == type;
}

// What strict decoding holds against the request's own text.
std::vector<std::string> SyntaxComplaints(const Request& request) {
  std::vector<std::string> complaints = request.syntax_complaints;
  if (!IsPatch(request, PatchType::kJson)) return complaints;
  for (size_t i = 0; i < request.body.items().size(); ++i) {
    for (const Member& member : request.body.item(i).members()) {
      const absl::string_view key = member.key();
      if (key == "op" || key == "path" || key == "from" || key == "value")
        continue;
      complaints.push_back("unknown field " +
                           Quoted(absl::StrCat("[", i, "].", key)));
    }
  }
  for (std::string& complaint : complaints) complaint.insert(0, "json patch ");
  return complaints;
}

// Warns or refuses, as the request's fieldValidation says.
absl::Status Complain(Transaction& transaction,
                      std::vector<std::string> unknown_fields) {
  Context& context = transaction.context();
  const Request& request = context.request;
  std::vector<std::string> complaints = SyntaxComplaints(request);
  // The real decoder complains in the order of the text, where metadata leads.
  std::stable_partition(unknown_fields.begin(), unknown_fields.end(),
                        [](const std::string& path) {
                          return absl::StartsWith(path, "metadata.");
                        });
  for (const std::string& path : unknown_fields) {
    transaction.NoteDropped(path);
    if (!IsPatch(request, PatchType::kApply)) {
      complaints.push_back(absl::StrCat("unknown field ", Quoted(path)));
    }
  }
  if (request.options.field_validation == "Strict" && !complaints.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "strict decoding error: ", absl::StrJoin(complaints, ", ")));
  }
  if (request.options.field_validation != "Ignore") {
    context.warnings.insert(context.warnings.end(), complaints.begin(),
                            complaints.end());
  }
  return absl::OkStatus();
}

// `applied`, with the defaults that `decoded` has gained but without its
// losses.
Value WithDefaults(const Value& applied, const Value& decoded) {
  if (applied.is_null() || applied.SameAs(decoded)) return decoded;
  if (applied.is_array()) {
    std::vector<Value> items;
    for (const Value& item : applied.items()) {
      items.push_back(WithDefaults(item, decoded.item(items.size())));
    }
    return ArraySharing(applied, std::move(items));
  }
  if (!applied.is_object()) return applied;
  ObjectEdit edit(applied);
  for (const Member& member : decoded.members()) {
    // Decoding makes null metadata {}, which is no default.
    if (member.key() == "metadata" && member.value.empty() &&
        applied.Has("metadata"))
      continue;
    edit.Set(member.name, WithDefaults(applied[member.key()], member.value));
  }
  return std::move(edit).Finish();
}

// A custom object that an apply merged is only defaulted. Its nulls reach
// validation, and its empty labels storage.
absl::StatusOr<Value> DecodeApplied(const Kind& kind, const Value& object,
                                    const Value& canonical) {
  absl::StatusOr<Value> decoded =
      kind.rules->Decode(kind, object, canonical, nullptr);
  if (!decoded.ok())
    decoded = kind.rules->Decode(kind, WithoutNullMembers(object), canonical,
                                 nullptr);
  if (!decoded.ok()) return decoded;
  return WithDefaults(object, *decoded)
      .WithPathOrWithout({"metadata"}, object["metadata"]);
}

// Decodes an object that claims to be of this kind. The error is the decoder's.
absl::StatusOr<Value> Decode(Transaction& transaction, const Kind& kind,
                             const Value& object, const Value& canonical) {
  const bool applied =
      IsPatch(transaction.context().request, PatchType::kApply);
  std::vector<std::string> unknown_fields;
  RECKON_ASSIGN_OR_RETURN(
      Value decoded,
      applied && kind.is_custom()
          ? DecodeApplied(kind, object, canonical)
          : kind.rules->Decode(kind, object, canonical, &unknown_fields));
  RECKON_RETURN_IF_ERROR(Complain(transaction, std::move(unknown_fields)));
  if (kind.is_custom()) return decoded;
  // A Go struct tells [] from nothing, and [] asks to clear the entries.
  const Value& entries = object["metadata"]["managedFields"];
  return entries.is_array() && entries.empty()
             ? WithMetadata(decoded, "managedFields", entries)
             : decoded;
}

// Without an apiVersion, the real server decodes a patched object as its
// internal type, which knows none of its fields.
absl::StatusOr<Value> DecodeVersionless(Transaction& transaction,
                                        const Kind& kind, const Value& object) {
  std::vector<std::string> unknown_fields;
  for (const Member& member : object.members()) {
    if (member.key() != "kind" && member.key() != "apiVersion")
      unknown_fields.emplace_back(member.key());
  }
  RECKON_RETURN_IF_ERROR(Complain(transaction, std::move(unknown_fields)));
  return kind.blank;
}

// A built-in object may leave out what the path says.
Value WithImpliedType(Value object, const Kind& kind) {
  for (absl::string_view field : {"apiVersion", "kind"}) {
    if (object[field].is_null() ||
        (object[field].is_string() && object[field].empty())) {
      object = object.With(field, kind.blank[field]);
    }
  }
  return object;
}

// Why an object is not of this built-in kind; empty if it is.
std::string TypeMismatch(const Value& object, const Kind& kind) {
  const absl::string_view api_version = object["apiVersion"].as_string();
  const absl::string_view name = object["kind"].as_string();
  if (api_version == kind.api_version && name == kind.kind) return "";
  if (FindBuiltinSchema(api_version, name) == nullptr) {
    return absl::StrCat("no kind ", Quoted(name), " is registered for version ",
                        Quoted(api_version),
                        " in scheme \"pkg/api/legacyscheme/scheme.go:30\"");
  }
  const absl::string_view package =
      absl::string_view(kind.group).substr(0, kind.group.find('.'));
  return absl::StrCat("converting (", GroupVersion::Parse(api_version).version,
                      ".", name, ") to (", package.empty() ? "core" : package,
                      ".", kind.kind, "): unknown conversion");
}

ApiStatus WrongApiVersion(const Value& object, const Kind& kind) {
  return ApiStatus::BadRequest(absl::StrCat(
      "the API version in the data (", object["apiVersion"].as_string(),
      ") does not match the expected API version (", kind.api_version, ")"));
}

ApiStatus Unrecognized(const Kind& kind, absl::string_view why,
                       const Value& body) {
  constexpr size_t kExcerptBytes = 30;
  const std::string text = ToJson(body);
  return ApiStatus::BadRequest(
      absl::StrCat("the object provided is unrecognized (must be of type ",
                   kind.kind, "): ", why, " (", text.substr(0, kExcerptBytes),
                   text.size() > kExcerptBytes ? " ...)" : ")"));
}

std::string MissingKind(const Value& object) {
  return absl::StrCat("Object 'Kind' is missing in '", ToJson(object), "'");
}

// What is wrong with a patched object's apiVersion or kind; empty if nothing
// is.
std::string PatchedTypeComplaint(const Value& object, const Kind& kind) {
  for (const absl::string_view field : {"apiVersion", "kind"}) {
    if (object[field].is_string() || object[field].is_null()) continue;
    return absl::StrCat(
        "couldn't get version/kind; json parse error: json: cannot unmarshal ",
        GoJsonTypeName(object[field]), " into Go struct field .", field,
        " of type string");
  }
  if (object["kind"].empty()) return MissingKind(object);
  return kind.is_custom() ? "" : TypeMismatch(object, kind);
}

}  // namespace

ApiStatusOr<Value> DecodeBody(Transaction& transaction, const Kind& kind) {
  Value body = transaction.context().request.body;
  if (!body.is_object() && !body.is_null()) {
    return Unrecognized(kind,
                        absl::StrCat("couldn't get version/kind; json parse "
                                     "error: json: cannot unmarshal ",
                                     body.type_name(), " into an object"),
                        body);
  }
  if (!kind.is_custom()) {
    body = WithImpliedType(body, kind);
    // Old clients still evict in this version, which has the same fields.
    if (kind.kind == "Eviction" && body["apiVersion"] == "policy/v1beta1")
      body = body.With("apiVersion", kind.api_version);
  } else if (body["kind"].as_string().empty()) {
    return Unrecognized(kind, MissingKind(body), body);
  } else if (body["apiVersion"] != kind.api_version) {
    return WrongApiVersion(body, kind);
  }

  std::string complaint = kind.is_custom() ? "" : TypeMismatch(body, kind);
  if (complaint.empty()) {
    const absl::StatusOr<Value> decoded =
        Decode(transaction, kind, body, nullptr);
    if (decoded.ok()) return *decoded;
    complaint = std::string(decoded.status().message());
  } else if (body["kind"] == kind.kind &&
             FindBuiltinSchema(body["apiVersion"].as_string(), kind.kind) !=
                 nullptr) {
    return WrongApiVersion(body, kind);
  }
  return ApiStatus::BadRequest(absl::StrCat(
      body["kind"].as_string(), " in version ",
      Quoted(GroupVersion::Parse(body["apiVersion"].as_string()).version),
      " cannot be handled as a ", kind.kind, ": ", complaint));
}

ApiStatusOr<Value> DecodePatched(Transaction& transaction, const Kind& kind,
                                 const Value& patched, const Value& live) {
  const Request& request = transaction.context().request;
  const Value object = kind.is_custom() || !patched.is_object()
                           ? patched
                           : WithImpliedType(patched, kind);
  std::string complaint = PatchedTypeComplaint(object, kind);
  if (complaint.empty()) {
    const bool versionless = !kind.is_custom() &&
                             patched["apiVersion"].empty() &&
                             request.patch_type != PatchType::kStrategic;
    const absl::StatusOr<Value> decoded =
        versionless ? DecodeVersionless(transaction, kind, object)
                    : Decode(transaction, kind, object, live);
    if (decoded.ok()) return *decoded;
    complaint = std::string(decoded.status().message());
  }
  if (request.patch_type != PatchType::kApply) {
    const std::string shown = request.patch_type == PatchType::kStrategic
                                  ? GoText(request.body)
                                  : ToJson(patched);
    return ApiStatus::Invalid({},
                              {FieldError::Invalid("patch", shown, complaint)});
  }
  if (request.options.field_validation == "Strict" &&
      !request.syntax_complaints.empty()) {
    return ApiStatus::BadRequest(absl::StrCat(
        "error strict decoding ",
        transaction.context().settings.release.Since(35) ? "patch" : "YAML",
        ": error converting YAML to "
        "JSON: yaml: unmarshal errors:\n  ",
        absl::StrJoin(request.syntax_complaints, "\n  ")));
  }
  return ApiStatus::Unclassified(absl::StrCat(
      "failed to convert new object to proper version: ", complaint));
}

ApiStatusOr<Value> WithRequestNamespace(const Value& object, const Kind& kind,
                                        const Request& request) {
  if (!kind.namespaced) return WithMetadata(object, "namespace", nullptr);
  if (NamespaceOf(object) == request.ns) return object;
  if (NamespaceOf(object).empty())
    return WithMetadata(object, "namespace", request.ns);
  return ApiStatus::BadRequest(
      "the namespace of the provided object does not match the namespace sent "
      "on the request");
}

ApiStatus CheckRequestName(const Value& object, const Request& request) {
  if (NameOf(object) == request.name) return {};
  return ApiStatus::BadRequest(
      NameOf(object).empty()
          ? absl::StrCat(
                "the name of the object (", request.name,
                " based on URL) was undeterminable: name must be provided")
          : absl::StrCat("the name of the object (", NameOf(object),
                         ") does not match the name on the URL (", request.name,
                         ")"));
}

Value WithDistinctOwners(const Value& object, Context& context,
                         bool after_admission) {
  if (OwnerReferencesOf(object).size() < 2) return object;
  std::multimap<absl::string_view, const Value*> seen;
  std::vector<Value> distinct;
  std::vector<absl::string_view> repeated;
  for (const Value& reference : OwnerReferencesOf(object).items()) {
    const absl::string_view uid = reference["uid"].as_string();
    const auto [first, last] = seen.equal_range(uid);
    if (std::any_of(first, last, [&](const auto& entry) {
          return *entry.second == reference;
        })) {
      repeated.push_back(uid);
    } else {
      seen.emplace(uid, &reference);
      distinct.push_back(reference);
    }
  }
  if (repeated.empty()) return object;
  context.warnings.push_back(absl::StrCat(
      ".metadata.ownerReferences contains duplicate entries",
      after_admission ? " after mutating admission happens" : "",
      "; API server dedups "
      "owner references in 1.20+, and may reject such requests as early as "
      "1.24; please fix your requests; duplicate UID(s) observed: ",
      absl::StrJoin(repeated, ", ")));
  return WithMetadata(object, "ownerReferences",
                      Value::Array(std::move(distinct)));
}

const Kind& BodyKind(const Kind& parent, absl::string_view subresource) {
  static const auto* const kinds = [] {
    auto* result = new std::map<absl::string_view, Kind>;
    const auto add = [&](absl::string_view name, const char* group,
                         const char* kind) {
      const Schema* schema =
          FindBuiltinSchema(GroupVersion{group, "v1"}.ToString(), kind);
      RECKON_CHECK(schema != nullptr);
      result->try_emplace(
          name,
          Resource{
              .group = group, .version = "v1", .kind = kind, .schema = schema},
          std::make_shared<KindRules>());
    };
    add("binding", "", "Binding");
    add("eviction", "policy", "Eviction");
    add("scale", "autoscaling", "Scale");
    add("token", "authentication.k8s.io", "TokenRequest");
    return result;
  }();
  const auto found = kinds->find(subresource);
  return found != kinds->end() ? found->second : parent;
}

}  // namespace reckon
