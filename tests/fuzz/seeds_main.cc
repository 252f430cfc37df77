// Tries each seed of a file. A seed is a line, or the C string that it quotes.
// One that is no longer well formed fails, since it would check nothing.

#include <fstream>
#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "tests/fuzz/target.h"

int main(int argc, char** argv) {
  RECKON_CHECK(argc == 2);
  std::ifstream file(argv[1]);
  int passed = 0;
  int failed = 0;
  for (std::string line; std::getline(file, line);) {
    std::string seed = line;
    if (line.starts_with('"')) {
      RECKON_CHECK(absl::CUnescape(line.substr(1, line.size() - 2), &seed));
    }
    if (reckon::fuzz::Try(seed)) {
      ++passed;
    } else {
      std::cout << "Refused: " << line << "\n";
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return passed == 0 || failed > 0;
}
