// All that the page knows of a log, as JSON documents with names. `reckon ui`
// makes each when it is asked for, and `reckon report` makes them all. They are
// private to the page of the same binary: page/types.js gives their form.
//
//   summary           Summary
//   RUN/events/PAGE   EventPage
//   RUN/objects/PAGE  ObjectPage
//   RUN/history/ID    the sequence numbers of the writes to an object
//   RUN/version/AT    the Version that a write made
//   RUN/request/AT    the request of an event, as YAML
//   RUN/names         FilterNames
//
// Questions that only a server can answer, and what a report holds instead:
//
//   RUN/search/FILTER  Matches      RUN/searchable/PAGE  SearchablePage
//   RUN/why/AT/ID      Why          RUN/whys/ID          several of them

#ifndef RECKON_UI_DOCUMENTS_H_
#define RECKON_UI_DOCUMENTS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/secrets/masked_log.h"
#include "log/event_log.h"
#include "model/value.h"
#include "ui/explanations.h"
#include "ui/object_history.h"
#include "ui/shown_run.h"

namespace reckon::ui {

struct TitledLog {
  std::string title;
  std::unique_ptr<EventLog> log;
};

class Documents {
 public:
  // Reads each log once: the first, and perhaps one to show beside it. The page
  // shows all that they hold; `secrets` says whether they are MaskedLogs.
  static absl::StatusOr<Documents> Of(std::string name,
                                      std::vector<TitledLog> logs,
                                      Secrets secrets);

  // The first log's events that are shown.
  Range range() const { return runs_[0].range; }
  // At most `count` of them, around the one at which the page opens.
  Range AroundOpening(uint64_t count) const;
  // Shows only these, and the like part of the log beside.
  void Narrow(Range events);

  // Holds the shown events in memory and explains their objects, for a report.
  absl::Status Load();

  // Null if there is no such document.
  absl::StatusOr<Value> Get(absl::string_view name);
  // Those that the page may ask for, with similar ones together. Some are null.
  std::vector<std::string> Names() const;

 private:
  absl::StatusOr<Value> Summary() const;
  absl::StatusOr<Value> VersionAt(size_t run, uint64_t at);

  std::string name_;
  Secrets secrets_ = Secrets::kHidden;
  std::vector<TitledLog> logs_;
  std::vector<ShownRun> runs_;
  std::vector<Version> last_versions_;      // That were made, by run.
  std::vector<LiveExplainer> explainers_;   // By run.
  std::vector<Explanations> explanations_;  // By run, once loaded.
};

}  // namespace reckon::ui

#endif  // RECKON_UI_DOCUMENTS_H_
