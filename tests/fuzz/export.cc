// An input is an exported log, or what lies behind its checksums: the content
// of one block, or a JSON list of events with the field names of event.proto. A
// log may come from anyone, so it is also shown as the commands would show it.

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/history/history.h"
#include "engine/secrets/masked_log.h"
#include "engine/testing/test_cluster.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"
#include "inspect/verify.h"
#include "log/export_format.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "server/api/api.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;

void Fill(const Value& members, Message& message);

void Put(const Value& value, const Field* field, Message& message) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
#define RECKON_PUT(Type, item)                                   \
  field->is_repeated() ? fields.Add##Type(&message, field, item) \
                       : fields.Set##Type(&message, field, item)
  switch (field->cpp_type()) {
    case Field::CPPTYPE_MESSAGE:
      return Fill(value, field->is_repeated()
                             ? *fields.AddMessage(&message, field)
                             : *fields.MutableMessage(&message, field));
    case Field::CPPTYPE_STRING:
      return RECKON_PUT(
          String, value.is_string() ? value.copy_string() : ToJson(value));
    case Field::CPPTYPE_BOOL:
      return RECKON_PUT(Bool, value.as_bool());
    case Field::CPPTYPE_ENUM:
      return RECKON_PUT(EnumValue, value.as_int());
    case Field::CPPTYPE_INT32:
      return RECKON_PUT(Int32, value.as_int());
    case Field::CPPTYPE_UINT32:
      return RECKON_PUT(UInt32, value.as_int());
    case Field::CPPTYPE_INT64:
      return RECKON_PUT(Int64, value.as_int());
    default:
      return RECKON_PUT(UInt64, value.as_int());
  }
#undef RECKON_PUT
}

void Fill(const Value& members, Message& message) {
  for (const Member& member : members.members()) {
    const Field* field =
        message.GetDescriptor()->FindFieldByName(member.name.copy_string());
    if (field == nullptr) continue;
    if (!field->is_repeated()) {
      Put(member.value, field, message);
      continue;
    }
    for (const Value& item : member.value.items()) Put(item, field, message);
  }
}

std::string FileOf(absl::string_view input) {
  if (absl::StartsWith(input, kExportMagic)) return std::string(input);
  const Value events = PartsOf(input);
  if (events.is_null()) {
    return absl::StrCat(kExportHeading,
                        ExportBlock(BlockKind::kEvents, 0, 1, input),
                        ExportBlock(BlockKind::kEnd, 1, 0, ""));
  }
  MemoryLog log;
  for (const Value& members : events.items()) {
    proto::Event event;
    Fill(members, event);
    event.set_sequence(log.head() + 1);
    RECKON_CHECK(log.Append({event}).ok());
  }
  return EncodeExport(log).value();
}

void Show(const EventLog& log, const Moment& end) {
  FixedEnvironment environment;
  const std::unique_ptr<Engine> view = Engine::View(log, end, environment);
  const std::shared_ptr<const Catalog> catalog = view->catalog();
  Api api(*view);
  const auto show = [&](const proto::Event& event, const Change* change) {
    const std::string line =
        TimelineLead(event, change) + DescribeEvent(event, change, *catalog);
    CheckEqual("a line is safe for a terminal", line, Printable(line));
    ToJson(EventAsJson(event, change));
    if (change == nullptr) return true;
    const Kind* kind = catalog->FindStorage(change->key.resource);
    if (kind == nullptr) return true;
    api.Handle({.path = absl::StrCat(kind->group.empty() ? "/api" : "/apis/",
                                     kind->group, "/", kind->version, "/",
                                     kind->plural),
                .headers = {{"Accept",
                             "application/json;as=Table;v=v1;g=meta.k8s.io"}}},
               {}, environment.now);
    return true;
  };
  Moment moment;
  RECKON_CHECK(Replay(log, moment, show).ok());
}

}  // namespace

bool Try(absl::string_view input) {
  const std::string file = FileOf(input);
  const absl::StatusOr<ExportedLogs> logs = DecodeExport(file, "input");
  if (!logs.ok()) return false;
  const size_t cut = input.size() % file.size();
  RECKON_CHECK(!DecodeExport(file.substr(0, cut), "a part").ok());

  const EventLog& log = *logs->log;
  const absl::StatusOr<Verified> verified = VerifyLog(log);
  if (!verified.ok()) {
    RECKON_CHECK(absl::IsDataLoss(verified.status()));
    return false;
  }
  const ExportedLogs again =
      DecodeExport(EncodeExport(log).value(), "a copy").value();
  CheckEqual("exporting keeps the history",
             VerifyLog(*again.log).value().history_digest,
             verified->history_digest);
  Show(log, MomentAtEvent(log, log.head()).value());
  for (const auto style :
       {SecretMask::Style::kMarkers, SecretMask::Style::kStandIns}) {
    SecretMask mask(style);
    RECKON_CHECK(mask.Learn(log).ok());
    const MaskedLog masked(log, mask);
    CheckEqual("hiding Secrets keeps the objects",
               VerifyLog(masked).value().objects, verified->objects);
  }
  return true;
}

}  // namespace reckon::fuzz
