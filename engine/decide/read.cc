#include "engine/decide/read.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/decide/options.h"
#include "engine/decide/scale.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

std::optional<std::string> FieldOf(const Kind& kind, const Value& object,
                                   absl::string_view field) {
  if (field == "metadata.name") return std::string(NameOf(object));
  if (field == "metadata.namespace") return std::string(NamespaceOf(object));
  return kind.rules->SelectableField(object, field);
}

// Other kinds take the metadata fields alone, and word a refusal differently.
bool HasOwnFields(const Kind& kind) {
  static constexpr absl::string_view kKinds[] = {"CertificateSigningRequest",
                                                 "ClusterTrustBundle",
                                                 "CronJob",
                                                 "Event",
                                                 "Job",
                                                 "Namespace",
                                                 "Node",
                                                 "Pod",
                                                 "PodCertificateRequest",
                                                 "ReplicationController",
                                                 "ResourceSlice",
                                                 "Secret",
                                                 "Service"};
  return kind.is_custom() ||
         std::binary_search(std::begin(kKinds), std::end(kKinds), kind.kind);
}

ApiStatus CheckSelectable(const Kind& kind, absl::string_view field) {
  if (!HasOwnFields(kind)) {
    if (field == "metadata.name" || field == "metadata.namespace") return {};
    return ApiStatus::BadRequest(
        absl::StrCat(Quoted(field),
                     " is not a known field selector: only \"metadata.name\", "
                     "\"metadata.namespace\""));
  }
  if (FieldOf(kind, nullptr, field).has_value() &&
      (kind.namespaced || field != "metadata.namespace"))
    return {};
  return ApiStatus::BadRequest(
      absl::StrCat("field label not supported: ", field));
}

// Where a list starts: a moment, and a place in the collection then.
struct Page {
  uint64_t resource_version = 0;  // 0 for the present.
  std::string start;
  // How many objects there are from `start` on, if an earlier page counted
  // them.
  int64_t remaining = 0;
};

std::string EncodeToken(const Page& page) {
  return absl::WebSafeBase64Escape(
      ToJson(Value::Object({{"remaining", page.remaining},
                            {"rv", page.resource_version},
                            {"start", page.start},
                            {"v", "meta.k8s.io/v1"}})));
}

ApiStatusOr<Page> DecodeToken(absl::string_view token, uint64_t current) {
  std::string text;
  const Value fields = absl::WebSafeBase64Unescape(token, &text)
                           ? ParseJson(text).value_or(nullptr)
                           : nullptr;
  const int64_t version = fields["rv"].as_int();
  if (version <= 0 || static_cast<uint64_t>(version) > current ||
      fields["start"].as_string().empty()) {
    return ApiStatus::BadRequest(
        "invalid continue token: continue key is not valid");
  }
  return Page{static_cast<uint64_t>(version), fields["start"].copy_string(),
              fields["remaining"].as_int()};
}

ApiStatusOr<Page> RequestedPage(const Request& request, uint64_t current) {
  const RequestOptions& options = request.options;
  RECKON_ASSIGN_OR_RETURN(const uint64_t version, RequestedVersion(request));
  if (!options.continue_token.empty()) {
    if (version == 0) return DecodeToken(options.continue_token, current);
    return ApiStatus::BadRequest(
        "specifying resource version is not allowed when using continue");
  }
  RECKON_RETURN_IF_ERROR(CheckVersionReached(version, current));
  const bool exact =
      options.resource_version_match == "Exact" ||
      (options.resource_version_match.empty() && options.limit > 0);
  return Page{exact ? version : 0};
}

ApiStatusOr<Value> ListPage(const Kind& kind, Context& context,
                            const Filter& filter, const State& state,
                            const Page& page) {
  const RequestOptions& options = context.request.options;
  // The real server reads such a list by key, and so has no more to offer.
  const bool names_one = filter.Required("metadata.name") != nullptr &&
                         (!kind.namespaced || !context.request.ns.empty());
  // It answers version 0 from a cache that does not page.
  const bool paged =
      options.limit > 0 && !names_one &&
      (options.resource_version != "0" || !options.continue_token.empty());
  const bool countable =
      absl::StripAsciiWhitespace(options.label_selector).empty() &&
      options.field_selector.empty();
  std::vector<Value> items;
  std::string next;
  int64_t remaining = 0;
  ApiStatus status;
  filter.ForEachCandidate(
      state, context.request.ns, page.start,
      [&](absl::string_view place, const Value& stored) {
        if (paged && static_cast<int64_t>(items.size()) == options.limit) {
          if (remaining++ == 0) next = std::string(place);
          if (page.remaining <= options.limit) return countable;
          remaining = page.remaining - options.limit;
          return false;
        }
        ApiStatusOr<Value> object = kind.Serve(stored, context);
        status = object.status();
        if (object.ok() && filter.Matches(*object))
          items.push_back(*std::move(object));
        return status.ok();
      });
  RECKON_RETURN_IF_ERROR(status);

  Value metadata = Value::Object(
      {{"resourceVersion", absl::StrCat(state.resource_version())}});
  if (kind.is_custom()) metadata = metadata.With("continue", "");
  if (remaining > 0) {
    metadata =
        metadata.With("continue", EncodeToken({state.resource_version(), next,
                                               countable ? remaining : 0}));
    if (countable) metadata = metadata.With("remainingItemCount", remaining);
  }
  return Value::Object({{"apiVersion", kind.api_version},
                        {"items", Value::Array(std::move(items))},
                        {"kind", kind.list_kind},
                        {"metadata", std::move(metadata)}});
}

}  // namespace

