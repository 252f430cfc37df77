// --show-secrets, which every command that prints objects or events takes.

#ifndef RECKON_CLI_ARGUMENTS_SECRETS_FLAG_H_
#define RECKON_CLI_ARGUMENTS_SECRETS_FLAG_H_

#include "cli/arguments/command.h"
#include "engine/secrets/masked_log.h"

namespace reckon {

inline Parameter ShowSecretsParameter() {
  return {.names = "--show-secrets",
          .help = "Print the values of Secrets, which are otherwise hidden",
          .takes = Parameter::Takes::kNothing};
}

inline Secrets SecretsOf(const Arguments& arguments) {
  return arguments.Declares("--show-secrets") && arguments.Has("--show-secrets")
             ? Secrets::kShown
             : Secrets::kHidden;
}

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_SECRETS_FLAG_H_
