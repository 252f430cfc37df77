#include "drivers/protocol/remote_driver.h"

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"
#include "server/api/api.h"
#include "server/api/protobuf_answer.h"

namespace reckon {
namespace {

using sim::CallId;
using sim::Wake;

absl::Status Breach(absl::string_view what, const Value& op) {
  return absl::InvalidArgumentError(
      absl::StrCat("the driver sent ", what, ": ", ToJson(op)));
}

std::string PathOf(const Value& client_config) {
  const absl::string_view url = client_config["url"].as_string();
  const size_t slash = url.find('/', sizeof "https://" - 1);
  const absl::string_view path =
      slash == url.npos ? client_config["service"]["path"].as_string()
                        : url.substr(slash);
  return path.empty() ? "/" : std::string(path);
}

std::string LossText(const Value& loss) {
  return absl::StrCat(
      loss["lost"] == "hung" ? sim::kWorkerHung : sim::kWorkerDied,
      loss["error"].empty() ? "" : ": ", loss["error"].as_string());
}

}  // namespace

// Whose turn it is to speak, and what the processes of a run share. After a
// failure or the loss of its worker it says nothing more, so the run falls idle
// and ends.
class RemoteDriver::Conversation {
 public:
  Conversation(RemoteWorkers& workers, bool hidden_timers)
      : workers(workers), hidden_timers(hidden_timers) {}

  // Sends a command, and gives the reply without acting on it.
  Value Say(const Value& command, absl::Time now, sim::Wire* wire);
  // Acts on a reply, and on those to the answers that need no scheduling.
  void Hear(const Value& reply);
  Value Document(const HttpRequest& http, sim::Wire& wire) {
    if (wire.FailsDiscovery()) {
      return MessageFromResponse(EncodeRefusal(
          {503, "ServiceUnavailable",
           "the server is currently unable to handle the request"}));
    }
    return MessageFromResponse(documents_.Answer(http, wire.Discover()));
  }

  // Makes a panic of the loss of the worker, if that has not been told.
  void TellLoss(sim::Wire& wire, const Caller& caller) {
    if (!std::exchange(loss_is_news, false)) return;
    wire.NoteStack(loss["stack"].as_string());
    wire.Panic(caller, LossText(loss));
  }

  RemoteWorkers& workers;
  const bool hidden_timers;
  Value loss;  // The reply with `lost`, if this run has had one.
  bool loss_is_news = false;
  absl::Status status;
  absl::Time clock;  // The driver's.
  bool breaking = false;
  int64_t last_process = 0;
  std::map<int64_t, RemoteProcess*> processes;
  std::deque<std::pair<int64_t, Value>> prompt_answers;

 private:
  Documents documents_;
};

class RemoteDriver::RemoteProcess final : public sim::Process {
 public:
  RemoteProcess(Conversation& conversation, const sim::Program& program,
                sim::Wire& wire)
      : conversation_(conversation),
        wire_(wire),
        name_(program.name),
        id_(++conversation.last_process) {
    conversation_.processes[id_] = this;
    const Value fields = Value().With("program", name_);
    Tell("start",
         wire.DiscoveryIsFaulty() ? fields.With("discover", true) : fields);
  }
  ~RemoteProcess() override {
    conversation_.processes.erase(id_);
    conversation_.Hear(
        conversation_.Say(Value::Object({{"do", "crash"}, {"process", id_}}),
                          conversation_.clock, nullptr));
  }

  void Answer(CallId id, const Response& response) override {
    if (auto turn = turns_.extract(id)) {
      Begin(turn.mapped());
      resumed_ = reconciles_.at(turn.mapped()["id"].as_int()).caller;
      return Tell("turn",
                  Value::Object({{"id", turn.mapped()["id"]},
                                 {"break", std::exchange(conversation_.breaking,
                                                         false)}}));
    }
    AnswerRequest(id, response, nullptr);
  }

  void Break(CallId id, sim::Breakage breakage,
             const Response& stand_in) override {
    AnswerRequest(id, stand_in,
                  breakage == sim::Breakage::kRefused ? "refused" : "reset");
  }

