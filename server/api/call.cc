#include "server/api/call.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/views/partial_metadata.h"
#include "model/json.h"
#include "server/api/body.h"
#include "server/api/query.h"

namespace reckon {
namespace {

using View = Format::View;

bool AnswersWithList(const Request& request) {
  return request.verb == Verb::kList || request.verb == Verb::kDeleteCollection;
}

ApiStatus NotAcceptable(absl::string_view message) {
  return {406, "NotAcceptable", message};
}

// The type that the real server holds such an object in.
std::string GoType(const Kind& kind) {
  if (kind.is_custom()) return "*unstructured.Unstructured";
  const std::string package = kind.group.substr(0, kind.group.find('.'));
  return absl::StrCat("*", package.empty() ? "core" : package, ".", kind.kind);
}

ApiStatus ChooseFormat(const HttpRequest& http, Call& call) {
  const ApiStatusOr<Format> format =
      Negotiate(http, {View::kTable, View::kMetadata, View::kMetadataList});
  if (!format.ok()) return format.status();
  call.format = *format;
  const bool list = AnswersWithList(call.request);
  if (format->view == View::kMetadata && list) {
    return NotAcceptable(
        absl::StrCat("you requested PartialObjectMetadata, but the requested "
                     "object is a list (",
                     GoType(*call.kind), "List)"));
  }
  if (format->view == View::kMetadataList && !list) {
    return NotAcceptable(
        absl::StrCat("you requested PartialObjectMetadataList, but the "
                     "requested object is not a list (",
                     GoType(*call.kind), ")"));
  }
  if (call.request.verb == Verb::kWatch &&
      format->text == Format::Text::kYaml) {
    return NotAcceptable(
        "only the following media types are accepted: "
        "application/json;stream=watch");
  }
  if (format->view != View::kTable) return {};
  const absl::string_view asked = http.Parameter("includeObject").value_or("");
  const std::optional<IncludeObject> include = ParseIncludeObject(asked);
  if (!include) {
    return ApiStatus::BadRequest(absl::StrCat(
        "Unable to convert to Table as requested: includeObject: Invalid "
        "value: ",
        ToJson(asked), ": must be 'Metadata', 'Object', 'None', or empty"));
  }
  call.include_object = *include;
  return {};
}

// Go's typed lists leave out each item's apiVersion and kind.
Value WithBareItems(const Value& list) {
  std::vector<Value> items;
  items.reserve(list["items"].size());
  for (const Value& item : list["items"].items()) {
    items.push_back(item.Without("apiVersion").Without("kind"));
  }
  return list.With("items", Value::Array(std::move(items)));
}

// A view, and those inside it, in the older version, which has the same fields.
Value AsBeta(Value view) {
  if (view["apiVersion"] != "meta.k8s.io/v1") return view;
  for (absl::string_view field : {"items", "rows"}) {
    std::vector<Value> items;
    for (const Value& item : view[field].items()) {
      items.push_back(item["object"].is_object()
                          ? item.With("object", AsBeta(item["object"]))
                          : AsBeta(item));
    }
    if (!items.empty()) view = view.With(field, Value::Array(std::move(items)));
  }
  return view.With("apiVersion", "meta.k8s.io/v1beta1");
}

Value InView(const Call& call, const Value& body, absl::Time now) {
  // A custom kind may be called Status too.
  if (body["kind"].as_string() == "Status" &&
      body["apiVersion"].as_string() == "v1") {
    return body;
  }
  switch (call.format.view) {
    case View::kTable:
      return ToTable(*call.kind, body, call.include_object, now);
    case View::kMetadata:
      return ToPartialMetadata(body);
    case View::kMetadataList:
      return ToPartialMetadataList(body);
    default:
      return AnswersWithList(call.request) && !call.kind->is_custom()
                 ? WithBareItems(body)
                 : body;
  }
}

Value Present(const Call& call, const Value& body, absl::Time now) {
  Value view = InView(call, body, now);
  return call.format.beta ? AsBeta(std::move(view)) : view;
}

}  // namespace

Call DecodeCall(const HttpRequest& http, Route route,
                std::shared_ptr<const Catalog> catalog) {
  Call call{.request = std::move(route.request), .catalog = std::move(catalog)};
  Request& request = call.request;
  call.kind = call.catalog->FindResource(request.group, request.version,
                                         request.resource);
  call.refusal =
      call.kind == nullptr ? ApiStatus::NoSuchResource() : route.refusal;
  if (call.refusal.ok()) call.refusal = ChooseFormat(http, call);
  if (call.refusal.ok()) {
    call.refusal = DecodeQuery(http, request, call.timeout);
  }
  if (call.refusal.ok()) call.refusal = DecodeBody(http, *call.kind, request);
  return call;
}

HttpResponse EncodeAnswer(const Call& call, const Response& answer,
                          absl::Time now) {
  HttpResponse response;
  if (answer.ok() && answer.body.is_string()) {
    response = HttpResponse::Text(answer.code, answer.body.as_string());
  } else if (answer.ok()) {
    response =
        EncodeValue(answer.code, Present(call, answer.body, now), call.format);
  } else if (answer.body == ApiStatus::NoSuchResource().value()) {
    response = EncodeNoSuchPath(*call.catalog, call.request.group, call.format);
  } else {
    response = EncodeRefusal(answer.status(), call.format);
  }
  AddWarnings(answer.warnings, response);
  return response;
}

void AppendWatchEvent(const Call& call, const WatchEvent& event, bool first,
                      absl::Time now, std::string& out) {
  Value object = Present(call, event.object, now);
  if (call.format.view == View::kTable && !first &&
      object.Has("columnDefinitions")) {
    object = object.With("columnDefinitions", nullptr);
  }
  absl::StrAppend(&out, R"({"type":")", event.type_name(), R"(","object":)");
  AppendJson(object, out);
  out += "}\n";
}

HttpResponse EncodeNoSuchPath(const Catalog& catalog, absl::string_view group,
                              Format format) {
  for (const auto& kind : catalog.kinds()) {
    if (!kind->is_custom() && kind->group == group) {
      return EncodeRefusal(ApiStatus::NoSuchResource(), format);
    }
  }
  return HttpResponse::Text(404, "404 page not found\n");
}

}  // namespace reckon
