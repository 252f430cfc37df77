// An input is a list of reports, as `reckon merge` reads them.

#include <string>
#include <vector>

#include "model/json.h"
#include "sim/search/merge.h"
#include "sim/search/report.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const Value reports = ParseJson(input).value_or(nullptr);
  const absl::StatusOr<std::vector<Value>> merged =
      sim::MergeReports(reports.items());
  if (!merged.ok() || merged->empty()) return false;
  const std::vector<Value> backwards(reports.items().rbegin(),
                                     reports.items().rend());
  RECKON_CHECK(sim::MergeReports(backwards).value() == *merged);
  RECKON_CHECK(sim::MergeReports(*merged).value() == *merged);
  for (const Value& report : *merged)
    RECKON_CHECK(!sim::TextOfReportJson(report).empty());
  return true;
}

}  // namespace reckon::fuzz
