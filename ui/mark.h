// The sorts of event that the page draws differently.

#ifndef RECKON_UI_MARK_H_
#define RECKON_UI_MARK_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/state.h"
#include "log/event_log.h"

namespace reckon::ui {

enum class Mark : uint8_t {
  kCreate,
  kChange,
  kRemove,
  kNoop,
  kRefusal,
  kRead,
  kStale,  // A read that missed a write, which the event alone does not tell.
  kDelivery,
  kBegin,
  kEnd,
  kFailure,
  kFault,
  kCrash,
  kDelay,
  kStep,
  kProcess,
  kOutput,
  kFinding,
};

// `change` is as Replay gives it.
Mark MarkOf(const proto::Event& event, const Change* change);
// As page/types.js spells it.
absl::string_view MarkName(Mark mark);

bool IsWrite(Mark mark);
// Whether someone who looks for trouble would stop at it.
bool IsProblem(Mark mark);

}  // namespace reckon::ui

#endif  // RECKON_UI_MARK_H_
