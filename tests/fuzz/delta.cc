// An input is [from, to, edits]. Each edit, [operation, pointer, operand], is
// what a damaged log might hold.

#include "model/diff/delta.h"

#include "model/event.pb.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

void CheckDelta(const Value& from, const Value& to) {
  proto::Write write;
  AddDelta(from, to, write);
  RECKON_CHECK(write.edits().empty() == (from == to));
  const Value result = ApplyDelta(from, write).value();
  CheckEqual("a delta gives its target", result, to);
  CheckEqual("equal values have one text", ToJson(result), ToJson(to));
}

}  // namespace

bool Try(absl::string_view input) {
  const Value parts = PartsOf(input);
  const Value& from = parts.item(0);
  CheckDelta(from, parts.item(1));
  CheckDelta(parts.item(1), from);

  proto::Write write;
  for (const Value& given : parts.item(2).items()) {
    proto::Edit& edit = *write.add_edits();
    edit.set_operation(
        static_cast<proto::Edit::Operation>(given.item(0).as_int()));
    edit.set_pointer(given.item(1).copy_string());
    edit.set_json(ToJson(given.item(2)));
  }
  const absl::StatusOr<Value> edited = ApplyDelta(from, write);
  // Unlike `to`, this shares subtrees with `from`.
  if (edited.ok()) CheckDelta(from, *edited);
  return parts.size() == 3 && edited.ok();
}

}  // namespace reckon::fuzz
