// A piece of a controller's own code, on a fiber, with its client.

#ifndef RECKON_SIM_CONTROLLER_TASK_H_
#define RECKON_SIM_CONTROLLER_TASK_H_

#include <functional>
#include <optional>
#include <string>

#include "sim/client/client.h"
#include "sim/controller/fiber.h"
#include "sim/controller/informer.h"
#include "sim/driver.h"

namespace reckon::sim {

// Runs `code` and says what it threw, if anything.
std::optional<std::string> CatchAll(const std::function<void()>& code);

// Destroying a task fences its client: the code runs out with every call
// failing, and nothing reaches the wire.
class Task final : private Connection {
 public:
  // Gives a kind's informer, which it starts if need be.
  using InformerOf = std::function<const Informer&(const Kind&)>;

  Task(Wire& wire, InformerOf informer_of, Caller caller, bool wait_for_sync,
       std::function<void(const Client&)> code);
  ~Task() override;

  // Runs the code until it blocks, unless it is blocked.
  void Run();
  bool finished() const { return fiber_.finished(); }
  // Whether the code threw or spun, which the wire has been told.
  bool panicked() const { return panicked_; }

  // The request that it waits for, or 0.
  CallId call() const { return call_; }
  void Answer(const Response& response);
  std::optional<absl::Time> NextTimer() const { return sleeps_until_; }
  void FireTimers();
  // Its later requests fail without being sent.
  void Cancel() { cancelled_ = true; }

 private:
  std::shared_ptr<const Catalog> Discover() override { return catalog_; }
  Response Send(Request request) override;
  Response ReadCached(const Kind& kind, Request request) override;
  absl::Time Now() override;
  void Sleep(absl::Duration duration) override;

  void Panic(absl::string_view message);
  // Counts a call that did not block; code that makes too many is stopped.
  void CountCall();
  Response Fenced();

  Wire& wire_;
  const InformerOf informer_of_;
  const Caller caller_;
  const bool wait_for_sync_;
  Fiber fiber_;

  std::shared_ptr<const Catalog> catalog_;
  absl::Time now_;
  CallId call_ = 0;
  Response response_;
  const Informer* awaited_ = nullptr;
  std::optional<absl::Time> sleeps_until_;
  int calls_without_blocking_ = 0;
  bool started_ = false;
  bool cancelled_ = false;
  bool fenced_ = false;
  bool panicked_ = false;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_TASK_H_
