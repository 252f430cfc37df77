// kube-apiserver's --token-auth-file.

#ifndef RECKON_SERVER_ENVTEST_TOKEN_FILE_H_
#define RECKON_SERVER_ENVTEST_TOKEN_FILE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/authentication.h"

namespace reckon {

// CSV, with rows of `token,user,uid,"group,group"`. `file` names it in errors.
absl::StatusOr<std::vector<StaticToken>> ParseTokenFile(absl::string_view text,
                                                        absl::string_view file);

}  // namespace reckon

#endif  // RECKON_SERVER_ENVTEST_TOKEN_FILE_H_
