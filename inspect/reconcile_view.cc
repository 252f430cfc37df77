#include "inspect/reconcile_view.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"

namespace reckon {
namespace {

// An event has the time at which its request arrived, so one that waited for a
// webhook is older than those that were logged meanwhile.
int64_t DurationMicros(const Reconcile& reconcile) {
  int64_t begin =
      std::min(reconcile.first.time_micros(), reconcile.last.time_micros());
  int64_t end =
      std::max(reconcile.first.time_micros(), reconcile.last.time_micros());
  for (const Reconcile::Entry& entry : reconcile.entries) {
    if (entry.meanwhile) continue;
    begin = std::min(begin, entry.what.event.time_micros());
    end = std::max(end, entry.what.event.time_micros());
  }
  return absl::ToInt64Microseconds(absl::FromUnixMicros(end) -
                                   absl::FromUnixMicros(begin));
}

class Viewer {
 public:
  explicit Viewer(const Catalog& catalog) : catalog_(catalog) {}

  Value Of(const Reconcile& reconcile) const {
    return Value::Object({{"reconcile", reconcile.number},
                          {"inferred", reconcile.number == 0},
                          {"cutBefore", reconcile.cut_before},
                          {"cutAfter", reconcile.cut_after},
                          {"actor", reconcile.first.actor()},
                          {"first", reconcile.first.sequence()},
                          {"last", reconcile.last.sequence()},
                          {"durationMicros", DurationMicros(reconcile)},
                          {"wakes", Each(reconcile.wakes)},
                          {"entries", Each(reconcile.entries)},
                          {"woke", Of(reconcile.woke)},
                          {"findings", Of(reconcile.findings)}})
        .WithPathOrWithout({"key"}, reconcile.first.has_reconcile_start()
                                        ? Of(reconcile.first.key())
                                        : Value())
        .WithPathOrWithout({"ending"}, IfAny(reconcile.ending));
  }

 private:
  template <typename Item>
  Value Each(const std::vector<Item>& items) const {
    std::vector<Value> values;
    values.reserve(items.size());
    for (const Item& item : items) values.push_back(Of(item));
    return Value::Array(std::move(values));
  }

  template <typename Item>
  Value IfAny(const std::optional<Item>& item) const {
    return item ? Of(*item) : Value();
  }

  Value Of(const proto::Key& key) const {
    const Kind* kind = catalog_.FindStorage(key.resource());
    return Value::Object({{"resource", key.resource()},
                          {"kind", kind ? kind->kind : key.resource()},
                          {"namespace", key.namespace_name()},
                          {"name", key.name()}});
  }

  Value Of(const FoldedEvent& folded) const {
    const proto::Event& event = folded.event;
    const Change* change = folded.change_or_null();
    return EventAsJson(event, change)
        .With("text", DescribeEvent(event, change, catalog_));
  }

  Value Of(const SomeEvents& events) const {
    return Value::Object(
        {{"count", events.count}, {"first", Each(events.first)}});
  }

  Value Of(const Reconcile::Wake& each) const {
    return Value()
        .With("reason",
              proto::ReconcileStart::Wake::Reason_Name(each.wake.reason()))
        .WithPathOrWithout({"key"},
                           each.wake.has_key() ? Of(each.wake.key()) : Value())
        .WithPathOrWithout({"write"}, IfAny(each.write));
  }

  Value Of(const Reconcile::View& view) const {
    return Value::Object({{"asOf", view.as_of},
                          {"head", view.head},
                          {"ageMicros", absl::ToInt64Microseconds(view.age)},
                          {"missed", Of(view.missed)}});
  }

  Value Of(const Reconcile::Entry& entry) const {
    return Value::Object(
               {{"event", Of(entry.what)}, {"meanwhile", entry.meanwhile}})
        .WithPathOrWithout({"view"}, IfAny(entry.view))
        .WithPathOrWithout({"cause"}, IfAny(entry.cause))
        .WithPathOrWithout(
            {"unheard"}, entry.unheard.count > 0 ? Of(entry.unheard) : Value());
  }

  const Catalog& catalog_;
};

}  // namespace

Value ReconcileAsJson(const Reconcile& reconcile, const Catalog& catalog) {
  return Viewer(catalog).Of(reconcile);
}

}  // namespace reckon
