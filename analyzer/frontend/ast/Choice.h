#pragma once

#include "analyzer/frontend/ast/Reach.h"
#include "analyzer/model/Launch.h"
#include "analyzer/model/Ledger.h"
#include "analyzer/model/Options.h"

#include <llvm/ADT/DenseSet.h>

namespace warpcheck::frontend {

struct Instantiation {
  const clang::FunctionDecl *function = nullptr;
  std::vector<const Summary *> needs;
  llvm::ArrayRef<model::Launch> launches;
};

/// Picks the instantiations of one kernel that are worth running: a few in any case, and more only while
/// they bring new barriers, new uses of shared memory, new block shapes or new combinations of flags.
class Choice {
public:
  Choice(std::vector<Instantiation> all, const Options &options);

  /// Those to run next; empty when there are enough.
  std::vector<const Instantiation *> next(model::Ledger &ledger);

  /// Once next() is empty: the others that share memory or synchronize, a few at a time.
  std::vector<const Instantiation *> nextToProve(model::Ledger &ledger);

  /// Says that one of them only traps, so that next() gives another in its place.
  void discard(const Instantiation &instantiation);

private:
  enum class State : uint8_t { Waiting, Taken, Discarded, Proving };
  struct Entry {
    State state = State::Waiting;
    llvm::DenseSet<uint64_t> sensitive; ///< sites and block shapes
    llvm::DenseSet<uint64_t> branches;
    uint64_t combination = 0; ///< of its sites and of all else that flags decide; 0 if it has no site
    size_t size = 0;

    bool needsProof() const { return state == State::Waiting && !sensitive.empty(); }
  };
  /// With whether any has a site or a shape that those taken so far lack.
  std::optional<std::pair<size_t, bool>> best() const;
  size_t count(State state) const;

  std::vector<Instantiation> candidates;
  std::vector<Entry> entries;
  bool takesAll;
  double budget;
};

} // namespace warpcheck::frontend
