#include "sim/controller/controllers.h"

#include <algorithm>
#include <deque>
#include <list>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "sim/controller/informer.h"
#include "sim/controller/task.h"
#include "sim/controller/work_queue.h"

namespace reckon::sim {
namespace {

using Source = ControllerSpec::Source;

struct Controller {
  const ControllerSpec& spec;
  const Informer* primary = nullptr;       // Of its For kind.
  std::vector<const Informer*> informers;  // One for each source.
  WorkQueue queue;
  CallId turn = 0;

  ObjectKey KeyOf(const NamespacedName& name) const {
    return {primary ? primary->kind().storage : "", name.ns, name.name};
  }
  bool MayStart() const {
    return !spec.options.wait_for_cache_sync ||
           std::all_of(informers.begin(), informers.end(),
                       [](const Informer* each) { return each->synced(); });
  }
};

struct Notification {
  const Informer* informer;
  ObjectEvent event;
  Wake wake;
};

std::vector<NamespacedName> NamesFor(const Controller& controller,
                                     const Source& source, const Client& client,
                                     const ObjectEvent& event) {
  for (const Predicate& predicate : source.predicates) {
    if (!predicate(event)) return {};
  }
  if (source.role == Source::Role::kWatches) {
    return source.handler(client, event);
  }
  if (source.role == Source::Role::kFor) {
    return {NamespacedName::Of(event.object)};
  }
  std::vector<NamespacedName> names;
  const Kind& kind = controller.primary->kind();
  for (const Value& object : {event.old, event.object}) {
    const Value& owner = ControllerOf(object);
    if (owner["kind"] == kind.kind &&
        GroupVersion::Parse(owner["apiVersion"].as_string()).group ==
            kind.group) {
      names.push_back({std::string(kind.namespaced ? NamespaceOf(object) : ""),
                       owner["name"].copy_string()});
    }
  }
  return names;
}

// A manager, with its informers, queues and workers.
class ManagerProcess final : public Process {
 public:
  ManagerProcess(std::string name, const Setup& setup, Wire& wire)
      : name_(std::move(name)), wire_(wire) {
    const auto thrown = CatchAll([&] {
      setup(manager_);
      for (const ControllerSpec& spec : manager_.controllers()) Add(spec);
    });
    if (thrown) wire_.GiveUp(absl::StrCat("set-up ", *thrown));
  }

  ~ManagerProcess() override {
    crashed_ = true;
    tasks_.clear();
  }

  void Answer(CallId call, const Response& response) override {
    if (Informer* informer = InformerAwaiting(call)) informer->Answer(response);
    for (Task& task : tasks_) {
      if (task.call() == call) task.Answer(response);
    }
    for (Controller& controller : controllers_) {
      if (controller.turn == call && !terminating_) StartReconcile(controller);
    }
    RunUntilIdle();
  }

  void Deliver(CallId watch, const WatchEvent& event) override {
    InformerAwaiting(watch)->Deliver(event);
    RunUntilIdle();
  }

  void DropWatch(CallId watch) override { InformerAwaiting(watch)->Rewatch(); }

  std::optional<absl::Time> NextTimer() const override {
    std::optional<absl::Time> next = exits_at_;
    const auto consider = [&](std::optional<absl::Time> due) {
      if (due && (!next || *due < *next)) next = due;
    };
    for (const Informer& informer : informers_) consider(informer.NextTimer());
    for (const Task& task : tasks_) consider(task.NextTimer());
    for (const Controller& each : controllers_)
      consider(each.queue.NextTimer());
    return next;
  }

  void FireTimers() override {
    if (exits_at_ && *exits_at_ <= wire_.Now()) return wire_.Exit();
    for (Informer& informer : informers_) informer.FireTimers();
    for (Task& task : tasks_) task.FireTimers();
    for (Controller& each : controllers_) each.queue.FireTimers(wire_.Now());
    RunUntilIdle();
  }

  void Resync() override {
    for (Controller& controller : controllers_) {
      if (controller.primary == nullptr) continue;
      for (const auto& [name, object] : controller.primary->objects()) {
        controller.queue.Add(name, {.reason = Wake::Reason::kResync});
      }
    }
    RunUntilIdle();
  }

  void LoseLease() override {
    exits_at_ = wire_.Now() + manager_.shutdown_grace();
    FireTimers();
  }

  // As when a manager's context ends: no reconcile begins, and the requests of
  // those that are under way fail.
  void Terminate() override {
    terminating_ = true;
    for (Task& task : tasks_) task.Cancel();
    RunUntilIdle();
  }

