// An ordered map from strings whose copies share structure.

#ifndef RECKON_MODEL_BASE_PERSISTENT_MAP_H_
#define RECKON_MODEL_BASE_PERSISTENT_MAP_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace reckon {

// An AVL tree that copies the path it changes. Copying the map is O(1).
template <typename T>
class PersistentMap {
 public:
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Whether neither has changed since one was copied from the other.
  bool SameAs(const PersistentMap& other) const { return root_ == other.root_; }

  // Null if absent. Lasts until this map changes.
  const T* Find(absl::string_view key) const {
    const Node* node = root_.get();
    while (node != nullptr) {
      const int order = key.compare(node->entry->key);
      if (order == 0) return &node->entry->value;
      node = node->children[order > 0].get();
    }
    return nullptr;
  }

  void Set(absl::string_view key, T value) {
    root_ = Insert(root_, std::make_shared<const Entry>(
                              Entry{std::string(key), std::move(value)}));
  }

  void Erase(absl::string_view key) {
    if (Find(key) == nullptr) return;
    root_ = Remove(root_, key);
    --size_;
  }

  // Calls `visit(key, value)` in order, from the first key not below `first`,
  // until it returns false. The map must not change meanwhile.
  template <typename Visit>
  void ForEachFrom(absl::string_view first, Visit visit) const {
    Walk(root_.get(), first, visit);
  }

  // Calls `visit(key, value)` for each key that starts with `prefix`.
  template <typename Visit>
  void ForEachWithPrefix(absl::string_view prefix, Visit visit) const {
    ForEachFrom(prefix, [&](absl::string_view key, const T& value) {
      if (key.substr(0, prefix.size()) != prefix) return false;
      visit(key, value);
      return true;
    });
  }

 private:
  struct Entry {
    std::string key;
    T value;
  };
  struct Node;
  using EntryPtr = std::shared_ptr<const Entry>;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    EntryPtr entry;
    Tree children[2];
    int height;
  };

  static int Height(const Tree& tree) { return tree ? tree->height : 0; }

  // A node with `near` on `side` (0 is left) and `far` on the other.
  static Tree Make(EntryPtr entry, int side, Tree near, Tree far) {
    auto node = std::make_shared<Node>();
    node->entry = std::move(entry);
    node->height = std::max(Height(near), Height(far)) + 1;
    node->children[side] = std::move(near);
    node->children[1 - side] = std::move(far);
    return node;
  }

  // As Make, for subtrees whose heights differ by up to 2.
  static Tree Balance(EntryPtr entry, int side, Tree near, Tree far) {
    if (Height(far) > Height(near)) {
      std::swap(near, far);
      side = 1 - side;
    }
    if (Height(near) <= Height(far) + 1) {
      return Make(std::move(entry), side, std::move(near), std::move(far));
    }
    const Tree& outer = near->children[side];
    const Tree& inner = near->children[1 - side];
    if (Height(outer) >= Height(inner)) {
      return Make(near->entry, side, outer,
                  Make(std::move(entry), side, inner, std::move(far)));
    }
    return Make(inner->entry, side,
                Make(near->entry, side, outer, inner->children[side]),
                Make(std::move(entry), side, inner->children[1 - side],
                     std::move(far)));
  }

  Tree Insert(const Tree& tree, EntryPtr entry) {
    if (!tree) {
      ++size_;
      return Make(std::move(entry), 0, nullptr, nullptr);
    }
    const int order = entry->key.compare(tree->entry->key);
    if (order == 0) {
      return Make(std::move(entry), 0, tree->children[0], tree->children[1]);
    }
    const int side = order > 0;
    return Balance(tree->entry, side,
                   Insert(tree->children[side], std::move(entry)),
                   tree->children[1 - side]);
  }

  static Tree Remove(const Tree& tree, absl::string_view key) {
    const int order = key.compare(tree->entry->key);
    if (order != 0) {
      const int side = order > 0;
      return Balance(tree->entry, side, Remove(tree->children[side], key),
                     tree->children[1 - side]);
    }
    if (!tree->children[1]) return tree->children[0];
    const Node* next = tree->children[1].get();
    while (next->children[0]) next = next->children[0].get();
    return Balance(next->entry, 1, Remove(tree->children[1], next->entry->key),
                   tree->children[0]);
  }

  template <typename Visit>
  static bool Walk(const Node* node, absl::string_view first, Visit& visit) {
    if (node == nullptr) return true;
    const absl::string_view key = node->entry->key;
    if (key < first) return Walk(node->children[1].get(), first, visit);
    return Walk(node->children[0].get(), first, visit) &&
           visit(key, node->entry->value) &&
           Walk(node->children[1].get(), "", visit);
  }

  Tree root_;
  size_t size_ = 0;
};

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_PERSISTENT_MAP_H_
