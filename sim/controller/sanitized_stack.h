// Tells AddressSanitizer of a fiber's stack, in a build that has it.

#ifndef RECKON_SIM_CONTROLLER_SANITIZED_STACK_H_
#define RECKON_SIM_CONTROLLER_SANITIZED_STACK_H_

#include <cstddef>

#include "absl/base/config.h"

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#endif

namespace reckon::sim {

// Each switch to the fiber lies between Entering and Entered, and each switch
// back between Leaving and Left.
class SanitizedStack {
 public:
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  // Clears the marks of the stack's earlier fiber, which may never have ended.
  void Adopt(void* top, size_t size) {
    inside_ = {static_cast<char*>(top) - size, size};
    __asan_unpoison_memory_region(inside_.bottom, size);
  }
  void Entering() {
    // An abandoned fiber frees nothing, by design.
    __lsan_disable();
    __sanitizer_start_switch_fiber(&outside_.frames, inside_.bottom,
                                   inside_.size);
  }
  void Entered() {
    __sanitizer_finish_switch_fiber(inside_.frames, &outside_.bottom,
                                    &outside_.size);
  }
  void Leaving(bool for_good) {
    __sanitizer_start_switch_fiber(for_good ? nullptr : &inside_.frames,
                                   outside_.bottom, outside_.size);
  }
  void Left() {
    __sanitizer_finish_switch_fiber(outside_.frames, nullptr, nullptr);
    __lsan_enable();
  }

 private:
  struct Stack {
    const void* bottom = nullptr;
    size_t size = 0;
    void* frames = nullptr;  // Those that the sanitizer keeps elsewhere.
  };

  Stack inside_;
  Stack outside_;
#else
  void Adopt(void* top, size_t size) {}
  void Entering() {}
  void Entered() {}
  void Leaving(bool for_good) {}
  void Left() {}
#endif
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_SANITIZED_STACK_H_
