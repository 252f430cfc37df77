// Searches or replays one controller of the gallery:
//
//   gallery explore scenarios/old_spec.yaml --controllers old_spec/buggy

#include <deque>

#include "absl/strings/str_cat.h"
#include "examples/gallery/pairs.h"
#include "sim/search_main.h"

int main(int argc, char** argv) {
  namespace sim = reckon::sim;
  std::deque<sim::Controllers> all;
  std::map<std::string, const sim::Driver*> drivers;
  for (const sim::gallery::Pair& pair : sim::gallery::kPairs) {
    for (const bool fixed : {false, true}) {
      drivers[absl::StrCat(pair.name, fixed ? "/fixed" : "/buggy")] =
          &all.emplace_back(pair.make(fixed));
    }
  }
  return sim::SearchMain(argc, argv, drivers);
}
