#include "sim/search/options.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "sim/search/flags.h"

namespace reckon::sim {
namespace {

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    setenv(name, value, 1);
  }
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

TEST(OptionsTest, ASwitchOfZeroIsOff) {
  for (const char* off : {"0", "false", "no"}) {
    const ScopedVariable guided("RECKON_GUIDED", off);
    const ScopedVariable trap("RECKON_BREAK", off);
    const ReplayVariables replay =
        ReadReplayVariables({.guided = true}).value();
    EXPECT_FALSE(replay.guided);
    EXPECT_FALSE(replay.trap);
  }
  const ScopedVariable guided("RECKON_GUIDED", "1");
  EXPECT_TRUE(ReadReplayVariables()->guided);
}

TEST(OptionsTest, AFlagOverridesAVariableAndThatTheCode) {
  const ScopedVariable seeds("RECKON_SEEDS", "7");
  const ScopedVariable workers("RECKON_WORKERS", "3");
  const SearchOptions options =
      ReadSearchFlags(
          [](const std::string& flag) { return flag == "--seeds" ? "9" : ""; },
          {.first_seed = 4, .seeds = 5, .workers = 1})
          ->options;
  EXPECT_EQ(options.first_seed, 4);
  EXPECT_EQ(options.workers, 3);
  EXPECT_EQ(options.seeds, 9);
}

TEST(OptionsTest, ABadValueIsNamedAsItWasGiven) {
  const ScopedVariable seeds("RECKON_SEEDS", "-1");
  SearchOptions options;
  EXPECT_EQ(ReadSearchVariables(options).message(),
            "RECKON_SEEDS takes a whole number, and not \"-1\"");
  const ScopedVariable guided("RECKON_GUIDED", "maybe");
  EXPECT_EQ(ReadReplayVariables().status().message(),
            "RECKON_GUIDED takes 1 or 0, and not \"maybe\"");
}

}  // namespace
}  // namespace reckon::sim