ApiStatusOr<Filter> Filter::Parse(const Kind& kind, const Request& request) {
  Filter filter(kind);
  absl::StatusOr<LabelSelector> labels =
      LabelSelector::Parse(request.options.label_selector);
  if (!labels.ok()) return ApiStatus::BadRequest(labels.status().message());
  filter.labels_ = *std::move(labels);
  absl::StatusOr<std::vector<FieldRequirement>> fields =
      ParseFieldSelector(request.options.field_selector);
  if (!fields.ok()) return ApiStatus::BadRequest(fields.status().message());
  filter.fields_ = *std::move(fields);
  for (const FieldRequirement& requirement : filter.fields_) {
    RECKON_RETURN_IF_ERROR(CheckSelectable(kind, requirement.field));
  }
  if (request.name.empty()) return filter;
  const auto names_it = [&](const FieldRequirement& wanted) {
    return wanted.equal && wanted.field == "metadata.name" &&
           wanted.value == request.name;
  };
  if (!filter.fields_.empty() &&
      std::none_of(filter.fields_.begin(), filter.fields_.end(), names_it)) {
    return ApiStatus::BadRequest(
        "fieldSelector metadata.name doesn't match requested name");
  }
  filter.fields_ = {{"metadata.name", true, request.name}};
  return filter;
}

bool Filter::Matches(const Value& served) const {
  for (const FieldRequirement& requirement : fields_) {
    if ((FieldOf(*kind_, served, requirement.field) == requirement.value) !=
        requirement.equal)
      return false;
  }
  return labels_.Matches(LabelsOf(served));
}

const std::string* Filter::Required(absl::string_view field) const {
  for (const FieldRequirement& wanted : fields_) {
    if (wanted.equal && wanted.field == field) return &wanted.value;
  }
  return nullptr;
}

void Filter::ForEachCandidate(
    const State& state, absl::string_view ns, absl::string_view start,
    absl::FunctionRef<bool(absl::string_view, const Value&)> visit) const {
  const State::Collection& objects = state.collection(kind_->storage);
  if (const std::string* wanted = Required("metadata.namespace");
      wanted != nullptr && ns.empty())
    ns = *wanted;
  const std::string* name = Required("metadata.name");
  if (name == nullptr) {
    const std::string prefix = State::PlaceOf(ns, "");
    return objects.ForEachFrom(
        std::max<absl::string_view>(prefix, start),
        [&](absl::string_view place, const Value& stored) {
          return absl::StartsWith(place, prefix) && visit(place, stored);
        });
  }
  const auto visit_in = [&](absl::string_view one_ns) {
    const std::string place = State::PlaceOf(one_ns, *name);
    const Value* stored = objects.Find(place);
    return stored == nullptr || place < start || visit(place, *stored);
  };
  if (!kind_->namespaced || !ns.empty()) {
    visit_in(ns);
    return;
  }
  // "0" follows "/", so a namespace's name and "0" is past all of its objects.
  for (std::string from(start);;) {
    const Value* first = nullptr;
    objects.ForEachFrom(from, [&](absl::string_view, const Value& stored) {
      first = &stored;
      return false;
    });
    if (first == nullptr || !visit_in(NamespaceOf(*first))) return;
    std::string past = absl::StrCat(NamespaceOf(*first), "0");
    if (past <= from) return;  // The CRD had another scope then.
    from = std::move(past);
  }
}

ApiStatusOr<Value> Get(const Kind& kind, Context& context) {
  const Request& request = context.request;
  RECKON_ASSIGN_OR_RETURN(const uint64_t version, RequestedVersion(request));
  RECKON_RETURN_IF_ERROR(
      CheckVersionReached(version, context.state.resource_version()));
  const Value& stored = context.state.Get(kind.KeyOf(request.ns, request.name));
  if (stored.is_null())
    return ApiStatus::NotFound(kind.AsResource(request.name));
  RECKON_ASSIGN_OR_RETURN(Value object, kind.Serve(stored, context));
  return request.subresource == "scale" ? ScaleOf(kind, object) : object;
}

ApiStatusOr<Value> List(const Kind& kind, Context& context, Past past) {
  RECKON_ASSIGN_OR_RETURN(const Filter filter,
                          Filter::Parse(kind, context.request));
  RECKON_RETURN_IF_ERROR(ValidateListOptions(context.request));
  const uint64_t current = context.state.resource_version();
  RECKON_ASSIGN_OR_RETURN(const Page page,
                          RequestedPage(context.request, current));
  if (page.resource_version == 0 || page.resource_version == current) {
    return ListPage(kind, context, filter, context.state, page);
  }
  const absl::StatusOr<State> then = past(page.resource_version);
  if (!then.ok()) return ApiStatus::Internal(then.status().message());
  return ListPage(kind, context, filter, *then, page);
}

}  // namespace reckon
