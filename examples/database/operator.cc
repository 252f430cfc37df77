#include "examples/database/operator.h"

#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "sim/client/helpers.h"

namespace database {
namespace {

using reckon::ApiStatus;
using reckon::ApiStatusOr;
using reckon::Json;
using reckon::NameOf;
using reckon::Value;
using reckon::sim::Client;
using reckon::sim::NamespacedName;
using reckon::sim::Result;
namespace sim = reckon::sim;

const sim::Type kDatabase = {"example.com/v1", "Database"};

Value Labels(const Value& database) {
  return Value::Object({{"database", NameOf(database)}});
}

Value Child(const sim::Type& type, const Value& database) {
  return sim::WithController(
      reckon::WithMetadata(type.New(NamespacedName::Of(database)), "labels",
                           Labels(database)),
      database);
}

Value Containers(const Value& database, absl::string_view image) {
  return Value::Array({Value::Object(
      {{"name", "main"},
       {"image",
        absl::StrCat(image, ":", database["spec"]["version"].as_string())}})});
}

ApiStatus ApplyService(const Client& client, const Value& database) {
  Value service = Child(sim::kService, database)
                      .With("spec", Json(R"({"ports": [{"port": 5432}]})"))
                      .WithPath({"spec", "selector"}, Labels(database));
  return client.Apply(service, {.force = true});
}

ApiStatus ApplyServers(const Client& client, const Value& database) {
  Value servers =
      Child(sim::kDeployment, database)
          .WithPath({"spec", "replicas"}, database["spec"]["replicas"])
          .WithPath({"spec", "selector", "matchLabels"}, Labels(database))
          .WithPath({"spec", "template", "metadata", "labels"},
                    Labels(database))
          .WithPath({"spec", "template", "spec", "containers"},
                    Containers(database, "postgres"));
  return client.Apply(servers, {.force = true});
}

// Starts the migration unless it has been started, and says whether it is done.
ApiStatusOr<bool> Migrate(const Client& client, const Value& database,
                          bool fixed) {
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Value> jobs,
      client.List(sim::kJob,
                  {.ns = std::string(reckon::NamespaceOf(database)),
                   .labels = absl::StrCat("database=", NameOf(database))}));
  if (!jobs.empty()) {
    return reckon::ConditionOf(jobs[0], "Complete")["status"] == "True";
  }
  const std::string name = absl::StrCat(NameOf(database), "-migrate");
  Value job =
      Child(sim::kJob, database)
          .WithPath(
              {"spec", "template", "spec"},
              Value::Object({{"restartPolicy", "Never"},
                             {"containers", Containers(database, "migrate")}}));
  job = fixed ? reckon::WithMetadata(job, "name", name)
              : reckon::WithMetadata(job.WithoutPath({"metadata", "name"}),
                                     "generateName", name + "-");
  RECKON_RETURN_IF_ERROR(sim::IgnoreAlreadyExists(client.Create(job)));
  return false;
}

Result Reconcile(const Client& client, const NamespacedName& name, bool fixed) {
  ApiStatusOr<Value> database = client.Get(kDatabase, name);
  if (!database.ok()) return sim::IgnoreNotFound(database.status());
  if (reckon::IsDeleting(*database)) return {};

  RECKON_RETURN_IF_ERROR(ApplyService(client, *database));
  RECKON_ASSIGN_OR_RETURN(const bool migrated,
                          Migrate(client, *database, fixed));
  if (migrated) RECKON_RETURN_IF_ERROR(ApplyServers(client, *database));

  const Value status =
      Value::Object({{"observedGeneration", reckon::GenerationOf(*database)},
                     {"phase", migrated ? "Serving" : "Migrating"}});
  if ((*database)["status"] == status) return {};
  return client.PatchStatus(*database,
                            sim::Patch::Merge(Value().With("status", status)));
}

void SetUp(sim::Manager& manager, bool fixed) {
  manager.NewController("db-controller")
      .For(kDatabase)
      .Owns(sim::kService)
      .Owns(sim::kJob)
      .Owns(sim::kDeployment, {sim::GenerationChanged})
      .Complete([fixed](const Client& client, const NamespacedName& name) {
        return Reconcile(client, name, fixed);
      });
}

}  // namespace

void SetUpRacyOperator(sim::Manager& manager) { SetUp(manager, false); }
void SetUpFixedOperator(sim::Manager& manager) { SetUp(manager, true); }

}  // namespace database
