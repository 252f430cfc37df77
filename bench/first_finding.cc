// Searches one buggy controller of the gallery, which first makes 100 sound
// writes, and exits as soon as a failure is known:
//
//   first_finding          prints the names
//   first_finding NAME     gives status 1 if the default budget misses it
//
// tools/bench also builds it against the first release, so it uses nothing
// newer.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "examples/gallery/pairs.h"
#include "model/object.h"
#include "sim/search/search.h"

namespace reckon::sim::gallery {
namespace {

Scenario BehindSoundWrites(const Pair& pair) {
  Scenario scenario = LoadScenario(absl::StrCat("examples/gallery/scenarios/",
                                                pair.name, ".yaml"))
                          .value();
  if (pair.make != FailedReadAsEmpty) scenario.invariants.clear();
  const auto mark = [](Value& object) {
    object = object.WithPath({"metadata", "annotations", kMarksNotes}, "yes");
  };
  for (Value& object : scenario.objects) mark(object);
  for (Step& step : scenario.steps) {
    if (step.kind == Step::Kind::kApply) mark(step.object);
  }
  for (int index = 0; index < 100; ++index) {
    scenario.objects.push_back(
        kConfigMap.New({"default", absl::StrCat("note-", index)})
            .WithPath({"metadata", "labels", "note"}, "unmarked"));
  }
  return scenario;
}

// A worker's CPU time counts for this process once it has been waited for.
[[noreturn]] void ExitWithWorkers() {
  std::ifstream children(
      absl::StrCat("/proc/self/task/", getpid(), "/children"));
  for (pid_t child = 0; children >> child;) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  _exit(0);
}

int Main(absl::string_view name) {
  for (const Pair& pair : kPairs) {
    if (pair.warns || pair.variant != nullptr) continue;
    if (name.empty()) std::cout << pair.name << "\n";
    if (name != pair.name) continue;
    SearchOptions options = {.stop_at_first = true, .workers = 1};
    options.on_progress = [](const Report& report) {
      if (!report.failures.empty()) ExitWithWorkers();
    };
    return Search(BehindSoundWrites(pair), pair.make(false), options)
        .value()
        .failures.empty();
  }
  return name.empty() ? 0 : 2;
}

}  // namespace
}  // namespace reckon::sim::gallery

int main(int argc, char** argv) {
  return reckon::sim::gallery::Main(argc > 1 ? argv[1] : "");
}
