// A service outside the cluster, such as a cloud API.

#ifndef RECKON_SIM_CLIENT_OUTSIDE_H_
#define RECKON_SIM_CLIENT_OUTSIDE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/api_status.h"
#include "model/value.h"
#include "sim/client/client.h"

namespace reckon::sim {

// Its resources are kept as objects of a kind of their own, so that the log,
// the faults and the checks cover them. Nothing watches or collects them.
inline const Type kOutsideResource = {"outside.reckon.dev/v1",
                                      "OutsideResource"};
inline constexpr char kOutsidePlural[] = "outsideresources";
inline constexpr char kOutsideStorage[] = "outsideresources.outside.reckon.dev";
// The field that holds an ID which a driver's fake made up.
inline constexpr char kInventedId[] = "inventedId";

// The definition that a scenario with an outside service starts with.
Value OutsideDefinition();

// Each call is a request that can fail, or succeed and lose its answer.
class Outside {
 public:
  struct Resource {
    std::string id;
    Value attributes;
  };

  explicit Outside(const Client& client) : client_(client.Live()) {}

  // Gives the ID that the service invented. `type` is a word such as "bucket".
  ApiStatusOr<std::string> Create(absl::string_view type,
                                  const Value& attributes) const;
  ApiStatusOr<Resource> Get(absl::string_view id) const;
  // The resources of a type that have each of these attributes.
  ApiStatusOr<std::vector<Resource>> Find(
      absl::string_view type, const Value& attributes = nullptr) const;
  // Merges the attributes in; null removes one.
  ApiStatus Update(absl::string_view id, const Value& attributes) const;
  ApiStatus Delete(absl::string_view id) const;

 private:
  Client client_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_OUTSIDE_H_