 private:
  void Add(const ControllerSpec& spec) {
    if (!spec.reconciler) {
      throw std::logic_error(absl::StrCat("controller ", spec.name,
                                          ": call Complete with a reconciler"));
    }
    controllers_.push_back(
        {.spec = spec,
         .queue = {spec.options.first_retry, spec.options.longest_retry}});
    Controller& controller = controllers_.back();
    for (const Source& source : spec.sources) {
      const Kind* kind =
          catalog_->FindKind(source.type.api_version, source.type.kind);
      if (kind == nullptr) {
        throw std::logic_error(absl::StrCat(
            "controller ", spec.name, ": ", NoKindMatch(source.type).message(),
            "; add its CRD to the scenario's objects"));
      }
      controller.informers.push_back(&InformerOf(*kind));
      if (source.role == Source::Role::kFor) {
        controller.primary = controller.informers.back();
      }
    }
  }

  const Informer& InformerOf(const Kind& kind) {
    for (const Informer& informer : informers_) {
      if (informer.kind().api_version == kind.api_version &&
          informer.kind().kind == kind.kind) {
        return informer;
      }
    }
    return informers_.emplace_back(
        kind, name_, wire_,
        [this, index = informers_.size()](ObjectEvent event, Wake wake) {
          notifications_.push_back(
              {&informers_[index], std::move(event), std::move(wake)});
        });
  }

  Informer* InformerAwaiting(CallId call) {
    for (Informer& informer : informers_) {
      if (informer.call() == call) return &informer;
    }
    return nullptr;
  }

  void Spawn(Caller caller, bool wait_for_sync,
             std::function<void(const Client&)> code) {
    tasks_.emplace_back(
        wire_,
        [this](const Kind& kind) -> const Informer& {
          return InformerOf(kind);
        },
        std::move(caller), wait_for_sync, std::move(code));
  }

  // Handlers may block on the client, so they too run in a task, in order.
  void Dispatch(const Client& client) {
    for (; !notifications_.empty() && !crashed_; notifications_.pop_front()) {
      const Notification& next = notifications_.front();
      for (Controller& controller : controllers_) {
        for (size_t index = 0; index < controller.informers.size(); ++index) {
          if (controller.informers[index] != next.informer) continue;
          for (const NamespacedName& name :
               NamesFor(controller, controller.spec.sources[index], client,
                        next.event)) {
            controller.queue.Add(name, next.wake);
          }
        }
      }
    }
    dispatching_ = false;
  }

  void StartReconcile(Controller& controller) {
    controller.turn = 0;
    const NamespacedName name = controller.queue.front();
    const uint64_t number = wire_.BeginReconcile(
        controller.spec.name, controller.KeyOf(name), controller.queue.Take());
    Spawn({.actor = controller.spec.name, .reconcile = number},
          controller.spec.options.wait_for_cache_sync,
          [this, &controller, name, number](const Client& client) {
            const Result result = controller.spec.reconciler(client, name);
            if (crashed_) return;
            wire_.EndReconcile(number, result.outcome());
            controller.queue.Done(name, result.outcome(), wire_.Now());
          });
  }

  void RunUntilIdle() {
    if (!notifications_.empty() && !std::exchange(dispatching_, true)) {
      Spawn({.actor = name_}, true,
            [this](const Client& client) { Dispatch(client); });
    }
    for (auto task = tasks_.begin(); task != tasks_.end();) {
      task->Run();
      if (task->panicked()) return;
      task = task->finished() ? tasks_.erase(task) : std::next(task);
    }
    if (terminating_) {
      if (std::none_of(tasks_.begin(), tasks_.end(),
                       [](const Task& task) { return task.call() != 0; }))
        wire_.Exit();
      return;
    }
    for (Controller& controller : controllers_) {
      const size_t workers = controller.spec.options.max_concurrent_reconciles;
      if (controller.turn == 0 && !controller.queue.empty() &&
          controller.queue.active() < workers && controller.MayStart()) {
        controller.turn = wire_.AwaitTurn(
            controller.spec.name, controller.KeyOf(controller.queue.front()));
      }
    }
  }

  const std::string name_;
  Wire& wire_;
  const std::shared_ptr<const Catalog> catalog_ = wire_.Discover();
  Manager manager_;
  std::deque<Informer> informers_;
  std::deque<Controller> controllers_;
  std::deque<Notification> notifications_;
  std::list<Task> tasks_;
  std::optional<absl::Time> exits_at_;
  bool dispatching_ = false;
  bool terminating_ = false;
  bool crashed_ = false;
};

}  // namespace

Controllers& Controllers::Add(std::string name, Setup setup) {
  entries_[std::move(name)] = {std::move(setup), false};
  return *this;
}

Controllers& Controllers::AddTrusted(std::string name, Setup setup) {
  entries_[std::move(name)] = {std::move(setup), true};
  return *this;
}

std::vector<Program> Controllers::programs() const {
  std::vector<Program> programs;
  for (const auto& [name, entry] : entries_) {
    programs.push_back({name, entry.trusted});
  }
  return programs;
}

std::unique_ptr<Process> Controllers::Start(const Program& program,
                                            Wire& wire) const {
  return std::make_unique<ManagerProcess>(
      program.name, entries_.at(program.name).setup, wire);
}

}  // namespace reckon::sim
