#include "server/api/query.h"

#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "server/api/route.h"

namespace reckon {
namespace {

// Reads parameters, and keeps the first refusal.
class Query {
 public:
  explicit Query(const HttpRequest& http) : http_(http) {}

  const ApiStatus& refusal() const { return refusal_; }

  std::string Text(absl::string_view name) const {
    return std::string(http_.Parameter(name).value_or(""));
  }

  std::optional<bool> Flag(absl::string_view name) const {
    return FlagParameter(http_, name);
  }

  std::optional<int64_t> Integer(absl::string_view name) {
    const std::optional<absl::string_view> text = http_.Parameter(name);
    if (!text) return std::nullopt;
    int64_t number = 0;
    if (absl::SimpleAtoi(*text, &number)) return number;
    if (refusal_.ok()) {
      // SimpleAtoi leaves the nearest limit after an overflow.
      const bool overflow = number == INT64_MAX || number == INT64_MIN;
      refusal_ = ApiStatus::BadRequest(
          absl::StrCat("strconv.ParseInt: parsing ", ToJson(*text), ": ",
                       overflow ? "value out of range" : "invalid syntax"));
    }
    return std::nullopt;
  }

  std::vector<std::string> All(absl::string_view name) const {
    std::vector<std::string> values;
    for (const auto& [key, value] : http_.query) {
      if (key == name) values.push_back(value);
    }
    return values;
  }

 private:
  const HttpRequest& http_;
  ApiStatus refusal_;
};

void ReadListOptions(Query& query, RequestOptions& options) {
  options.label_selector = query.Text("labelSelector");
  options.field_selector = query.Text("fieldSelector");
  options.resource_version = query.Text("resourceVersion");
  options.resource_version_match = query.Text("resourceVersionMatch");
  options.limit = query.Integer("limit").value_or(0);
  options.continue_token = query.Text("continue");
  options.allow_watch_bookmarks =
      query.Flag("allowWatchBookmarks").value_or(false);
  options.send_initial_events = query.Flag("sendInitialEvents");
}

// Null if the query has none.
Value DeleteOptionsOf(const HttpRequest& http, Query& query) {
  Value options;
  if (const std::optional<int64_t> grace =
          query.Integer("gracePeriodSeconds")) {
    options = options.With("gracePeriodSeconds", *grace);
  }
  if (const std::optional<bool> orphan = query.Flag("orphanDependents")) {
    options = options.With("orphanDependents", *orphan);
  }
  if (const auto policy = http.Parameter("propagationPolicy")) {
    options = options.With("propagationPolicy", *policy);
  }
  for (absl::string_view name : {"uid", "resourceVersion"}) {
    if (const auto wanted = http.Parameter(name)) {
      options = options.WithPath({"preconditions", name}, *wanted);
    }
  }
  if (http.Parameter("dryRun")) {
    options = options.With("dryRun", Value::Strings(query.All("dryRun")));
  }
  return options;
}

// Those that can be refused. No other changes an empty log.
Value LogOptionsOf(Query& query) {
  Value options;
  for (absl::string_view name : {"container", "sinceTime"}) {
    if (const std::string text = query.Text(name); !text.empty())
      options = options.With(name, text);
  }
  for (absl::string_view name : {"limitBytes", "sinceSeconds", "tailLines"}) {
    if (const std::optional<int64_t> number = query.Integer(name))
      options = options.With(name, *number);
  }
  return options;
}

}  // namespace

ApiStatus DecodeQuery(const HttpRequest& http, Request& request,
                      std::optional<absl::Duration>& watch_timeout) {
  if (const absl::string_view text = http.Parameter("timeout").value_or("");
      !text.empty()) {
    if (absl::Duration timeout; !absl::ParseDuration(text, &timeout)) {
      return ApiStatus::BadRequest(
          absl::StrCat("invalid timeout specified in the request URL - time: "
                       "invalid duration ",
                       ToJson(text)));
    }
  }
  Query query(http);
  RequestOptions& options = request.options;
  switch (request.verb) {
    case Verb::kGet:
      if (query.Flag("export").value_or(false)) {
        return ApiStatus::BadRequest(
            "the export parameter, deprecated since v1.14, is no longer "
            "supported");
      }
      options.resource_version = query.Text("resourceVersion");
      if (request.subresource == "log") request.body = LogOptionsOf(query);
      break;
    case Verb::kList:
    case Verb::kWatch:
      ReadListOptions(query, options);
      if (const int64_t seconds = query.Integer("timeoutSeconds").value_or(0)) {
        watch_timeout = absl::Seconds(seconds);
      }
      break;
    case Verb::kPatch:
      options.force = query.Flag("force");
      [[fallthrough]];
    case Verb::kCreate:
    case Verb::kUpdate:
      options.dry_run = query.All("dryRun");
      options.field_manager = query.Text("fieldManager");
      options.field_validation = query.Text("fieldValidation");
      break;
    case Verb::kDeleteCollection:
      ReadListOptions(query, options);
      [[fallthrough]];
    case Verb::kDelete:
      // As on the real server, a body's options stand alone.
      if (http.body.empty()) request.body = DeleteOptionsOf(http, query);
      break;
  }
  return query.refusal();
}

}  // namespace reckon
