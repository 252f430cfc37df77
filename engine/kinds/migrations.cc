// StorageVersionMigrations.

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"
#include "model/object.h"

namespace reckon {
namespace {

void ValidateMigration(Field migration) {
  const auto check = [](Field name, NameCheck name_check) {
    if (const Complaints complaints = name_check(name.text());
        !name.empty() && !complaints.empty())
      name.Invalid(absl::StrJoin(complaints, ","));
  };
  const Field target = migration["spec"]["resource"];
  target["resource"].Require("resource is required to be set");
  check(target["resource"], CheckDns1035Label);
  check(target["group"], CheckDnsSubdomain);
  migration["spec"].Immutable();
}

void ValidateMigrationStatus(Field migration) {
  const Field version = migration["status"]["resourceVersion"];
  if (version && (version.text()[0] == '0' ||
                  !absl::c_all_of(version.text(), absl::ascii_isdigit)))
    version.Invalid(
        absl::StrCat("resource version is not well formed: ", version.text()));
  const Field conditions = migration["status"]["conditions"];
  ValidateConditions(conditions);
  if (!version.old().is_null()) version.Immutable();
  const Value& object = migration.value();
  if (ConditionHolds(object, "Succeeded") && ConditionHolds(object, "Failed"))
    conditions.Invalid(
        "Both success and failed conditions cannot be true at the same time");
  constexpr absl::string_view kEnds[][2] = {{"Succeeded", "Success"},
                                            {"Failed", "Failed"}};
  for (const auto& [type, word] : kEnds) {
    if (ConditionHolds(migration.old(), type) && !ConditionHolds(object, type))
      conditions.Invalid(
          conditions.value().empty() ? Value::Array({}) : conditions.value(),
          absl::StrCat(word,
                       " condition cannot be set to false once it is true"));
  }
}

}  // namespace

void AddMigrations(RuleBook& book) {
  book.push_back(
      {.kind = "StorageVersionMigration",
       .traits = {.unconditional_update = false,
                  .ignored_subresource_fields = {"metadata", "spec"}},
       .prepare = KeepOldMetadataOnSubresource,
       .validate = ValidateMigration,
       .validate_subresource = ValidateMigrationStatus});
}

}  // namespace reckon
