// Admission: the built-in plugins and policies, then the webhooks, then quotas.

#ifndef RECKON_ENGINE_ADMISSION_ADMISSION_H_
#define RECKON_ENGINE_ADMISSION_ADMISSION_H_

#include <vector>

#include "absl/strings/string_view.h"
#include "engine/context.h"
#include "engine/kind.h"
#include "model/api_status.h"
#include "model/value.h"

namespace reckon {

struct Admission {
  enum class Operation { kCreate, kUpdate, kDelete };

  Operation operation;
  const Kind& kind;
  absl::string_view subresource;
  absl::string_view ns;
  absl::string_view name;
  // In the request's version; a Scale, Eviction or Binding on those
  // subresources. `object` is null for a delete, and `old` for a create.
  Value object;
  Value old;
  Value delete_options;
  bool dry_run = false;
  Context& context;
};

// Before the kind's own rules. May replace `object`, in canonical form.
ApiStatus AdmitMutating(Admission& admission);

// After them, on what will be stored.
ApiStatus AdmitValidating(const Admission& admission);

// Last of all, for a create or an update. Gives the ResourceQuotas that it uses
// more of, with their new status, for the caller to store.
ApiStatusOr<std::vector<Value>> ChargeQuotas(const Admission& admission);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_ADMISSION_H_
