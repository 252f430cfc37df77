#include "engine/audit/import.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/actor_parts.h"
#include "engine/audit/audit_files.h"
#include "engine/audit/audit_record.h"
#include "engine/audit/commit_order.h"
#include "engine/audit/dump.h"
#include "engine/audit/gap_finder.h"
#include "engine/audit/json_splitter.h"
#include "engine/audit/observed_cluster.h"
#include "engine/audit/wrappers.h"
#include "log/sorted_spool.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"
#include "model/random.h"

namespace reckon {
namespace {

// The spool's keys start with one of these, and then have a time and the
// request's identity. So a request that two files hold is kept once.
constexpr absl::string_view kByAnswer = "a";
// For writes. An answer sorts just before the arrival that it answers.
constexpr absl::string_view kByArrival = "b";

std::string SpoolKey(absl::string_view space, int64_t micros,
                     absl::string_view identity) {
  return absl::StrCat(space, absl::Hex(micros, absl::kZeroPad16), identity);
}

std::string IdentityOf(const AuditRecord& record) {
  const proto::Event& event = record.event;
  // A client may choose its own auditID, and reuse it.
  return absl::StrCat(event.audit().id().empty()
                          ? absl::StrCat(StableHash(0, record.Encode()))
                          : event.audit().id(),
                      " ", event.ask().verb(), " ", event.key().resource());
}

class Importer {
 public:
  Importer(const ImportOptions& options, SortedSpool& spool, EventLog& log)
      : options_(options), spool_(spool), recorder_(log) {}

  absl::StatusOr<ImportSummary> Run(const std::vector<std::string>& files) {
    summary_.files = files.size();
    if (!options_.dump_paths.empty()) {
      dump_ = ReadDump(options_.dump_paths,
                       [&](absl::string_view fault) { Report(fault); });
      if (dump_.empty())
        return absl::InvalidArgumentError("the starting state has no objects");
    }
    for (const std::string& file : files) RECKON_RETURN_IF_ERROR(Spool(file));
    RECKON_RETURN_IF_ERROR(SpoolUnanswered());
    NameResources(std::move(resources_), dump_);

    RECKON_RETURN_IF_ERROR(spool_.ForEach(
        kByAnswer,
        [&](absl::string_view, absl::string_view bytes) -> absl::Status {
          RECKON_ASSIGN_OR_RETURN(AuditRecord record,
                                  AuditRecord::Decode(bytes));
          order_.Add(std::move(record));
          return recorder_.status();
        }));
    order_.Finish();
    if (summary_.requests == 0) {
      return absl::InvalidArgumentError(
          "there is no request about an object to import; audit logs are read "
          "as JSON, in UTF-8");
    }
    AddDumped(UINT64_MAX, summary_.last_micros);
    RECKON_RETURN_IF_ERROR(recorder_.Flush());
    summary_.unknown_bodies += cluster_.unknown_bodies();
    summary_.objects = recorder_.objects();
    summary_.end = {recorder_.sequence(), recorder_.state().resource_version()};
    return summary_;
  }

 private:
  void Report(absl::string_view fault) {
    // A line that has lost its start reads as several entries.
    if (std::exchange(last_fault_, std::string(fault)) == fault) return;
    ++summary_.faults;
    if (options_.on_fault) options_.on_fault(fault);
  }

  absl::Status Spool(const std::string& file) {
    absl::Status spooled;
    const auto report = [&](uint64_t line, absl::string_view cause) {
      Report(absl::StrCat(file == "-" ? "standard input" : file, ":", line,
                          ": ", cause));
    };
    const auto add = [&](const Value& audit_event) -> absl::Status {
      RECKON_ASSIGN_OR_RETURN(const std::optional<AuditRecord> record,
                              AuditRecord::Of(audit_event));
      if (record) spooled.Update(SpoolRecord(*record));
      return absl::OkStatus();
    };
    JsonSplitter splitter(
        [&](uint64_t line, absl::string_view entry) {
          if (const absl::Status read = ForEachAuditEvent(entry, add);
              !read.ok())
            report(line, read.message());
        },
        report);
    const absl::Status read = ReadAuditFile(file, [&](absl::string_view bytes) {
      splitter.Add(bytes);
      return spooled.ok();
    });
    RECKON_RETURN_IF_ERROR(spooled);
    if (!read.ok()) report(splitter.line(), read.message());
    splitter.Finish();
    return spooled;
  }

