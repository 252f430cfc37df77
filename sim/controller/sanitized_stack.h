// Tells AddressSanitizer of a fiber's stack, in a build that has it.

#ifndef RECKON_SIM_CONTROLLER_SANITIZED_STACK_H_
#define RECKON_SIM_CONTROLLER_SANITIZED_STACK_H_

#include <cstddef>
#include <vector>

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
    suspended_at_ = for_good
                        ? nullptr
                        : static_cast<const char*>(__builtin_frame_address(0));
    __sanitizer_start_switch_fiber(for_good ? nullptr : &inside_.frames,
                                   outside_.bottom, outside_.size);
  }
  void Left() {
    __sanitizer_finish_switch_fiber(outside_.frames, nullptr, nullptr);
    __lsan_enable();
  }
  // What a fiber that never ended refers to is no leak either, though it was
  // made outside. A copy of the stack, which is about to be reused, keeps it.
  void Abandon() {
    if (suspended_at_ == nullptr) return;
    const char* const top =
        static_cast<const char*>(inside_.bottom) + inside_.size;
    // Registers are saved a little further down.
    const char* const start = suspended_at_ - 512;
    __asan_unpoison_memory_region(start, top - start);
    __lsan_ignore_object(new std::vector<char>(start, top));
  }

 private:
  struct Stack {
    const void* bottom = nullptr;
    size_t size = 0;
    void* frames = nullptr;  // Those that the sanitizer keeps elsewhere.
  };

  Stack inside_;
  Stack outside_;
  const char* suspended_at_ = nullptr;
#else
  void Adopt(void* top, size_t size) {}
  void Entering() {}
  void Entered() {}
  void Leaving(bool for_good) {}
  void Left() {}
  void Abandon() {}
#endif
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_SANITIZED_STACK_H_
