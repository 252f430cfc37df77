// Which events to show. `reckon log` and the page's search share it.

#ifndef RECKON_INSPECT_EVENT_FILTER_H_
#define RECKON_INSPECT_EVENT_FILTER_H_

#include <set>
#include <string>
#include <vector>

#include "engine/state.h"
#include "inspect/survey.h"
#include "log/event_log.h"
#include "model/diff/diff.h"
#include "model/diff/field_path.h"
#include "model/object_key.h"

namespace reckon {

// An empty part admits all.
struct Selection {
  bool Admits(const ObjectKey& key) const {
    return (resources.empty() || resources.contains(key.resource)) &&
           (name.empty() || key.name == name) && (ns.empty() || key.ns == ns);
  }

  std::set<std::string> resources;
  std::string name;
  std::string ns;
};

// An event must pass every part that is set.
struct EventFilter {
  // `change` is as Replay gives it.
  bool Admits(const proto::Event& event, const Change* change,
              const Survey& survey) const;
  // All but `fields`, for which the whole event is needed.
  bool MayAdmit(const ObjectKey& key, const std::string& actor, bool wrote,
                bool refused) const;

  Selection selection;
  std::set<std::string> actors;
  // With both, either will do.
  bool writes = false;
  bool refusals = false;
  // The event changed one of them, or the server dropped it from the request.
  std::vector<FieldPattern> fields;
};

// By the server, or by a fault.
bool IsRefused(const proto::Event& event);
// What a filter's `fields` are compared with.
std::vector<Difference> FieldsChanged(const proto::Event& event,
                                      const Change* change,
                                      const Survey& survey);
std::vector<KeyedPath> FieldsDropped(const proto::Event& event);

}  // namespace reckon

#endif  // RECKON_INSPECT_EVENT_FILTER_H_
