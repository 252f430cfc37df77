#include "engine/testing/work_counter.h"

#include "absl/strings/string_view.h"
#include "model/value.h"

// Two steps, so that the argument is expanded first.
#define RECKON_QUOTED_AS_IS(word) #word
#define RECKON_QUOTED(macro) RECKON_QUOTED_AS_IS(macro)

namespace reckon {
namespace {

int64_t member_reads = 0;

}  // namespace

// MEMBER_READ is the symbol of Value::operator[]; see --wrap in BUILD.bazel.
const Value& ReadMember(const Value* value, absl::string_view key) asm(
    "__real_" RECKON_QUOTED(MEMBER_READ));
const Value& CountedRead(const Value* value, absl::string_view key) asm(
    "__wrap_" RECKON_QUOTED(MEMBER_READ));

const Value& CountedRead(const Value* value, absl::string_view key) {
  ++member_reads;
  return ReadMember(value, key);
}

int64_t WorkOf(absl::FunctionRef<void()> task) {
  const int64_t before = member_reads;
  task();
  return member_reads - before;
}

}  // namespace reckon
