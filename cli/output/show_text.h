// A reconcile for a terminal.

#ifndef RECKON_CLI_OUTPUT_SHOW_TEXT_H_
#define RECKON_CLI_OUTPUT_SHOW_TEXT_H_

#include "model/value.h"

namespace reckon {

// `reconcile` is from ReconcileAsJson. `bodies` adds what each request sent.
void PrintReconcile(const Value& reconcile, bool bodies);

}  // namespace reckon

#endif  // RECKON_CLI_OUTPUT_SHOW_TEXT_H_
