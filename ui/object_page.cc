#include "ui/object_page.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "engine/secrets/marker.h"
#include "inspect/readiness.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/object.h"
#include "ui/object_digest.h"

namespace reckon::ui {
namespace {

Value OwnerUids(const Value& object) {
  std::vector<Value> uids;
  for (const Value& owner : OwnerReferencesOf(object).items()) {
    uids.insert(owner["controller"].as_bool() ? uids.begin() : uids.end(),
                owner["uid"]);
  }
  return Value::Array(std::move(uids));
}

// "PVC" for a PersistentVolumeClaim, which would crowd its name out.
std::string BriefKind(const Kind* kind, const Value& object) {
  constexpr size_t kLongest = 14;
  const absl::string_view name = object["kind"].as_string();
  return Printable(name.size() <= kLongest || kind == nullptr ||
                           kind->short_names.empty()
                       ? std::string(name)
                       : absl::AsciiStrToUpper(kind->short_names[0]));
}

class NodeLister {
 public:
  NodeLister(const ShownRun& run, Checkpoint& place)
      : run_(run), place_(place) {}

  void Judge(const ObjectKey& key, const Value& object) {
    const Readiness readiness =
        JudgeStored(place_.catalog(), key, object, Now());
    Add(key, object, VerdictName(readiness.verdict), readiness.reason);
    if (readiness.verdict == Verdict::kInProgress) {
      waiting_[key] = object;
    } else {
      waiting_.erase(key);
    }
  }

  void Remove(const ObjectKey& key, const Value& object) {
    Add(key, object, "Gone", "");
    waiting_.erase(key);
  }

  // Time alone can end an object's wait. `end` is the page's last instant.
  void NoticeTime(absl::Time end) {
    // Waits count whole seconds from timestamps in the objects.
    const int64_t second = absl::ToUnixSeconds(Now());
    if (std::exchange(noticed_second_, second) == second) return;
    // Most waits outlast the page, which one look at its end shows.
    std::erase_if(waiting_, [&](const auto& each) {
      return VerdictAt(each.first, each.second, end) == Verdict::kInProgress;
    });
    for (const auto& [key, object] : std::map(waiting_)) {
      if (VerdictAt(key, object, Now()) != Verdict::kInProgress)
        Judge(key, object);
    }
  }

  Value Take() { return Value::Array(std::move(nodes_)); }

 private:
  absl::Time Now() const { return absl::FromUnixMicros(place_.time_micros); }

  bool IsInitial(const ObjectKey& key) const {
    const RunIndex& index = *run_.index;
    const uint64_t created = index.objects.at(IdOf(key)).writes().front();
    return index.entry(created).resource_version <= index.bootstrap_version;
  }

  Verdict VerdictAt(const ObjectKey& key, const Value& object,
                    absl::Time time) {
    return JudgeStored(place_.catalog(), key, object, time).verdict;
  }

  void Add(const ObjectKey& key, const Value& object, absl::string_view status,
           absl::string_view reason) {
    nodes_.push_back(Value::Object(
        {{"id", IdOf(key)},
         {"at", place_.moment.sequence},
         {"kind", BriefKind(KindToRead(place_.catalog(), key, object), object)},
         {"namespace", Printable(key.ns)},
         {"name", Printable(key.name)},
         {"uid", UidOf(object)},
         {"owners", OwnerUids(object)},
         {"status", status},
         {"reason", Printable(WithoutMarkerNumbers(reason))}}));
    if (run_.alignment) {
      nodes_.back() =
          nodes_.back()
              .With("digest", absl::StrCat(absl::Hex(ObjectDigest(object))))
              .With("initial", IsInitial(key));
    }
  }

  const ShownRun& run_;
  Checkpoint& place_;
  std::vector<Value> nodes_;
  std::map<ObjectKey, Value> waiting_;
  int64_t noticed_second_ = 0;
};

}  // namespace

absl::StatusOr<Value> ObjectPage(const ShownRun& run, uint64_t page) {
  const RunIndex& index = *run.index;
  const Range range = run.Page(page, run.ObjectPageSize());

  RECKON_ASSIGN_OR_RETURN(const proto::Event last, index.EventAt(range.last));
  RECKON_ASSIGN_OR_RETURN(Checkpoint place, index.Before(range.first));
  NodeLister lister(run, place);
  place.moment.state.ForAll([&](const ObjectKey& key, const Value& object) {
    if (index.bootstrap_version == 0 ||
        ResourceVersionOf(object) > index.bootstrap_version)
      lister.Judge(key, object);
  });
  RECKON_RETURN_IF_ERROR(index.Advance(
      place, range.last, [&](const proto::Event&, const Change* change) {
        if (change != nullptr && change->type == Change::Type::kDeleted) {
          lister.Remove(change->key, change->object);
        } else if (change != nullptr) {
          lister.Judge(change->key, change->object);
        }
        lister.NoticeTime(absl::FromUnixMicros(last.time_micros()));
      }));
  return Value::Object({{"nodes", lister.Take()}});
}

}  // namespace reckon::ui
