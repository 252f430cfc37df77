#include "engine/audit/audit_record.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/actor_parts.h"
#include "engine/history/fold.h"
#include "model/base/check.h"
#include "model/base/timestamp.h"
#include "model/event_key.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

using proto::Ask;

absl::Status Fault(absl::string_view cause) {
  return absl::InvalidArgumentError(cause);
}

std::optional<Ask::Verb> VerbNamed(absl::string_view verb) {
  constexpr std::pair<absl::string_view, Ask::Verb> kVerbs[] = {
      {"get", Ask::GET},       {"list", Ask::LIST},
      {"watch", Ask::WATCH},   {"create", Ask::CREATE},
      {"update", Ask::UPDATE}, {"patch", Ask::PATCH},
      {"delete", Ask::DELETE}, {"deletecollection", Ask::DELETE_COLLECTION}};
  for (const auto& [name, each] : kVerbs) {
    if (name == verb) return each;
  }
  return std::nullopt;
}

// The decoded value of a parameter of the URI; empty if it has none.
std::string Parameter(absl::string_view uri, absl::string_view name) {
  const size_t query = uri.find('?');
  if (query == uri.npos) return "";
  for (const absl::string_view pair :
       absl::StrSplit(uri.substr(query + 1), '&')) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(pair, absl::MaxSplits('=', 1));
    if (parts.first != name) continue;
    std::string value;
    const absl::string_view text = parts.second;
    for (size_t i = 0; i < text.size(); ++i) {
      const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                             absl::ascii_isxdigit(text[i + 1]) &&
                             absl::ascii_isxdigit(text[i + 2]);
      value += is_escape ? absl::HexStringToBytes(text.substr(i + 1, 2))[0]
               : text[i] == '+' ? ' '
                                : text[i];
      if (is_escape) i += 2;
    }
    return value;
  }
  return "";
}

// Such a request stores nothing, and its bodies may hold credentials.
bool IsAction(const Value& reference, Ask::Verb verb) {
  const absl::string_view part = reference["subresource"].as_string();
  return reference["apiGroup"] == "authentication.k8s.io" ||
         reference["apiGroup"] == "authorization.k8s.io" || part == "proxy" ||
         (verb == Ask::CREATE && !part.empty() && part != "binding" &&
          part != "eviction");
}

// The audit log lacks the Content-Type. A strategic patch without directives
// cannot be told from a merge patch.
Ask::PatchType PatchTypeOf(const Value& patch, absl::string_view json,
                           absl::string_view uri) {
  if (patch.is_array()) return Ask::JSON;
  if (!Parameter(uri, "force").empty() ||
      (patch.Has("apiVersion") && patch.Has("kind") &&
       !Parameter(uri, "fieldManager").empty()))
    return Ask::APPLY;
  return absl::StrContains(json, "\"$") ? Ask::STRATEGIC : Ask::MERGE;
}

// Typed clients send the empty form of a status that they do not mean to set.
bool HasContent(const Value& value) {
  if (!value.is_object())
    return !value.empty() || value.as_bool() || value.as_double() != 0;
  return absl::c_any_of(value.members(), [](const Member& each) {
    return HasContent(each.value);
  });
}

void AddWebhooks(const Value& annotations, Ask& ask) {
  for (const Member& annotation : annotations.members()) {
    if (!absl::StartsWith(annotation.key(), "patch.webhook.admission.k8s.io/"))
      continue;
    const Value effect =
        ParseJson(annotation.value.as_string()).value_or(nullptr);
    if (!effect["patch"].is_array()) continue;
    proto::WebhookEffect& webhook = *ask.add_webhooks();
    webhook.set_name(effect["webhook"].copy_string());
    webhook.set_patch(ToJson(effect["patch"]));
  }
}

// As in reckon's own logs, a whole object is kept only if the result lacks it.
void AddSent(const Value& audit, AuditRecord& record) {
  Ask& ask = *record.event.mutable_ask();
  const Value& sent = audit["requestObject"];
  if (sent.is_null()) return;
  if (ask.verb() != Ask::CREATE &&
      sent["metadata"]["resourceVersion"].is_string())
    ask.set_resource_version(sent["metadata"]["resourceVersion"].copy_string());
  ask.set_dry_run(ask.dry_run() ||
                  (ask.verb() >= Ask::DELETE && !sent["dryRun"].empty()));
  const bool is_answered =
      record.answer.Has("metadata") && record.answer["kind"] != "Status";
  const bool drops_status =
      ask.verb() == Ask::UPDATE && ask.subresource().empty() && is_answered &&
      HasContent(sent["status"]) && sent["status"] != record.answer["status"];
  if (drops_status) ask.add_dropped_fields("status");
  if (is_answered && !drops_status &&
      (ask.verb() == Ask::CREATE || ask.verb() == Ask::UPDATE))
    return;
  ask.set_body(ToJson(sent));
  if (ask.verb() == Ask::PATCH)
    ask.set_patch_type(
        PatchTypeOf(sent, ask.body(), audit["requestURI"].as_string()));
}