  void AnswerRequest(CallId id, const Response& response, const Value& broken) {
    const auto found = calls_.find(id);
    if (found == calls_.end()) return;
    const Call& call = found->second.call;
    const bool stream = call.request.verb == Verb::kWatch && response.ok();
    const bool protobuf = found->second.protobuf;
    std::optional<HttpResponse> http;
    if (stream) {
      http = {.content_type = protobuf ? kProtobufWatchType : kJsonType};
    } else if (protobuf) {
      http = EncodeProtobufAnswer(call, response);
    }
    if (!http) http = EncodeAnswer(call, response, wire_.Now());
    resumed_ = call.request.caller;
    const Value answer = MessageFromResponse(*http)
                             .WithPathOrWithout({"broken"}, broken)
                             .With("id", found->second.id)
                             .With("stream", stream);
    if (!stream) calls_.erase(found);
    Tell("answer", answer);
  }

  void Deliver(CallId watch, const WatchEvent& event) override {
    const auto found = calls_.find(watch);
    if (found == calls_.end()) return;
    TellEvents(watch, {&event, 1},
               {.key = {found->second.call.kind->storage,
                        std::string(NamespaceOf(event.object)),
                        std::string(NameOf(event.object))},
                .write = event.sequence});
  }

  void DeliverList(CallId watch, absl::Span<const WatchEvent> events) override {
    if (calls_.contains(watch)) {
      TellEvents(watch, events, {.reason = Wake::Reason::kList});
    }
  }

  void AnswerOutside(CallId id, bool perform, int failure) override {
    const auto parked = outside_.extract(id);
    if (!parked) return;
    Value answer =
        Value::Object({{"id", parked.mapped().first}, {"perform", perform}});
    if (failure != 0) answer = answer.With("status", failure);
    if (perform) performing_.insert(parked.mapped());
    Tell("answer", answer);
  }

  void DropWatch(CallId watch) override {
    if (auto open = calls_.extract(watch)) {
      Tell("event", Value::Object({{"id", open.mapped().id}, {"last", true}}));
    }
  }

  std::optional<absl::Time> NextTimer() const override {
    if (!HidesTimers()) return timer_;
    return conversation_.clock + absl::Microseconds(1);
  }
  void FireTimers() override { Tell("tick", {}); }
  bool HidesTimers() const override { return conversation_.hidden_timers; }

  void Sleep(absl::Time limit,
             absl::FunctionRef<void(absl::Time)> on_wake) override {
    const Value reply = conversation_.Say(
        Value::Object({{"do", "sleep"}, {"until", absl::ToUnixMicros(limit)}}),
        wire_.Now(), &wire_);
    const absl::Time woke = conversation_.loss_is_news ? wire_.Now() : limit;
    conversation_.clock = std::clamp(
        absl::FromUnixMicros(reply["now"].as_int(absl::ToUnixMicros(woke))),
        wire_.Now(), limit);
    on_wake(conversation_.clock);
    conversation_.TellLoss(wire_, {.actor = name_});
    conversation_.Hear(reply);
  }

  void Review(CallId id, const WebhookCall& call) override {
    Tell("webhook", Value::Object({{"id", id},
                                   {"url", PathOf(call.client_config)},
                                   {"body", ToJson(call.review)}}));
  }
  sim::Wire& wire() const { return wire_; }
  void Resync() override {
    Tell("resync", {}, {.reason = Wake::Reason::kResync});
  }
  void LoseLease() override { Tell("depose", {}); }
  void Terminate() override { Tell("terminate", {}); }

  // `cause` is that of what the command puts in a queue.
  void Tell(absl::string_view verb, const Value& fields,
            const Wake& cause = {.reason = Wake::Reason::kList}) {
    Value command = fields.With("do", verb).With("process", id_);
    if (const std::optional<uint64_t> seed = wire_.ShuffleSeed()) {
      command = command.With("shuffle", (*seed >> 12) + 1);  // Fits a double.
    }
    const Value reply = conversation_.Say(command, wire_.Now(), &wire_);
    conversation_.TellLoss(wire_, std::exchange(resumed_, {.actor = name_}));
    timer_.reset();
    if (reply["timer"].is_int()) {
      timer_ = absl::FromUnixMicros(reply["timer"].as_int());
    }
    cause_ = cause;
    conversation_.Hear(reply);
    cause_ = {.reason = Wake::Reason::kList};
  }

