#pragma once

#include "analyzer/smt/Term.h"

#include <llvm/ADT/SmallVector.h>

#include <variant>
#include <vector>

namespace warpcheck::smt {

/// An array by node id whose contents mean nothing. It is borrowed from a pool, so it seldom has to grow.
class ScratchIndex {
public:
  ScratchIndex() {
    if (!spare.empty()) {
      slots = std::move(spare.back());
      spare.pop_back();
    }
  }
  ScratchIndex(ScratchIndex &&) = default;
  ScratchIndex(const ScratchIndex &) = delete;
  ScratchIndex &operator=(ScratchIndex &&) = default;
  ScratchIndex &operator=(const ScratchIndex &) = delete;
  ~ScratchIndex() {
    if (!slots.empty())
      spare.push_back(std::move(slots));
  }

  uint32_t get(uint32_t id) const { return id < slots.size() ? slots[id] : 0; }
  void set(uint32_t id, uint32_t value) {
    if (id >= slots.size())
      slots.resize(id + 1024);
    slots[id] = value;
  }

private:
  static inline thread_local std::vector<std::vector<uint32_t>> spare;
  std::vector<uint32_t> slots;
};

/// A map from the nodes of one factory that needs no hashing, and no time to clear: a slot of the index
/// counts only if the entry that it names is that node's (Briggs and Torczon's sparse set).
template <class Value = std::monostate>
class NodeMap {
public:
  const Value *find(const Node &node) const {
    const uint32_t position = index.get(node.id);
    return position < entries.size() && entries[position].node == &node ? &entries[position].value : nullptr;
  }
  void set(const Node &node, Value value = {}) {
    index.set(node.id, entries.size());
    entries.push_back({&node, value});
  }
  void clear() { entries.clear(); }

private:
  struct Entry {
    const Node *node;
    [[no_unique_address]] Value value;
  };

  ScratchIndex index;
  llvm::SmallVector<Entry, 64> entries;
};

} // namespace warpcheck::smt
