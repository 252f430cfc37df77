#include "ui/documents.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/json.h"
#include "ui/alignment.h"
#include "ui/event_page.h"
#include "ui/listing.h"
#include "ui/object_page.h"
#include "ui/search.h"
#include "ui/summary.h"

namespace reckon::ui {
namespace {

// The writes in the range, after the one that the range starts from.
absl::Span<const uint64_t> WritesShown(const ShownRun& run,
                                       const ObjectHistory& history) {
  const std::vector<uint64_t>& writes = history.writes();
  auto first = std::lower_bound(writes.begin(), writes.end(), run.range.first);
  if (first != writes.begin()) --first;
  const auto end = std::upper_bound(first, writes.end(), run.range.last);
  return absl::MakeConstSpan(writes).subspan(first - writes.begin(),
                                             end - first);
}

Value HistoryOf(const ShownRun& run, absl::string_view id) {
  const auto found = run.index->objects.find(id);
  if (found == run.index->objects.end()) return Value::Array();
  const absl::Span<const uint64_t> writes = WritesShown(run, found->second);
  return Value::Array(std::vector<Value>(writes.begin(), writes.end()));
}

}  // namespace

absl::StatusOr<Documents> Documents::Of(std::string name,
                                        std::vector<TitledLog> logs,
                                        Secrets secrets) {
  Documents documents;
  std::vector<ShownRun>& runs = documents.runs_;
  for (const TitledLog& each : logs) {
    ShownRun run = {.title = each.title};
    RECKON_ASSIGN_OR_RETURN(run.index, RunIndex::Of(*each.log));
    run.Show(run.index->events);
    runs.push_back(std::move(run));
  }
  if (runs.size() == 2) {
    RECKON_ASSIGN_OR_RETURN(auto alignments,
                            Align(*runs[0].index, *runs[1].index));
    runs[0].alignment = std::move(alignments[0]);
    runs[1].alignment = std::move(alignments[1]);
  }
  documents.name_ = std::move(name);
  documents.secrets_ = secrets;
  documents.logs_ = std::move(logs);
  documents.last_versions_.resize(runs.size());
  documents.explainers_.resize(runs.size());
  documents.explanations_.resize(runs.size());
  return documents;
}

Range Documents::AroundOpening(uint64_t count) const {
  const Range all = range();
  if (all.size() <= count) return all;
  const std::vector<RunIndex::Finding>& findings = runs_[0].index->findings;
  // What leads up to a finding matters more than what follows it.
  const uint64_t last = findings.empty()
                            ? all.last
                            : std::clamp(findings[0].at + count / 10,
                                         all.first + count - 1, all.last);
  return {last - count + 1, last};
}

void Documents::Narrow(Range events) {
  const std::optional<Alignment>& alignment = runs_[0].alignment;
  if (alignment && events.size() < range().size()) {
    const auto [first, last] =
        std::ranges::minmax(absl::MakeConstSpan(alignment->likes)
                                .subspan(events.first, events.size()));
    runs_[1].Show({first, last});
  }
  runs_[0].Show(events);
}

absl::Status Documents::Load() {
  for (size_t which = 0; which < runs_.size(); ++which) {
    const ShownRun& run = runs_[which];
    RECKON_RETURN_IF_ERROR(run.index->Load(run.range));
    RECKON_ASSIGN_OR_RETURN(explanations_[which], ExplainAhead(run));
  }
  return absl::OkStatus();
}

absl::StatusOr<Value> Documents::Get(absl::string_view name) {
  if (name == "summary") return Summary();
  const std::vector<absl::string_view> parts =
      absl::StrSplit(name, absl::MaxSplits('/', 2));
  size_t which = 0;
  if (parts.size() < 2 || !absl::SimpleAtoi(parts[0], &which) ||
      which >= runs_.size()) {
    return Value();
  }
  const ShownRun& run = runs_[which];
  const absl::string_view kind = parts[1];
  if (parts.size() == 2) return kind == "names" ? FilterNames(run) : Value();
  if (kind == "history") return HistoryOf(run, parts[2]);
  if (kind == "search") {
    const absl::StatusOr<Value> filter = ParseJson(parts[2]);
    return filter.ok() ? Search(run, *filter) : Value();
  }
  if (kind == "whys") {
    const auto found = explanations_[which].find(parts[2]);
    return found == explanations_[which].end() ? Value()
                                               : Value::Array(found->second);
  }
  const auto [digits, id] = std::pair<absl::string_view, absl::string_view>(
      absl::StrSplit(parts[2], absl::MaxSplits('/', 1)));
  uint64_t number = 0;
  if (!absl::SimpleAtoi(digits, &number)) return Value();
  if (kind == "why" && run.range.Holds(number))
    return explainers_[which].Ask(*run.index, number, id);
  if (kind == "searchable" && run.Pages().Holds(number))
    return SearchablePage(run, number);
  if (kind == "events" && run.Pages().Holds(number))
    return EventPage(run, number);
  if (kind == "objects" && run.Pages(run.ObjectPageSize()).Holds(number))
    return ObjectPage(run, number);
  if (Range{1, run.range.last}.Holds(number)) {
    if (kind == "version") return VersionAt(which, number);
    if (kind == "request") return RequestAt(run, number);
  }
  return Value();
}

std::vector<std::string> Documents::Names() const {
  std::vector<std::string> names = {"summary"};
  for (size_t which = 0; which < runs_.size(); ++which) {
    const ShownRun& run = runs_[which];
    const auto add = [&](absl::string_view kind, const auto& name) {
      names.push_back(absl::StrCat(which, "/", kind, "/", name));
    };
    for (const auto& [kind, pages] :
         {std::pair("events", run.Pages()),
          std::pair("searchable", run.Pages()),
          std::pair("objects", run.Pages(run.ObjectPageSize()))}) {
      for (uint64_t page = pages.first; page <= pages.last; ++page)
        add(kind, page);
    }
    names.push_back(absl::StrCat(which, "/names"));
    for (const auto& [id, whys] : explanations_[which]) add("whys", id);
    for (uint64_t at = run.range.first; at <= run.range.last; ++at)
      add("request", at);
    for (const auto& [id, history] : run.index->objects) {
      const absl::Span<const uint64_t> writes = WritesShown(run, history);
      if (writes.empty()) continue;
      const bool went_before =
          writes.back() < run.range.first &&
          run.index->entry(writes.back()).mark == Mark::kRemove;
      if (went_before) continue;
      add("history", id);
      for (const uint64_t write : writes) add("version", write);
    }
  }
  return names;
}

absl::StatusOr<Value> Documents::Summary() const {
  std::vector<Value> runs;
  for (const ShownRun& run : runs_) {
    RECKON_ASSIGN_OR_RETURN(runs.emplace_back(), RunSummary(run));
  }
  return Value::Object({{"name", Printable(name_)},
                        {"showsSecrets", secrets_ == Secrets::kShown},
                        {"runs", Value::Array(std::move(runs))}});
}

absl::StatusOr<Value> Documents::VersionAt(size_t run, uint64_t at) {
  const RunIndex& index = *runs_[run].index;
  const Mark mark = index.entry(at).mark;
  if (!IsWrite(mark)) return Value();
  RECKON_ASSIGN_OR_RETURN(const proto::Event event, index.EventAt(at));
  const auto event_at = [&](uint64_t each) { return index.EventAt(each); };
  Version& version = last_versions_[run];
  RECKON_ASSIGN_OR_RETURN(version,
                          index.objects.at(IdOf(ToObjectKey(event.key())))
                              .After(event_at, at, &version));
  return Listing(version).With("mark", MarkName(mark));
}

}  // namespace reckon::ui
