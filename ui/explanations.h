// What `reckon why` says, for the page. page/types.js gives the documents'
// form.

#ifndef RECKON_UI_EXPLANATIONS_H_
#define RECKON_UI_EXPLANATIONS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/catalog_cache.h"
#include "inspect/inquiry.h"
#include "model/value.h"
#include "ui/shown_run.h"

namespace reckon::ui {

// Answers the page of `reckon ui`. It keeps its place in the log, so a later
// moment costs little; for an earlier one it starts again.
class LiveExplainer {
 public:
  // A Why, or "reading" if the moment is still far: it then has to be asked
  // again, and other requests get their turn. Null for an unknown object.
  absl::StatusOr<Value> Ask(const RunIndex& index, uint64_t at,
                            absl::string_view id);

 private:
  std::unique_ptr<Inquiry> inquiry_;
  CatalogCache catalogs_{Release()};
};

// For a report: each object's Whys in order, by IdOf. They cover every event of
// a short run. The work is bounded, so of a long one they cover the findings,
// the end, and moments spread between.
using Explanations = std::map<std::string, std::vector<Value>, std::less<>>;
absl::StatusOr<Explanations> ExplainAhead(const ShownRun& run);

}  // namespace reckon::ui

#endif  // RECKON_UI_EXPLANATIONS_H_
