// A reconcile as JSON, each event with its description. docs/cli.md gives the
// form.

#ifndef RECKON_INSPECT_RECONCILE_VIEW_H_
#define RECKON_INSPECT_RECONCILE_VIEW_H_

#include "engine/catalog.h"
#include "inspect/reconcile.h"
#include "model/value.h"

namespace reckon {

Value ReconcileAsJson(const Reconcile& reconcile, const Catalog& catalog);

}  // namespace reckon

#endif  // RECKON_INSPECT_RECONCILE_VIEW_H_
