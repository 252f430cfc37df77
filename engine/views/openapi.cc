#include "engine/views/openapi.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/views/openapi_definitions.h"
#include "engine/views/served_groups.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

constexpr char kJson[] = "application/json";

struct Action {
  absl::string_view verb;
  absl::string_view method;
  absl::string_view name;  // Its x-kubernetes-action.
  bool on_collection;
  // Query parameters, each with its type after a colon unless it is a string.
  absl::string_view parameters;
};

constexpr Action kActions[] = {
    {"list", "get", "list", true,
     "allowWatchBookmarks:boolean continue fieldSelector labelSelector "
     "limit:integer resourceVersion resourceVersionMatch "
     "sendInitialEvents:boolean timeoutSeconds:integer watch:boolean"},
    {"create", "post", "post", true, "dryRun fieldManager fieldValidation"},
    {"deletecollection", "delete", "deletecollection", true,
     "dryRun fieldSelector gracePeriodSeconds:integer labelSelector "
     "orphanDependents:boolean propagationPolicy"},
    {"get", "get", "get", false, ""},
    {"update", "put", "put", false, "dryRun fieldManager fieldValidation"},
    {"patch", "patch", "patch", false,
     "dryRun fieldManager fieldValidation force:boolean"},
    {"delete", "delete", "delete", false,
     "dryRun gracePeriodSeconds:integer orphanDependents:boolean "
     "propagationPolicy"},
};

bool Includes(const std::vector<std::string>& verbs, const Action& action) {
  return std::find(verbs.begin(), verbs.end(), action.verb) != verbs.end();
}

// kubectl chooses how to patch by these.
Value RequestTypes(const Kind& kind, const Action& action) {
  if (action.verb != "patch") return Value::Array({"*/*"});
  const Value types = Value::Array({"application/apply-patch+yaml",
                                    "application/json-patch+json",
                                    "application/merge-patch+json"});
  if (kind.is_custom()) return types;
  return types.WithAppended("application/strategic-merge-patch+json");
}

// Collects the paths of kinds, and the schemas that they refer to.
class Document {
 public:
  Document(OpenApiDialect dialect, Release release)
      : v3_(dialect == OpenApiDialect::kV3),
        release_(release),
        definitions_(dialect, release) {}

  void Add(const ServedVersion& version) {
    for (const Kind* kind : version.kinds) AddKind(version.Path(), *kind);
  }
  Value Finish() &&;

 private:
  // What the operations on a path read and write.
  struct Endpoint {
    Value group_version_kind;
    Value schema;
  };

  void AddKind(absl::string_view root, const Kind& kind);
  void AddPath(absl::string_view path, Value operations);
  Value Operation(const Kind& kind, const Endpoint& endpoint,
                  const Action& action);
  Value WithBody(const Value& operation, const Value& types,
                 const Value& schema) const;
  Value Parameter(absl::string_view name, absl::string_view place,
                  absl::string_view type) const;

  bool v3_;
  Release release_;
  OpenApiDefinitions definitions_;
  std::vector<Member> paths_;
};

void Document::AddKind(absl::string_view root, const Kind& kind) {
  const Endpoint own = {GroupVersionKind(kind.api_version, kind.kind),
                        definitions_.ReferToKind(kind)};
  Value on_collection;
  Value on_object;
  for (const Action& action : kActions) {
    if (!Includes(kind.verbs, action)) continue;
    Value& operations = action.on_collection ? on_collection : on_object;
    operations = operations.With(action.method, Operation(kind, own, action));
  }
  const std::string collection = absl::StrCat(
      root, kind.namespaced ? "/namespaces/{namespace}/" : "/", kind.plural);
  AddPath(collection, on_collection);
  AddPath(collection + "/{name}", on_object);
  if (kind.namespaced && on_collection.Has("get")) {
    AddPath(absl::StrCat(root, "/", kind.plural),
            Value::Object({{"get", on_collection["get"]}}));
  }
  for (const Subresource& sub : kind.subresources) {
    const bool is_own =
        sub.api_version == kind.api_version && sub.kind == kind.kind;
    const Endpoint endpoint = {
        GroupVersionKind(sub.api_version, sub.kind),
        is_own ? own.schema
               : definitions_.ReferToBuiltinKind(sub.api_version, sub.kind)};
    Value operations;
    for (const Action& action : kActions) {
      if (endpoint.schema.is_null() || !Includes(sub.verbs, action)) continue;
      operations =
          operations.With(action.method, Operation(kind, endpoint, action));
    }
    AddPath(absl::StrCat(collection, "/{name}/", sub.name), operations);
  }
}

