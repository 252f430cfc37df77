// Finds the single faults of a run.

#ifndef RECKON_SIM_SEARCH_SURVEYOR_H_
#define RECKON_SIM_SEARCH_SURVEYOR_H_

#include <cstdint>
#include <vector>

#include "sim/run/chooser.h"

namespace reckon::sim {

// Follows the plain order, and notes each single choice worth trying on it.
class Surveyor final : public Chooser {
 public:
  size_t Pick(absl::Span<const Action* const> ready) override;
  std::optional<ChoiceKind> Fail(const Action& request,
                                 absl::Span<const ChoiceKind> legal) override;
  std::optional<Choice> Inject(const Action& last, bool idle,
                               Options options) override;

  // The kinds take turns, so that any prefix tries all of them.
  std::vector<Choice> Choices() const;
  // How many actions the run had, apart from its idle polling.
  uint64_t length() const { return length_; }

 private:
  void Note(const Action& action, Choice choice);

  std::vector<Choice> found_;
  // Those about an informer's own requests, which find the least, go last.
  std::vector<Choice> on_informers_;
  uint64_t length_ = 0;
  bool polling_ = false;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SURVEYOR_H_
