// Which build of reckon this is.

#ifndef RECKON_CLI_COMMIT_H_
#define RECKON_CLI_COMMIT_H_

namespace reckon {

// "0123456789ab", with "+changed" if the checkout had changes. It is "unknown"
// unless the build was made in a checkout.
const char* BuildCommit();

}  // namespace reckon

#endif  // RECKON_CLI_COMMIT_H_
