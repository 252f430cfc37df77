#include "ui/mark.h"

#include <iterator>

#include "model/base/enum_table.h"
#include "model/event.pb.h"

namespace reckon::ui {
namespace {

using proto::Event;

Mark MarkOfLifecycle(const proto::Lifecycle& lifecycle) {
  switch (lifecycle.kind()) {
    case proto::Lifecycle::STARTED:
      return Mark::kProcess;
    case proto::Lifecycle::PRINTED:
      return Mark::kOutput;
    default:
      return Mark::kCrash;
  }
}

}  // namespace

Mark MarkOf(const Event& event, const Change* change) {
  if (change != nullptr) {
    return change->type == Change::Type::kAdded      ? Mark::kCreate
           : change->type == Change::Type::kModified ? Mark::kChange
                                                     : Mark::kRemove;
  }
  switch (event.outcome_case()) {
    case Event::kUnchanged:
    case Event::kOutsideCall:
      return Mark::kNoop;
    case Event::kRefusal:
      // Asking whether an object exists is no trouble.
      return event.ask().verb() == proto::Ask::GET &&
                     event.refusal().code() == 404
                 ? Mark::kRead
                 : Mark::kRefusal;
    case Event::kRead:
      return Mark::kRead;
    case Event::kRunStart:
    case Event::kImportStart:
    case Event::kTestStart:
    case Event::kStep:
      return Mark::kStep;
    case Event::kLifecycle:
      return MarkOfLifecycle(event.lifecycle());
    case Event::kReconcileStart:
      return Mark::kBegin;
    case Event::kReconcileEnd:
      return event.reconcile_end().error().empty() ? Mark::kEnd
                                                   : Mark::kFailure;
    case Event::kDelivery:
      return Mark::kDelivery;
    case Event::kChoice:
      return Mark::kDelay;
    case Event::kFault:
      return event.fault().kind() == "crash" ||
                     event.fault().kind() == "stale-restart"
                 ? Mark::kCrash
                 : Mark::kFault;
    case Event::kGap:
      return event.gap().kind() == proto::Gap::UNNAMED ? Mark::kOutput
                                                       : Mark::kFault;
    case Event::kFinding:
      return Mark::kFinding;
    default:
      return Mark::kOutput;
  }
}

absl::string_view MarkName(Mark mark) {
  static constexpr auto kNames =
      MakeEnumTable<Mark>({{Mark::kCreate, "create"},
                           {Mark::kChange, "change"},
                           {Mark::kRemove, "remove"},
                           {Mark::kNoop, "noop"},
                           {Mark::kRefusal, "refusal"},
                           {Mark::kRead, "read"},
                           {Mark::kStale, "stale"},
                           {Mark::kDelivery, "delivery"},
                           {Mark::kBegin, "begin"},
                           {Mark::kEnd, "end"},
                           {Mark::kFailure, "failure"},
                           {Mark::kFault, "fault"},
                           {Mark::kCrash, "crash"},
                           {Mark::kDelay, "delay"},
                           {Mark::kStep, "step"},
                           {Mark::kProcess, "process"},
                           {Mark::kOutput, "output"},
                           {Mark::kFinding, "finding"}});
  return kNames[mark];
}

bool IsWrite(Mark mark) {
  return mark == Mark::kCreate || mark == Mark::kChange ||
         mark == Mark::kRemove;
}

bool IsProblem(Mark mark) {
  return mark == Mark::kRefusal || mark == Mark::kStale ||
         mark == Mark::kFailure || mark == Mark::kFault ||
         mark == Mark::kCrash || mark == Mark::kDelay || mark == Mark::kFinding;
}

}  // namespace reckon::ui
