// Why an object is as it is: what holds it, or what became of it.

#ifndef RECKON_INSPECT_WHY_H_
#define RECKON_INSPECT_WHY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "inspect/reason.h"
#include "inspect/survey.h"
#include "log/event_log.h"
#include "model/object_key.h"

namespace reckon {

struct Explanation {
  // A verdict's name, "Deleted", or "NotFound" if it has never existed.
  std::string status;
  std::string message;  // The verdict's reason. Not yet Printable.
  std::vector<Reason> reasons;
};

// As of an event of the surveyed log.
absl::StatusOr<Explanation> Explain(const EventLog& log, const Survey& survey,
                                    const ObjectKey& key, uint64_t event);

class Inquiry;
// As of the inquiry's moment, whose catalog this is, for those who ask often.
absl::StatusOr<Explanation> Explain(Inquiry& inquiry, const Catalog& catalog,
                                    const ObjectKey& key);

}  // namespace reckon

#endif  // RECKON_INSPECT_WHY_H_
