// Blocking code that the simulator can suspend.

#ifndef RECKON_SIM_CONTROLLER_FIBER_H_
#define RECKON_SIM_CONTROLLER_FIBER_H_

#include <functional>
#include <memory>

namespace reckon::sim {

// Destroying an unfinished fiber abandons its stack and runs no destructor,
// since unwinding through a reconciler's `catch (...)` would abort.
class Fiber {
 public:
  // `body` starts at the first Resume, and must not throw.
  explicit Fiber(std::function<void()> body);
  ~Fiber();

  // From outside: runs the body until it suspends or returns.
  void Resume();
  // From the body.
  void Suspend();
  bool finished() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_FIBER_H_