void AddClient(const Value& audit, proto::Event& event) {
  const absl::string_view agent = audit["userAgent"].as_string();
  const bool impersonates = audit["impersonatedUser"].is_object();
  event.mutable_ask()->set_user(
      audit[impersonates ? "impersonatedUser" : "user"]["username"]
          .copy_string());
  event.set_actor(PartIn(
      agent, Parameter(audit["requestURI"].as_string(), "fieldManager")));
  proto::Audit& source = *event.mutable_audit();
  source.set_id(audit["auditID"].copy_string());
  source.set_user_agent(std::string(agent));
  if (impersonates)
    source.set_impersonator(audit["user"]["username"].copy_string());
}

void AddTarget(const Value& audit, proto::Event& event) {
  const Value& reference = audit["objectRef"];
  const absl::string_view uri = audit["requestURI"].as_string();
  proto::Key& key = *event.mutable_key();
  Ask& ask = *event.mutable_ask();
  key.set_resource(StorageOf(reference["apiGroup"].as_string(),
                             reference["resource"].as_string()));
  if (key.resource() != "namespaces")
    key.set_namespace_name(reference["namespace"].copy_string());
  ask.set_version(reference["apiVersion"].copy_string());
  ask.set_subresource(reference["subresource"].copy_string());
  if (key.resource() == "bindings") {
    key.set_resource("pods");
    ask.set_subresource("binding");
  }
  ask.set_label_selector(Parameter(uri, "labelSelector"));
  ask.set_field_selector(Parameter(uri, "fieldSelector"));
  ask.set_dry_run(!Parameter(uri, "dryRun").empty());
  ask.set_resource_version(ask.verb() == Ask::UPDATE
                               ? reference["resourceVersion"].copy_string()
                               : Parameter(uri, "resourceVersion"));
  if (ask.verb() != Ask::LIST && ask.verb() != Ask::WATCH &&
      ask.verb() != Ask::DELETE_COLLECTION)
    key.set_name(reference["name"].copy_string());
}

// A write that is none of these is left without an outcome.
void AddOutcome(const Value& audit, bool is_action, AuditRecord& record) {
  proto::Event& event = record.event;
  const Value& status = audit["responseStatus"];
  if (record.code == 0) {
    event.mutable_gap()->set_kind(proto::Gap::UNANSWERED);
  } else if (record.code >= 300) {
    proto::Refusal& refusal = *event.mutable_refusal();
    refusal.set_code(record.code);
    refusal.set_reason(status["reason"].copy_string());
    refusal.set_message(
        (status.Has("message") ? status : audit["responseObject"])["message"]
            .copy_string());
  } else if (event.ask().verb() <= Ask::WATCH) {
    const bool is_list = event.ask().verb() == Ask::LIST;
    const Value& items =
        record.answer[record.answer.Has("rows") ? "rows" : "items"];
    event.mutable_read()->set_count(is_list ? items.size()
                                            : event.ask().verb() == Ask::GET);
    event.mutable_read()->set_answer_unknown(is_list &&
                                             record.answer.is_null());
  } else if (is_action || event.ask().dry_run()) {
    event.mutable_unchanged();
    record.answer = nullptr;
  }
}

}  // namespace

std::string StorageOf(absl::string_view group, absl::string_view plural) {
  const bool is_core =
      group.empty() || (group == "events.k8s.io" && plural == "events");
  return is_core ? std::string(plural) : absl::StrCat(plural, ".", group);
}

