// Which write set each line of the files that an object holds.

#ifndef RECKON_UI_LINE_BLAME_H_
#define RECKON_UI_LINE_BLAME_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/state.h"
#include "inspect/blame.h"
#include "log/event_log.h"
#include "model/value.h"

namespace reckon::ui {

class LineBlame {
 public:
  using Origins = std::vector<std::shared_ptr<const Authorship>>;

  // Give it the object's writes in order. It also gives each to `blame`.
  void Add(const proto::Event& event, const Change& change, Blame& blame);

  // One for each of the field's FileLines; null if one write set them all.
  const Origins* Of(const BlamedField& field) const;

 private:
  struct File {
    uint64_t written;
    Origins origins;
  };

  // Those that have been edited, by their paths, which outlast a list's order.
  std::map<std::string, std::shared_ptr<const File>> files_;
};

}  // namespace reckon::ui

#endif  // RECKON_UI_LINE_BLAME_H_
