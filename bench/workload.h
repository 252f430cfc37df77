// What the benchmarks share: a cluster on a RocksDB log, and the patch.

#ifndef RECKON_BENCH_WORKLOAD_H_
#define RECKON_BENCH_WORKLOAD_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "engine/engine.h"
#include "log/rocks_log.h"

namespace reckon::bench {

// How many Deployments a cluster of the usual size holds.
inline constexpr int kUsualObjects = 1000;

// Changes one label to $0.
inline constexpr char kLabelPatch[] =
    R"({"metadata":{"labels":{"revision":"$0"}}})";

// A text with a number in place of its $0.
class NumberedText {
 public:
  explicit NumberedText(absl::string_view text)
      : before_(text.substr(0, text.find("$0"))),
        after_(text.substr(before_.size() + 2)) {}

  std::string With(int64_t number) const {
    return absl::StrCat(before_, number, after_);
  }

 private:
  absl::string_view before_;
  absl::string_view after_;
};

// `size` times $RECKON_BENCH_SCALE, which is 1 unless set.
int64_t Scaled(int64_t size);

// "web-0" and so on.
std::string ObjectName(int64_t index);

// The 2.8 KB Deployment, with further containers to make it `times` as large.
Value Deployment(int64_t index, int times = 1);

class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// With the default settings. Any refusal ends the program.
class Cluster {
 public:
  explicit Cluster(const std::string& path);

  RocksLog& log() { return *log_; }
  Engine& engine() { return *engine_; }

  // Gives a request that is addressed to the new object.
  Request Create(const Value& object);
  // Checks that the request changes an object.
  void Write(const Request& request);

 private:
  std::unique_ptr<RocksLog> log_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace reckon::bench

#endif  // RECKON_BENCH_WORKLOAD_H_