  absl::Status Take(const Value& op) {
    const Value& kind = op["op"];
    if (kind == "request") return TakeRequest(op);
    if (kind == "end") return End(op);
    if (kind == "call") return TakeOutsideCall(op);
    if (kind == "called") return TakeOutsideResult(op);
    if (kind == "cancel") {
      Cancel(op["id"]);
    } else if (kind == "turn") {
      turns_[wire_.AwaitTurn(ActorIn(op), KeyIn(op))] = op;
    } else if (kind == "begin") {
      Begin(op);
    } else if (kind == "queued") {
      wakes_[{ActorIn(op), KeyIn(op)}].push_back(cause_);
    } else if (kind == "read") {
      NoteRead(op);
    } else if (kind == "review") {
      wire_.Reviewed(op["id"].as_int(), ReviewIn(op));
    } else if (kind == "panic") {
      wire_.NoteStack(op["stack"].as_string());
      wire_.Panic(CallerOf(op), op["error"].as_string());
    } else if (kind == "exit" && op.Has("error")) {
      wire_.NoteStack(op["stack"].as_string());
      wire_.GiveUp(op["error"].as_string());
    } else if (kind == "exit") {
      wire_.Exit();
    } else {
      return Breach("an unknown op", op);
    }
    return absl::OkStatus();
  }

 private:
  struct Open {
    Value id;
    Call call;
    bool protobuf = false;
    bool flowing = false;
  };
  struct Reconcile {
    Caller caller;
    ObjectKey key;
  };

  void TellEvents(CallId watch, absl::Span<const WatchEvent> events,
                  const Wake& cause) {
    Open& open = calls_.at(watch);
    std::string lines;
    for (const WatchEvent& event : events) {
      if (open.protobuf) {
        AppendProtobufEvent(open.call, event, lines);
      } else {
        AppendWatchEvent(open.call, event, !std::exchange(open.flowing, true),
                         wire_.Now(), lines);
      }
    }
    const bool last = events.back().type == WatchEvent::Type::kError;
    const Value fields =
        Value::Object({{"id", open.id}, {"body", lines}, {"last", last}});
    if (last) calls_.erase(watch);
    Tell("event", fields, cause);
  }

  absl::Status TakeOutsideCall(const Value& op) {
    const sim::OutsideCall call = {CallerOf(op), op["service"].copy_string(),
                                   op["call"].copy_string(),
                                   op["writes"].as_bool()};
    if (call.service.empty()) return Breach("a call with no service", op);
    if (op.Has("resources")) {
      wire_.NoteOutsideResources(call.service, op["resources"], nullptr);
    }
    outside_[wire_.CallOutside(call)] = {op["id"].as_int(), call};
    return absl::OkStatus();
  }

  absl::Status TakeOutsideResult(const Value& op) {
    const auto performed = performing_.extract(op["id"].as_int());
    if (!performed) return Breach("the result of no call", op);
    const sim::OutsideCall& call = performed.mapped();
    wire_.NoteOutsideResult(call, op["result"].as_string());
    if (op.Has("resources")) {
      wire_.NoteOutsideResources(call.service, op["resources"], &call.caller);
    }
    return absl::OkStatus();
  }

  absl::Status TakeRequest(const Value& op) {
    RECKON_ASSIGN_OR_RETURN(const HttpRequest http, RequestFromMessage(op));
    const auto answer_at_once = [&](const Value& answer) {
      conversation_.prompt_answers.emplace_back(id_,
                                                answer.With("id", op["id"]));
      return absl::OkStatus();
    };
    std::optional<Route> route = RouteOf(http);
    if (!route) return answer_at_once(conversation_.Document(http, wire_));
    Call call = DecodeCall(http, *std::move(route), wire_.AllKinds());
    if (!call.refusal.ok()) {
      return answer_at_once(MessageFromResponse(
          EncodeAnswer(call, Response::Refusal(call.refusal), wire_.Now())));
    }
    Request& request = call.request;
    request.caller = CallerOf(op);
    if (SendsObject(request.verb) && request.patch_type != PatchType::kApply &&
        request.options.field_manager.empty()) {
      request.options.field_manager = ActorOf(http);
    }
    const CallId id = request.verb == Verb::kWatch && call.timeout
                          ? wire_.SendWatch(request, *call.timeout)
                          : wire_.Send(request);
    if (op["optional"].as_bool()) wire_.MarkOptional(id);
    const bool protobuf =
        conversation_.workers.sends_raw_bodies() && PrefersProtobuf(http, call);
    calls_[id] = {op["id"], std::move(call), protobuf};
    return absl::OkStatus();
  }

