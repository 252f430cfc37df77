#include "ui/explanations.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/time.h"
#include "engine/secrets/marker.h"
#include "inspect/readiness.h"
#include "inspect/why.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon::ui {
namespace {

constexpr uint64_t kMostReadAtOnce = 16384;

// Work is counted in events read, so that a report does not depend on a clock.
constexpr uint64_t kWorkOfSeek = 100;
constexpr uint64_t kWorkOfExplanation = 5;
constexpr uint64_t kMostWork = 400000;

Value ReasonsJson(const std::vector<Reason>& reasons) {
  std::vector<Value> items;
  items.reserve(reasons.size());
  for (const Reason& reason : reasons) {
    items.push_back(Value::Object(
        {{"text", Printable(WithoutMarkerNumbers(reason.message))},
         {"at", reason.event},
         {"causes", ReasonsJson(reason.causes)}}));
  }
  return Value::Array(std::move(items));
}

absl::StatusOr<Value> WhyJson(Inquiry& inquiry, const Catalog& catalog,
                              const ObjectKey& key) {
  RECKON_ASSIGN_OR_RETURN(const Explanation why,
                          Explain(inquiry, catalog, key));
  const uint64_t at = inquiry.moment().sequence;
  return Value::Object({{"from", at},
                        {"to", at},
                        {"status", why.status},
                        {"reasons", ReasonsJson(why.reasons)}});
}

// Reads from memory what the index has loaded, and counts the work.
class MeteredLog : public EventLog {
 public:
  MeteredLog(const RunIndex& index, uint64_t& work)
      : index_(index), work_(work) {}

  uint64_t head() const override { return index_.log.head(); }
  absl::Status Scan(
      uint64_t first,
      absl::FunctionRef<bool(const proto::Event&)> visit) const override {
    for (; index_.IsLoaded(first); ++first) {
      ++work_;
      RECKON_ASSIGN_OR_RETURN(const proto::Event event, index_.EventAt(first));
      if (!visit(event)) return absl::OkStatus();
    }
    work_ += kWorkOfSeek;
    return index_.log.Scan(first, [&](const proto::Event& event) {
      ++work_;
      return visit(event);
    });
  }
  absl::StatusOr<std::vector<Position>> ListSnapshots() const override {
    return index_.log.ListSnapshots();
  }
  absl::StatusOr<std::string> ReadSnapshot(Position position) const override {
    work_ += index_.most_objects;
    return index_.log.ReadSnapshot(position);
  }
  absl::Status Append(absl::Span<const proto::Event>) override {
    return ReadOnly();
  }
  absl::Status PutSnapshot(Position, absl::string_view) override {
    return ReadOnly();
  }

 private:
  static absl::Status ReadOnly() {
    return absl::FailedPreconditionError("the log is read-only");
  }

  const RunIndex& index_;
  uint64_t& work_;
};

class AheadExplainer {
 public:
  explicit AheadExplainer(const ShownRun& run)
      : run_(run), index_(*run.index) {}

  absl::StatusOr<Explanations> Run() {
    // Objects in trouble have a budget to themselves.
    std::array<uint64_t, 2> spent = {};
    for (uint64_t at = run_.range.first; at <= run_.range.last; ++at) {
      const bool matters =
          at == run_.range.last ||
          absl::c_any_of(index_.findings, [&](const RunIndex::Finding& each) {
            return each.at == at;
          });
      const uint64_t earned =
          kMostWork * (at - run_.range.first) / run_.range.size();
      for (const bool troubled : {true, false}) {
        if (!matters && spent[troubled] > earned) continue;
        RECKON_RETURN_IF_ERROR(inquiry_.Read(at));
        work_ = 0;
        RECKON_RETURN_IF_ERROR(ExplainAll(
            troubled, matters && troubled ? 4 * kMostWork : kMostWork / 2));
        spent[troubled] += work_;
      }
    }
    return std::move(found_);
  }

 private:
  absl::Status ExplainAll(bool troubled, uint64_t most_work) {
    const Catalog& catalog = *catalogs_.For(inquiry_.moment().state);
    const absl::Time now = absl::FromUnixMicros(
        inquiry_.EventAt(inquiry_.moment().sequence).time_micros());
    for (const ObjectKey& key : index_.keys) {
      if (++work_ > most_work + index_.keys.size()) break;
      if (key.name.empty() || !IsShown(key) ||
          IsTroubled(key, catalog, now) != troubled)
        continue;
      work_ += kWorkOfExplanation;
      RECKON_ASSIGN_OR_RETURN(const Value why, WhyJson(inquiry_, catalog, key));
      std::vector<Value>& whys = found_[IdOf(key)];
      if (!whys.empty() &&
          whys.back()["to"].as_int() + 1 == why["to"].as_int() &&
          whys.back()["status"] == why["status"] &&
          whys.back()["reasons"] == why["reasons"]) {
        whys.back() = whys.back().With("to", why["to"]);
      } else {
        whys.push_back(why);
      }
    }
    return absl::OkStatus();
  }

  bool IsShown(const ObjectKey& key) const {
    if (inquiry_.lives().AttemptsOn(key).refused_writes.last >=
        run_.range.first)
      return true;
    const Lifetime* life = inquiry_.lives().Find(key);
    if (life == nullptr) return false;
    return life->removed != 0
               ? life->removed >= run_.range.first
               : ResourceVersionOf(life->object) > index_.bootstrap_version;
  }

  bool IsTroubled(const ObjectKey& key, const Catalog& catalog,
                  absl::Time now) const {
    const Attempts attempts = inquiry_.lives().AttemptsOn(key);
    if (attempts.refused_writes.last != 0 ||
        attempts.failed_reconciles.last != 0)
      return true;
    const Value& object = inquiry_.moment().state.Get(key);
    return !object.is_null() &&
           JudgeStored(catalog, key, object, now).verdict != Verdict::kCurrent;
  }

  const ShownRun& run_;
  const RunIndex& index_;
  uint64_t work_ = 0;
  MeteredLog log_{index_, work_};
  Inquiry inquiry_{log_, index_.survey};
  CatalogCache catalogs_{index_.survey.catalog()->release()};
  Explanations found_;
};

}  // namespace

absl::StatusOr<Value> LiveExplainer::Ask(const RunIndex& index, uint64_t at,
                                         absl::string_view id) {
  const auto key = index.key_numbers.find(id);
  if (key == index.key_numbers.end()) return Value();
  if (inquiry_ == nullptr || inquiry_->moment().sequence > at) {
    inquiry_ = std::make_unique<Inquiry>(index.log, index.survey);
    catalogs_ = CatalogCache(index.survey.catalog()->release());
  }
  const Moment& moment = inquiry_->moment();
  RECKON_RETURN_IF_ERROR(
      inquiry_->Read(std::min(at, moment.sequence + kMostReadAtOnce)));
  if (moment.sequence < at) return Value("reading");
  return WhyJson(*inquiry_, *catalogs_.For(moment.state),
                 index.keys[key->second]);
}

absl::StatusOr<Explanations> ExplainAhead(const ShownRun& run) {
  return AheadExplainer(run).Run();
}

}  // namespace reckon::ui
