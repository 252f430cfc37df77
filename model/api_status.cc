#include "model/api_status.h"

#include <ostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/complaint_limits.h"
#include "model/base/utf8.h"

namespace reckon {
namespace {

// A list of errors ends once it is this long.
constexpr size_t kMaxErrorListBytes = 128 << 10;
constexpr size_t kMaxMessageBytes = 1 << 20;

std::string Clipped(absl::string_view message) {
  return message.size() <= kMaxMessageBytes
             ? std::string(message)
             : absl::StrCat(Utf8Prefix(message, kMaxMessageBytes), "...");
}

std::string Named(const Subject& subject) {
  return absl::StrCat(subject.Qualified(), " ", Quoted(subject.name));
}

}  // namespace

std::string Subject::Qualified() const {
  return absl::StrCat(kind, group.empty() ? "" : ".", group);
}

Value Subject::Details() const {
  Value details = Value::Object();
  if (!group.empty()) details = details.With("group", group);
  if (!kind.empty()) details = details.With("kind", kind);
  if (!name.empty()) details = details.With("name", name);
  return details;
}

ApiStatus::ApiStatus(int code, absl::string_view reason,
                     absl::string_view message, Value details)
    : status_(Value::Object({{"apiVersion", "v1"},
                             {"code", code},
                             {"kind", "Status"},
                             {"message", Clipped(message)},
                             {"metadata", Value::Object()},
                             {"status", "Failure"}})) {
  if (!reason.empty()) status_ = status_.With("reason", reason);
  status_ = status_.WithPathOrWithout({"details"}, std::move(details));
}

ApiStatus ApiStatus::FromValue(Value status) {
  ApiStatus result;
  result.status_ = std::move(status);
  return result;
}

ApiStatus ApiStatus::BadRequest(absl::string_view message) {
  return {400, "BadRequest", message};
}

ApiStatus ApiStatus::Forbidden(const Subject& subject, absl::string_view why) {
  const std::string what =
      subject.name.empty() ? subject.Qualified() : Named(subject);
  return {403, "Forbidden",
          absl::StrCat(what, what.empty() ? "" : " is ", "forbidden: ", why),
          subject.Details()};
}

ApiStatus ApiStatus::NotFound(const Subject& subject) {
  return {404, "NotFound", absl::StrCat(Named(subject), " not found"),
          subject.Details()};
}

ApiStatus ApiStatus::NoSuchResource() {
  return {404, "NotFound", "the server could not find the requested resource",
          Value::Object()};
}

ApiStatus ApiStatus::MethodNotAllowed(const Subject& subject,
                                      absl::string_view action) {
  return {405, "MethodNotAllowed",
          absl::StrCat(action, " is not supported on resources of kind ",
                       Quoted(subject.Qualified())),
          subject.Details()};
}

ApiStatus ApiStatus::AlreadyExists(const Subject& subject) {
  return {409, "AlreadyExists", absl::StrCat(Named(subject), " already exists"),
          subject.Details()};
}

ApiStatus ApiStatus::Conflict(const Subject& subject, absl::string_view why) {
  return {409, "Conflict",
          absl::StrCat("Operation cannot be fulfilled on ", Named(subject),
                       ": ", why),
          subject.Details()};
}

ApiStatus ApiStatus::Expired(absl::string_view message) {
  return {410, "Expired", message};
}

ApiStatus ApiStatus::TooLarge(absl::string_view why) {
  return {413, "RequestEntityTooLarge",
          absl::StrCat("Request entity too large: ", why)};
}

ApiStatus ApiStatus::Invalid(const Subject& subject,
                             const FieldErrors& errors) {
  std::vector<Value> causes;
  std::vector<std::string> messages;
  size_t bytes = 0;
  for (const FieldError& error : errors) {
    if (causes.size() == kMaxComplaints || bytes > kMaxErrorListBytes) {
      messages.emplace_back("and more");
      break;
    }
    causes.push_back(
        Value::Object({{"field", error.path.empty() ? "<nil>" : error.path},
                       {"message", Clipped(error.Body())},
                       {"reason", error.reason()}}));
    bytes += messages.emplace_back(error.ToString()).size();
  }
  return {422, "Invalid",
          absl::StrCat(Named(subject), " is invalid: ", JoinMessages(messages)),
          subject.Details().With("causes", Value::Array(std::move(causes)))};
}

ApiStatus ApiStatus::Internal(absl::string_view cause) {
  return {500, "InternalError",
          absl::StrCat("Internal error occurred: ", cause),
          Value::Object({{"causes", Value::Array({Value::Object(
                                        {{"message", Clipped(cause)}})})}})};
}

ApiStatus ApiStatus::Unclassified(absl::string_view message) {
  return {500, "", message};
}

std::ostream& operator<<(std::ostream& out, const ApiStatus& status) {
  if (status.ok()) return out << "OK";
  return out << status.code() << " " << status.reason() << ": "
             << status.message();
}

}  // namespace reckon