  void Cancel(const Value& id) {
    const auto found =
        std::find_if(calls_.begin(), calls_.end(),
                     [&](const auto& each) { return each.second.id == id; });
    if (found == calls_.end()) return;
    wire_.EndWatch(found->first);
    calls_.erase(found);
  }

  void Begin(const Value& op) {
    const std::string actor = ActorIn(op);
    const ObjectKey key = KeyIn(op);
    std::vector<Wake> wakes = std::exchange(wakes_[{actor, key}], {});
    if (auto again = requeues_.extract({actor, key}); again && wakes.empty()) {
      wakes.push_back({.reason = again.mapped()});
    }
    reconciles_[op["id"].as_int()] = {
        {actor, wire_.BeginReconcile(actor, key, wakes)}, key};
  }

  absl::Status End(const Value& op) {
    const auto ended = reconciles_.extract(op["reconcile"].as_int());
    if (!ended) return Breach("the end of a reconcile that never began", op);
    const auto& [caller, key] = ended.mapped();
    const sim::ReconcileOutcome outcome = {
        op["error"].copy_string(), op["terminal"].as_bool(),
        absl::Microseconds(op["requeueAfter"].as_int())};
    requeues_[{caller.actor, key}] =
        outcome.error.empty() ? Wake::Reason::kRequeue : Wake::Reason::kRetry;
    wire_.EndReconcile(caller.reconcile, outcome);
    return absl::OkStatus();
  }

  void NoteRead(const Value& op) {
    const Kind* kind = KindIn(op);
    if (kind == nullptr) return;
    const ObjectKey key = KeyIn(op);
    std::optional<uint64_t> heard;
    if (uint64_t version = 0;
        absl::SimpleAtoi(op["resourceVersion"].as_string(), &version)) {
      heard = version;
    }
    wire_.NoteCachedRead(
        {.verb = key.name.empty() ? Verb::kList : Verb::kGet,
         .group = kind->group,
         .version = kind->version,
         .resource = kind->plural,
         .ns = key.ns,
         .name = key.name,
         .options = {.label_selector = op["labelSelector"].copy_string()},
         .caller = CallerOf(op)},
        op["count"].as_int(), heard);
  }

  static absl::StatusOr<Value> ReviewIn(const Value& op) {
    if (op["status"] == 200) return ParseJson(op["body"].as_string());
    return absl::Status(
        op["status"] == 404   ? absl::StatusCode::kNotFound
        : op["status"] == 501 ? absl::StatusCode::kUnimplemented
                              : absl::StatusCode::kUnavailable,
        absl::StrCat("the webhook answered ", op["status"].as_int(), ": ",
                     ToJson(op["body"])));
  }

  std::string ActorIn(const Value& op) const {
    return op["actor"].empty() ? name_ : op["actor"].copy_string();
  }
  const Kind* KindIn(const Value& op) const {
    const Value& object = op["object"];
    const std::shared_ptr<const Catalog> catalog = wire_.AllKinds();
    if (object.Has("apiVersion") || !object.Has("kind")) {
      return catalog->FindKind(object["apiVersion"].as_string(),
                               object["kind"].as_string());
    }
    for (const std::shared_ptr<const Kind>& kind : catalog->kinds()) {
      if (object["kind"] == kind->kind &&
          object["group"].as_string() == kind->group) {
        return kind.get();
      }
    }
    return nullptr;
  }
  ObjectKey KeyIn(const Value& op) const {
    const absl::string_view ns = op["object"]["namespace"].as_string();
    const absl::string_view name = op["object"]["name"].as_string();
    if (const Kind* kind = KindIn(op)) return kind->KeyOf(ns, name);
    return {"", std::string(ns), std::string(name)};
  }
  Caller CallerOf(const Value& op) const {
    const auto found = reconciles_.find(op["reconcile"].as_int());
    return found == reconciles_.end() ? Caller{ActorIn(op)}
                                      : found->second.caller;
  }

