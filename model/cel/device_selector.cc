#include "model/cel/device_selector.h"

#include "absl/strings/str_cat.h"
#include "model/cel/declared_types.h"
#include "model/cel/program.h"

namespace reckon::cel {

absl::Status CheckDeviceSelector(absl::string_view text, Release release,
                                 PatternSet& patterns) {
  Dialect dialect = Dialect::Of(release);
  dialect.bind = true;
  const absl::StatusOr<Program> program = Program::Compile(
      text, {{"device", DeviceType(release.Has("DRAConsumableCapacity"))}},
      dialect, patterns);
  if (!program.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("compilation failed: ", program.status().message()));
  }
  const Type& type = program->root().type;
  if (type.kind == Kind::kBool || type.kind == Kind::kDyn)
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "must evaluate to bool or the unknown type, not ", type.ToString()));
}

}  // namespace reckon::cel
