// The driver for controllers that are written in C++.

#ifndef RECKON_SIM_CONTROLLER_CONTROLLERS_H_
#define RECKON_SIM_CONTROLLER_CONTROLLERS_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/controller/manager.h"
#include "sim/driver.h"

namespace reckon::sim {

// Each process has a manager and a cache of its own, and crashes on its own.
class Controllers final : public Driver {
 public:
  Controllers() = default;
  // One process, named "operator".
  explicit Controllers(Setup setup) { Add("operator", std::move(setup)); }

  // Adding a name again replaces that process.
  Controllers& Add(std::string name, Setup setup);
  // A model of the surroundings: see Program::trusted.
  Controllers& AddTrusted(std::string name, Setup setup);

  std::vector<Program> programs() const override;
  // Its clients know the kinds without asking.
  bool Handles(ChoiceKind kind) const override {
    return kind != ChoiceKind::kFailedDiscovery;
  }
  std::unique_ptr<Process> Start(const Program& program,
                                 Wire& wire) const override;

 private:
  struct Entry {
    Setup setup;
    bool trusted = false;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_CONTROLLERS_H_
