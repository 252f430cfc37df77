#include "sim/controller/fiber.h"

#include <cxxabi.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>
#include <vector>

#include "sim/controller/sanitized_stack.h"

namespace reckon::sim {
namespace {

namespace context = boost::context;

// Mapping a guarded stack costs more than a whole reconcile, so they are kept.
class StackPool {
 public:
  ~StackPool() {
    for (context::stack_context& stack : free_) mapper_.deallocate(stack);
  }

  context::stack_context Take() {
    if (free_.empty()) return mapper_.allocate();
    const context::stack_context stack = free_.back();
    free_.pop_back();
    return stack;
  }
  void Give(context::stack_context stack) { free_.push_back(stack); }

 private:
  context::protected_fixedsize_stack mapper_{1 << 20};
  std::vector<context::stack_context> free_;
};

thread_local StackPool stacks;

// Lends Boost a stack that the Fiber owns.
struct LentStack {
  context::stack_context allocate() { return stack; }
  void deallocate(context::stack_context&) {}

  context::stack_context stack;
};

// The Itanium ABI's __cxa_eh_globals. A fiber that is suspended in a handler
// must not share it with the others.
struct ExceptionState {
  void* caught = nullptr;
  unsigned int uncaught = 0;
};

}  // namespace

struct Fiber::Impl {
  Impl() : inside() {}
  ~Impl() {}  // Leaves `inside` alone: destroying it would unwind its stack.

  std::function<void()> body;
  context::stack_context stack;
  union {
    context::fiber inside;
  };
  context::fiber* outside = nullptr;  // On the fiber's stack.
  ExceptionState exceptions;
  SanitizedStack sanitized;
};

Fiber::Fiber(std::function<void()> body) : impl_(std::make_unique<Impl>()) {
  impl_->body = std::move(body);
  impl_->stack = stacks.Take();
  impl_->sanitized.Adopt(impl_->stack.sp, impl_->stack.size);
  impl_->inside =
      context::fiber(std::allocator_arg, LentStack{impl_->stack},
                     [impl = impl_.get()](context::fiber&& outside) {
                       impl->sanitized.Entered();
                       impl->outside = &outside;
                       impl->body();
                       impl->sanitized.Leaving(/*for_good=*/true);
                       return std::move(outside);
                     });
}

Fiber::~Fiber() {
  impl_->sanitized.Abandon();
  stacks.Give(impl_->stack);
}

void Fiber::Resume() {
  auto& current = *reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals());
  std::swap(current, impl_->exceptions);
  impl_->sanitized.Entering();
  impl_->inside = std::move(impl_->inside).resume();
  impl_->sanitized.Left();
  std::swap(current, impl_->exceptions);
}

void Fiber::Suspend() {
  impl_->sanitized.Leaving(/*for_good=*/false);
  *impl_->outside = std::move(*impl_->outside).resume();
  impl_->sanitized.Entered();
}

bool Fiber::finished() const { return !impl_->inside; }

}  // namespace reckon::sim