absl::StatusOr<std::optional<AuditRecord>> AuditRecord::Of(const Value& audit) {
  if (!audit["verb"].is_string())
    return Fault("it is no audit event: it has no verb");
  std::optional<absl::Time> received =
      ParseTimestamp(audit["requestReceivedTimestamp"].as_string());
  std::optional<absl::Time> answered =
      ParseTimestamp(audit["stageTimestamp"].as_string());
  if (!received) received = answered;
  if (!answered) answered = received;
  if (!received || !answered ||
      std::min(*received, *answered) < absl::UnixEpoch() ||
      std::max(*received, *answered) >
          absl::UnixEpoch() + absl::Hours(24 * 365 * 8000))
    return Fault("it has no time in the form 2024-01-02T03:04:05Z");
  const std::optional<Ask::Verb> verb = VerbNamed(audit["verb"].as_string());
  if (!verb || audit["objectRef"]["resource"].empty())
    return std::optional<AuditRecord>();

  AuditRecord record;
  proto::Event& event = record.event;
  event.set_time_micros(absl::ToUnixMicros(*received));
  event.mutable_ask()->set_verb(*verb);
  AddClient(audit, event);
  AddTarget(audit, event);
  const Value& status = audit["responseStatus"];
  if (audit["stage"] != "RequestReceived") {
    const int64_t code = status["code"].as_int();
    if (code < 100 || code > 599)
      return Fault("its responseStatus.code is no HTTP status");
    record.code = static_cast<int>(code);
  }
  // A watch or an exec is placed at its start, however long it lasts.
  const bool is_action = IsAction(audit["objectRef"], *verb);
  const bool lasts = *verb == Ask::WATCH || is_action ||
                     (*verb == Ask::GET && !event.ask().subresource().empty());
  record.answered_micros = absl::ToUnixMicros(lasts ? *received : *answered);
  if (!lasts && record.code != 0 && record.code < 300) {
    record.answer = audit["responseObject"];
    // Without bodies, this is all that tells a removal from a mark for one.
    if (!record.answer.is_object())
      record.answer = status["status"] == "Success"
                          ? status.With("kind", "Status")
                          : Value();
  }
  if (!is_action) {
    AddSent(audit, record);
    AddWebhooks(audit["annotations"], *event.mutable_ask());
  }
  if (event.key().name().empty() && *verb == Ask::CREATE)
    event.mutable_key()->set_name(std::string(NameOf(record.answer)));
  AddOutcome(audit, is_action, record);
  if (record.is_write() && event.key().name().empty() &&
      *verb != Ask::DELETE_COLLECTION)
    event.mutable_gap()->set_kind(proto::Gap::UNNAMED);
  const proto::Key& key = event.key();
  if ((record.is_write() || event.has_read()) &&
      (key.resource().find_first_of(" \n#") != std::string::npos ||
       absl::StrContains(key.namespace_name() + key.name(), '/')))
    return Fault(
        "no object can have the resource and the name in its objectRef");
  return std::optional(std::move(record));
}

std::string AuditRecord::Encode() const {
  const std::string head = event.SerializeAsString();
  std::string bytes =
      absl::StrCat(code, " ", answered_micros, " ", head.size(), " ", head);
  AppendJson(answer, bytes);
  return bytes;
}

absl::StatusOr<AuditRecord> AuditRecord::Decode(absl::string_view bytes) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(bytes, absl::MaxSplits(' ', 3));
  AuditRecord record;
  int size = 0;
  if (parts.size() != 4 || !absl::SimpleAtoi(parts[0], &record.code) ||
      !absl::SimpleAtoi(parts[1], &record.answered_micros) ||
      !absl::SimpleAtoi(parts[2], &size) || size > std::ssize(parts[3]) ||
      !record.event.ParseFromArray(parts[3].data(), size))
    return absl::InternalError("a sorted request does not read back");
  RECKON_ASSIGN_OR_RETURN(record.answer, ParseJson(parts[3].substr(size)));
  return record;
}

bool AuditRecord::is_sure_change() const {
  if (!is_write() || version() == 0 || is_of_other_store()) return false;
  const std::string& required = event.ask().resource_version();
  return code == 201 ||
         (!required.empty() && required != absl::StrCat(version()));
}

bool AuditRecord::removes() const {
  const Ask::Verb verb = event.ask().verb();
  if (!is_write() || answer.is_null() || verb == Ask::CREATE ||
      verb == Ask::DELETE_COLLECTION)
    return false;
  // A Status has no deletionTimestamp either.
  if (verb == Ask::DELETE && !IsDeleting(answer)) return true;
  return IsDueForRemoval(ToObjectKey(event.key()), answer) &&
         // Only its spec tells whether a Namespace is held.
         (event.key().resource() != "namespaces" ||
          answer["kind"] == "Namespace");
}

uint64_t AuditRecord::version() const {
  const Ask::Verb verb = event.ask().verb();
  // The first answers with a list from before, and the second with the object's
  // last number.
  if (verb == Ask::DELETE_COLLECTION || (verb != Ask::DELETE && removes()))
    return 0;
  return ResourceVersionOf(answer);
}

absl::string_view AuditRecord::uid() const {
  return answer["kind"] == "Status" ? answer["details"]["uid"].as_string()
                                    : UidOf(answer);
}

}  // namespace reckon
