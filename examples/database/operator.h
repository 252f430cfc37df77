// An operator that gives each Database a Service, runs its schema migration
// once, and then starts its servers.

#ifndef RECKON_EXAMPLES_DATABASE_OPERATOR_H_
#define RECKON_EXAMPLES_DATABASE_OPERATOR_H_

#include "sim/controller/manager.h"

namespace database {

// It looks in its cache for a migration Job, and starts one if there is none.
// If the cache is behind, the migration runs twice.
void SetUpRacyOperator(reckon::sim::Manager& manager);

// It gives the Job a fixed name, so the server refuses a second one.
void SetUpFixedOperator(reckon::sim::Manager& manager);

}  // namespace database

#endif  // RECKON_EXAMPLES_DATABASE_OPERATOR_H_
