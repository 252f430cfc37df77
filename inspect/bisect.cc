#include "inspect/bisect.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/cel/expression.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

// The API's limit would make a search of a large cluster fail.
constexpr uint64_t kCostLimit = 1'000'000'000'000;

class Bisector {
 public:
  Bisector(const BisectQuery& query, cel::Expression expression)
      : query_(query), expression_(std::move(expression)) {}

  absl::StatusOr<Bisection> Run(const EventLog& log) {
    if (moment_.sequence > 0) TryStart();
    RECKON_RETURN_IF_ERROR(Replay(
        log, moment_, [&](const proto::Event& event, const Change* change) {
          if (event.sequence() > query_.last_event) return false;
          if (change != nullptr && query_.admits(change->key)) Try(*change);
          return !found_.until && !(found_.first && of_change_);
        }));
    if (answered_) found_.error.clear();
    return found_;
  }

 private:
  void TryStart() {
    const Value objects = Objects();
    const auto check = [&](const ObjectKey& key, const Value& object) {
      if (found_.first || !Holds(objects, object, object)) return;
      found_ = {moment_.position(), key, /*from_the_start=*/true};
    };
    if (!of_object_) return check({}, nullptr);
    moment_.state.ForAll([&](const ObjectKey& key, const Value& object) {
      if (query_.admits(key)) check(key, object);
    });
  }

  void Try(const Change& change) {
    if (found_.first &&
        (of_change_ || (of_object_ && change.key != found_.key))) {
      return;
    }
    const bool holds =
        Holds(Objects(), moment_.state.Get(change.key), change.previous);
    if (holds && !found_.first) {
      found_.first = moment_.position();
      if (of_object_) found_.key = change.key;
    } else if (!holds && found_.first) {
      found_.until = moment_.position();
    }
  }

  Value Objects() const {
    if (!of_all_) return nullptr;
    std::vector<Value> objects;
    moment_.state.ForAll([&](const ObjectKey& key, const Value& object) {
      if (query_.admits(key)) objects.push_back(object);
    });
    return Value::Array(std::move(objects));
  }

  bool Holds(const Value& objects, const Value& object, const Value& old) {
    const absl::StatusOr<bool> holds =
        expression_.Test({objects, object, old}, kCostLimit);
    answered_ |= holds.ok();
    // The error for an object tells more than that for its absence.
    if (!holds.ok() && (found_.error.empty() || !object.is_null())) {
      found_.error = std::string(holds.status().message());
    }
    return holds.value_or(false);
  }

  const BisectQuery& query_;
  const cel::Expression expression_;
  const bool of_all_ = expression_.Uses("objects");
  const bool of_change_ = expression_.Uses("oldObject");
  const bool of_object_ = of_change_ || expression_.Uses("object");
  Moment moment_ = query_.from;
  Bisection found_;
  bool answered_ = false;
};

}  // namespace

absl::StatusOr<Bisection> Bisect(const EventLog& log,
                                 const BisectQuery& query) {
  RECKON_ASSIGN_OR_RETURN(
      cel::Expression expression,
      cel::Expression::Compile(query.expression,
                               {"objects", "object", "oldObject"}));
  const std::string type = expression.result_type();
  if (type != "bool" && type != "dyn") {
    return absl::InvalidArgumentError(
        absl::StrCat("it gives ", type, ", and not true or false"));
  }
  return Bisector(query, std::move(expression)).Run(log);
}

}  // namespace reckon
