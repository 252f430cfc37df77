// Service-account tokens.

#ifndef RECKON_ENGINE_AUTH_TOKENS_H_
#define RECKON_ENGINE_AUTH_TOKENS_H_

#include <string>
#include <vector>

#include "engine/auth/auth.h"

namespace reckon {

struct TokenIdentity {
  User user;
  std::vector<std::string> audiences;  // Of those asked for, the token's own.
};

// No `audiences` means the API server's. The error is for a TokenReview.
absl::StatusOr<TokenIdentity> IdentifyToken(absl::string_view token,
                                            const Value& audiences,
                                            const State& state,
                                            const Settings& settings,
                                            absl::Time now);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUTH_TOKENS_H_