  Conversation& conversation_;
  sim::Wire& wire_;
  const std::string name_;
  const int64_t id_;
  // Who waits for the next command, and is blamed if the worker is then lost.
  Caller resumed_ = {.actor = name_};
  std::optional<absl::Time> timer_;
  std::map<CallId, Open> calls_;
  std::map<CallId, Value> turns_;
  // Calls to outside services, with the driver's IDs: parked, and let through.
  std::map<CallId, std::pair<int64_t, sim::OutsideCall>> outside_;
  std::map<int64_t, sim::OutsideCall> performing_;
  std::map<int64_t, Reconcile> reconciles_;
  Wake cause_ = {.reason = Wake::Reason::kList};
  // Both by actor and object.
  std::map<std::pair<std::string, ObjectKey>, std::vector<Wake>> wakes_;
  std::map<std::pair<std::string, ObjectKey>, Wake::Reason> requeues_;
};

Value RemoteDriver::Conversation::Say(const Value& command, absl::Time now,
                                      sim::Wire* wire) {
  clock = now;
  if (!status.ok() || !loss.is_null()) return {};
  Value message = command.With("now", absl::ToUnixMicros(now));
  while (true) {
    const absl::StatusOr<Value> reply = workers.Exchange(message);
    status = reply.ok() && reply->Has("fail")
                 ? absl::InvalidArgumentError((*reply)["fail"].as_string())
                 : reply.status();
    if (!status.ok()) return {};
    for (const Value& note : (*reply)["notes"].items())
      workers.AddNote(note.as_string());
    if (reply->Has("lost")) {
      loss = *reply;
      loss_is_news = true;
      return {};
    }
    if (!reply->Has("ask")) return *reply;
    const absl::StatusOr<HttpRequest> http =
        RequestFromMessage((*reply)["ask"]);
    // A timer of any process may fire during a command.
    const auto asker = processes.find((*reply)["ask"]["process"].as_int());
    message =
        http.ok() && wire != nullptr
            ? Document(*http,
                       asker == processes.end() ? *wire : asker->second->wire())
            : MessageFromResponse(
                  HttpResponse::Text(503, "this cannot be answered now"));
  }
}

void RemoteDriver::Conversation::Hear(const Value& reply) {
  for (const Value& op : reply["ops"].items()) {
    const int64_t id = op["process"].as_int();
    if (const auto found = processes.find(id); found != processes.end()) {
      status.Update(found->second->Take(op));
    } else if (id <= 0 || id > last_process) {
      status.Update(Breach("an op that names no process", op));
    }
  }
  while (!prompt_answers.empty()) {
    const auto [id, answer] = std::move(prompt_answers.front());
    prompt_answers.pop_front();
    processes.at(id)->Tell("answer", answer);
  }
}

RemoteDriver::RemoteDriver(RemoteWorkers& workers,
                           std::vector<sim::Program> programs,
                           bool hidden_timers,
                           std::set<sim::ChoiceKind> handled)
    : programs_(std::move(programs)),
      handled_(std::move(handled)),
      conversation_(std::make_unique<Conversation>(workers, hidden_timers)) {}

RemoteDriver::~RemoteDriver() = default;

void RemoteDriver::Break() { conversation_->breaking = true; }

std::unique_ptr<sim::Process> RemoteDriver::Start(const sim::Program& program,
                                                  sim::Wire& wire) const {
  return std::make_unique<RemoteProcess>(*conversation_, program, wire);
}

void RemoteDriver::BeginRun(uint64_t seed, absl::Time now) const {
  conversation_->last_process = 0;
  conversation_->loss = nullptr;
  conversation_->status.Update(conversation_->workers.Prepare());
  conversation_->Say(Value::Object({{"do", "begin"}, {"seed", seed}}), now,
                     nullptr);
}

absl::Status RemoteDriver::EndRun() const {
  conversation_->Say(Value().With("do", "end"), conversation_->clock, nullptr);
  if (std::exchange(conversation_->loss_is_news, false)) {
    conversation_->workers.AddNote(absl::StrCat(
        "once a run was over, the operator ", LossText(conversation_->loss)));
  }
  return conversation_->status;
}

}  // namespace reckon
