#include "analyzer/model/Obligations.h"

#include "analyzer/model/Recorder.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::model {

void Obligations::close(OpId id, Closure how) {
  if (const auto found = states.find(id); found != states.end())
    found->second = std::max(found->second, how);
}

void Obligations::merge(const Obligations &other) {
  for (const auto &[id, state] : other.states) {
    open(id);
    close(id, state);
  }
}

std::vector<OpId> Obligations::stillOpen() const {
  std::vector<OpId> open;
  for (const auto &[id, state] : states)
    if (state == Closure::Open)
      open.push_back(id);
  llvm::sort(open);
  return open;
}

void Obligations::settle(const Kernel &kernel, Ledger &ledger) const {
  const bool explained = ledger.has(Reason::StoppedAtFinding) || ledger.hasGap();
  Recorder recorder(kernel, ledger);
  for (const OpId id : stillOpen())
    if (const Op &op = kernel.ops[id]; op.kind == OpKind::Unmodelled)
      recorder.record(Reason::Unmodelled, op.site, kernel.notes[op.immediate]);
    else if (!explained)
      recorder.record(Reason::Unreached, op.site);
}

} // namespace warpcheck::model
