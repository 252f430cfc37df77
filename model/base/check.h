// Invariant checks that stay on in optimised builds, and early returns.

#ifndef RECKON_MODEL_BASE_CHECK_H_
#define RECKON_MODEL_BASE_CHECK_H_

#include <cstdio>
#include <cstdlib>
#include <utility>

// For faults in reckon's own logic. Bad input must get an error instead.
#define RECKON_CHECK(...)                                             \
  do {                                                                \
    if (!(__VA_ARGS__)) {                                             \
      std::fprintf(stderr, "%s:%d: broken invariant: %s\n", __FILE__, \
                   __LINE__, #__VA_ARGS__);                           \
      std::abort();                                                   \
    }                                                                 \
  } while (false)

// These two serve absl::Status[Or] and ApiStatus[Or] alike.
#define RECKON_RETURN_IF_ERROR(...)                                \
  do {                                                             \
    if (auto reckon_status = (__VA_ARGS__); !reckon_status.ok()) { \
      return reckon_status;                                        \
    }                                                              \
  } while (false)

#define RECKON_ASSIGN_OR_RETURN(target, ...)                                \
  RECKON_ASSIGN_OR_RETURN_AS(RECKON_JOIN(reckon_result_, __LINE__), target, \
                             __VA_ARGS__)

#define RECKON_ASSIGN_OR_RETURN_AS(result, target, ...) \
  auto result = (__VA_ARGS__);                          \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)
#define RECKON_JOIN(left, right) RECKON_JOIN_EXPANDED(left, right)
#define RECKON_JOIN_EXPANDED(left, right) left##right

#endif  // RECKON_MODEL_BASE_CHECK_H_