  absl::Status SpoolRecord(const AuditRecord& record) {
    const proto::Event& event = record.event;
    const std::string identity = IdentityOf(record);
    const auto [first, is_new] = programs_.try_emplace(
        event.ask().user(), ProgramIn(event.audit().user_agent()));
    if (!is_new && first->second != ProgramIn(event.audit().user_agent()))
      first->second.clear();
    if (event.ask().verb() > proto::Ask::WATCH) {
      const std::string arrival =
          SpoolKey(kByArrival, event.time_micros(), identity);
      RECKON_RETURN_IF_ERROR(record.code == 0
                                 ? spool_.Put(arrival + '\1', record.Encode())
                                 : spool_.Put(arrival + '\0', ""));
    }
    if (record.code == 0) return absl::OkStatus();
    if (record.is_sure_change())
      first_change_ = std::min(first_change_, record.version());
    if (!dump_.empty() && event.ask().subresource().empty() &&
        !NameOf(record.answer).empty())
      resources_[KindAndGroupOf(record.answer)] = event.key().resource();
    return spool_.Put(SpoolKey(kByAnswer, record.answered_micros, identity),
                      record.Encode());
  }

  // A server that dies leaves writes that it may or may not have carried out.
  absl::Status SpoolUnanswered() {
    std::string answered;
    return spool_.ForEach(
        kByArrival, [&](absl::string_view key, absl::string_view bytes) {
          key.remove_suffix(1);
          if (bytes.empty()) answered = std::string(key);
          if (key == answered) return absl::OkStatus();
          return spool_.Put(
              absl::StrCat(kByAnswer, key.substr(kByArrival.size())), bytes);
        });
  }

  // The user, with the program if that user has several.
  void NameActor(proto::Event& event) const {
    const std::string& user = event.ask().user();
    const std::string program = ProgramIn(event.audit().user_agent());
    const std::string client = user.empty() ? program
                               : programs_.at(user).empty()
                                   ? absl::StrCat(user, " (", program, ")")
                                   : user;
    // With a ServiceAccount for each controller, the part says nothing new.
    event.set_actor(WithPart(
        client, ActorAnswersTo(client, event.actor()) ? "" : event.actor()));
    if (IsControlPlane(program))
      event.mutable_origin()->set_role(proto::Origin::BUILT_IN);
  }

  void Start(int64_t time_micros) {
    summary_.first_micros = time_micros;
    summary_.dumped_objects = dump_.size();
    proto::Event event;
    event.set_time_micros(time_micros);
    event.set_actor(kUnrecordedActor);
    event.mutable_audit();
    event.mutable_import_start()->set_files(summary_.files);
    event.mutable_import_start()->set_bad_lines(summary_.faults);
    event.mutable_import_start()->set_dumped_objects(dump_.size());
    recorder_.Add(std::move(event));
    AddDumped(first_change_, time_micros);
  }

  // A dump may be later than the log's start, so each of its objects waits for
  // its own resourceVersion.
  void AddDumped(uint64_t before, int64_t time_micros) {
    for (; next_dumped_ < dump_.size() &&
           (before == UINT64_MAX ||
            ResourceVersionOf(dump_[next_dumped_].object) < before);
         ++next_dumped_) {
      const Dumped dumped = std::move(dump_[next_dumped_]);
      cluster_.AddDumped(dumped.key, dumped.object, time_micros);
    }
  }

  void Record(AuditRecord record) {
    const int64_t time = record.event.time_micros();
    if (summary_.requests++ == 0) Start(time);
    summary_.last_micros = std::max(summary_.last_micros, time);
    const std::optional<proto::Gap> gap =
        gaps_.Before(record, recorder_.state().resource_version(), [&] {
          return cluster_.unnumbered() +
                 order_.UnnumberedWrites(record.answered_micros);
        });
    if (gap) cluster_.AddGap(*gap, time);
    summary_.gaps +=
        gap.has_value() || record.event.gap().kind() == proto::Gap::UNANSWERED;
    summary_.unknown_bodies += record.event.gap().kind() == proto::Gap::UNNAMED;
    if (record.is_write() && !record.is_of_other_store())
      AddDumped(record.version(), time);
    NameActor(record.event);
    cluster_.Add(record);
  }

  const ImportOptions& options_;
  SortedSpool& spool_;
  ImportSummary summary_;
  std::string last_fault_;

  // From reading the files. A user's program is empty if it has several.
  std::map<std::string, std::string> programs_;
  ResourceNames resources_;
  uint64_t first_change_ = UINT64_MAX;

  std::vector<Dumped> dump_;
  size_t next_dumped_ = 0;
  Recorder recorder_;
  ObservedCluster cluster_{recorder_};
  GapFinder gaps_;
  CommitOrder order_{[this](AuditRecord record) { Record(std::move(record)); }};
};

}  // namespace

absl::StatusOr<ImportSummary> ImportAudit(const ImportOptions& options,
                                          const std::string& scratch,
                                          EventLog& log) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<std::string> files,
                          ListAuditFiles(options.audit_paths));
  RECKON_ASSIGN_OR_RETURN(const auto spool, SortedSpool::Create(scratch));
  return Importer(options, *spool, log).Run(files);
}

}  // namespace reckon