void Document::AddPath(absl::string_view path, Value operations) {
  if (operations.empty()) return;
  for (const char* name : {"name", "namespace"}) {
    if (!absl::StrContains(path, absl::StrCat("{", name, "}"))) continue;
    operations = operations.With(
        "parameters",
        operations["parameters"].WithAppended(
            Parameter(name, "path", "string").With("required", true)));
  }
  paths_.push_back({path, std::move(operations)});
}

Value Document::Operation(const Kind& kind, const Endpoint& endpoint,
                          const Action& action) {
  std::vector<Value> parameters;
  for (const absl::string_view parameter :
       absl::StrSplit(action.parameters, ' ', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(parameter, ':');
    parameters.push_back(Parameter(
        parts.first, "query", parts.second.empty() ? "string" : parts.second));
  }
  Value body = endpoint.schema;
  Value answer = endpoint.schema;
  if (action.verb == "list") answer = definitions_.ReferToList(kind);
  if (action.verb == "patch") body = Value::Object();
  if (action.method == "delete") {
    body = definitions_.ReferToMeta("DeleteOptions");
    answer = definitions_.ReferToMeta("Status");
  }
  const Value success = Value::Object({{"description", "OK"}});
  const Value operation = Value::Object(
      {{"parameters", Value::Array(std::move(parameters))},
       {"responses",
        Value::Object(
            {{action.verb == "create" ? "201" : "200",
              v3_ ? success.WithPath({"content", kJson, "schema"}, answer)
                  : success.With("schema", answer)}})},
       {"x-kubernetes-action", action.name},
       {"x-kubernetes-group-version-kind", endpoint.group_version_kind}});
  if (action.method == "get") return operation;
  return WithBody(operation, RequestTypes(kind, action), body);
}

Value Document::WithBody(const Value& operation, const Value& types,
                         const Value& schema) const {
  const Value body = Value::Object({{"schema", schema}});
  if (!v3_) {
    return operation.With("consumes", types)
        .With("parameters", operation["parameters"].WithAppended(
                                body.With("name", "body").With("in", "body")));
  }
  Value content;
  for (const Value& type : types.items()) {
    content = content.With(type.as_string(), body);
  }
  return operation.WithPath({"requestBody", "content"}, content);
}

Value Document::Parameter(absl::string_view name, absl::string_view place,
                          absl::string_view type) const {
  const Value parameter = Value::Object({{"name", name}, {"in", place}});
  return v3_ ? parameter.WithPath({"schema", "type"}, type)
             : parameter.With("type", type);
}

Value Document::Finish() && {
  const Value document =
      Value()
          .With("info", Value::Object({{"title", "Kubernetes"},
                                       {"version", release_.version()}}))
          .With("paths", Value::Object(std::move(paths_)));
  if (!v3_) {
    return document.With("swagger", "2.0")
        .With("definitions", definitions_.ToValue());
  }
  return document.With("openapi", "3.0.0")
      .WithPath({"components", "schemas"}, definitions_.ToValue());
}

// Changes with the definitions behind a document, without building it.
uint64_t HashOf(const ServedVersion& version) {
  uint64_t hash = 0;
  for (const Kind* kind : version.kinds) {
    hash = StableHash(hash, absl::StrCat(kind->plural, kind->verbs.size(),
                                         kind->release.git_version()));
    if (kind->is_custom())
      hash = StableHash(hash, ToJson(DefinedVersion(*kind)));
  }
  return hash;
}

}  // namespace

std::optional<Value> OpenApi(const Catalog& catalog, absl::string_view path) {
  const bool v3 = absl::ConsumePrefix(&path, "/openapi/v3");
  if (!v3 && path != "/openapi/v2") return std::nullopt;
  const bool wants_index = path.empty() || path == "/";
  Document document(v3 ? OpenApiDialect::kV3 : OpenApiDialect::kV2,
                    catalog.release());
  std::vector<Member> index;
  for (const ServedGroup& group : ServedGroups(catalog)) {
    for (const ServedVersion& version : group.versions) {
      const std::string root = version.Path();
      if (!v3 || path == root) document.Add(version);
      if (path == root) return std::move(document).Finish();
      if (!wants_index) continue;
      const std::string url = absl::StrCat(
          "/openapi/v3", root, "?hash=", absl::Hex(HashOf(version)));
      index.push_back(
          {root.substr(1), Value::Object({{"serverRelativeURL", url}})});
    }
  }
  if (!v3) return std::move(document).Finish();
  if (!wants_index) return std::nullopt;
  return Value::Object({{"paths", Value::Object(std::move(index))}});
}

}  // namespace reckon
