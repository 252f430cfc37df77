// An input is a file of audit events.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/audit/commit_order.h"
#include "engine/audit/json_splitter.h"
#include "engine/audit/observed_cluster.h"
#include "engine/audit/wrappers.h"
#include "engine/history/snapshot.h"
#include "log/memory_log.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

struct Split {
  friend bool operator==(const Split&, const Split&) = default;

  std::vector<std::pair<uint64_t, std::string>> entries;
  std::vector<std::pair<uint64_t, std::string>> faults;
};

Split SplitInPieces(absl::string_view input, size_t piece) {
  Split split;
  JsonSplitter splitter(
      [&](uint64_t line, absl::string_view text) {
        split.entries.emplace_back(line, text);
      },
      [&](uint64_t line, absl::string_view text) {
        split.faults.emplace_back(line, text);
      },
      /*max_bytes=*/2048);
  for (size_t at = 0; at < input.size(); at += piece)
    splitter.Add(input.substr(at, piece));
  splitter.Finish();
  return split;
}

}  // namespace

bool Try(absl::string_view input) {
  const Split split = SplitInPieces(input, input.size());
  RECKON_CHECK(split == SplitInPieces(input, 1));

  MemoryLog log;
  Recorder recorder(log);
  ObservedCluster cluster(recorder);
  uint64_t requests = 0;
  uint64_t ordered = 0;
  CommitOrder order([&](const AuditRecord& record) {
    ++ordered;
    cluster.Add(record);
  });
  for (const auto& [line, entry] : split.entries) {
    ForEachAuditEvent(entry, [&](const Value& event) -> absl::Status {
      RECKON_ASSIGN_OR_RETURN(const std::optional<AuditRecord> record,
                              AuditRecord::Of(event));
      requests += record.has_value();
      if (record) order.Add(AuditRecord::Decode(record->Encode()).value());
      return absl::OkStatus();
    }).IgnoreError();
  }
  order.Finish();
  RECKON_CHECK(recorder.Flush().ok());
  RECKON_CHECK(ordered == requests && log.head() >= requests);
  const std::string state = EncodeSnapshot(recorder.state());
  RECKON_CHECK(state ==
               EncodeSnapshot(MomentAtEvent(log, log.head()).value().state));
  RECKON_CHECK(DecodeSnapshot(state, 0).ok());
  return requests > 0;
}

}  // namespace reckon::fuzz
