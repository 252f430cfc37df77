#include "sim/controller/task.h"

#include <exception>

#include "absl/strings/str_cat.h"

namespace reckon::sim {
namespace {

constexpr int kMaxCallsWithoutBlocking = 100'000;
constexpr int kMaxFencedCalls = 1'000;

}  // namespace

std::optional<std::string> CatchAll(const std::function<void()>& code) {
  try {
    code();
    return std::nullopt;
  } catch (const std::exception& exception) {
    return absl::StrCat("threw: ", exception.what());
  } catch (...) {
    return "threw something that is not a std::exception";
  }
}

Task::Task(Wire& wire, InformerOf informer_of, Caller caller,
           bool wait_for_sync, std::function<void(const Client&)> code)
    : wire_(wire),
      informer_of_(std::move(informer_of)),
      caller_(std::move(caller)),
      wait_for_sync_(wait_for_sync),
      fiber_([this, code = std::move(code)] {
        const auto thrown = CatchAll([&] { code(Client(*this)); });
        if (thrown) Panic(*thrown);
      }) {}

Task::~Task() {
  if (!started_ || finished()) return;
  fenced_ = true;
  calls_without_blocking_ = 0;
  fiber_.Resume();
}

void Task::Run() {
  if (finished() || panicked_ || call_ != 0 || sleeps_until_ ||
      (awaited_ != nullptr && !awaited_->synced())) {
    return;
  }
  started_ = true;
  awaited_ = nullptr;
  calls_without_blocking_ = 0;
  catalog_ = wire_.Discover();
  now_ = wire_.Now();
  fiber_.Resume();
}

void Task::Answer(const Response& response) {
  response_ = response;
  call_ = 0;
}

void Task::FireTimers() {
  if (sleeps_until_ && *sleeps_until_ <= wire_.Now()) sleeps_until_.reset();
}

void Task::Panic(absl::string_view message) {
  if (fenced_) return;
  panicked_ = true;
  wire_.Panic(caller_, message);
}

void Task::CountCall() {
  if (++calls_without_blocking_ <=
      (fenced_ ? kMaxFencedCalls : kMaxCallsWithoutBlocking)) {
    return;
  }
  Panic(
      "never returned: it spins on the cache or the clock, which move only "
      "while it waits. Call Sleep or return RequeueAfter");
  fiber_.Suspend();
}

Response Task::Fenced() {
  CountCall();
  return Response::Refusal({503, "ServiceUnavailable", "the process is gone"});
}

Response Task::Send(Request request) {
  if (fenced_) return Fenced();
  if (cancelled_) {
    // Code that retries for ever is left to be killed.
    if (++calls_without_blocking_ > kMaxFencedCalls)
      Sleep(absl::InfiniteDuration());
    return Response::Refusal({503, "ServiceUnavailable", "context canceled"});
  }
  request.caller = caller_;
  if (request.patch_type == PatchType::kApply &&
      request.options.field_manager.empty()) {
    request.options.field_manager = caller_.actor;
  }
  call_ = wire_.Send(std::move(request));
  fiber_.Suspend();
  return fenced_ ? Fenced() : std::move(response_);
}

Response Task::ReadCached(const Kind& kind, Request request) {
  CountCall();
  if (fenced_) return Fenced();
  const Informer& informer = informer_of_(kind);
  if (wait_for_sync_ && !informer.synced()) {
    awaited_ = &informer;
    fiber_.Suspend();
    if (fenced_) return Fenced();
  }
  request.caller = caller_;
  Response response = informer.Read(request);
  wire_.NoteCachedRead(request, request.verb == Verb::kList
                                    ? response.body["items"].size()
                                    : response.ok());
  return response;
}

absl::Time Task::Now() {
  CountCall();
  return now_;
}

void Task::Sleep(absl::Duration duration) {
  if (fenced_) {
    now_ += duration;
    return CountCall();
  }
  sleeps_until_ = now_ + duration;
  fiber_.Suspend();
}

}  // namespace reckon::sim
