#include "checkers/sync/Mutants.h"

#include "analyzer/model/Source.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace warpcheck::checkers::sync {
namespace {

using model::Kernel;
using model::Op;
using model::OpKind;
using model::Role;

constexpr llvm::StringLiteral kBarrier = "barrier";

/// What would be broken at `op`, or nothing.
llvm::StringRef targetOf(const Kernel &kernel, const Op &op) {
  const auto hasBytes = [&] {
    const Op &bytes = kernel.ops[op[Role::Bytes]];
    return bytes.kind != OpKind::Constant || bytes.immediate > 0;
  };
  switch (op.kind) {
  case OpKind::Barrier: return op.as<model::BarrierMode>() == model::BarrierMode::Sync ? kBarrier : "";
  case OpKind::MbarrierWait:
  case OpKind::AsyncWait: return "wait";
  case OpKind::AsyncCommit:
  case OpKind::TensorCommit: return "commit";
  case OpKind::Fence: return op.as<model::FenceMode>() == model::FenceMode::AsyncProxy ? "fence" : "";
  case OpKind::MbarrierInit: return "arrivals";
  case OpKind::MbarrierArrive:
  case OpKind::MbarrierExpect: return hasBytes() ? "bytes" : "";
  default: return "";
  }
}

void increase(Kernel &kernel, OpId id, Role role, int64_t step) {
  const Op op = kernel.ops[id];
  const auto sum = static_cast<OpId>(kernel.ops.size() + 1);
  kernel.ops.push_back({.kind = OpKind::Constant, .width = 32, .immediate = step});
  kernel.ops.push_back({.kind = OpKind::Add,
                        .width = 32,
                        .operands = {op[role], sum - 1},
                        .block = op.block,
                        .site = op.site});
  std::vector<OpId> &ops = kernel.blocks[op.block].ops;
  ops.insert(llvm::find(ops, id), sum);
  const auto &roles = model::traitsOf(op.kind).roles;
  kernel.ops[id].operands[llvm::find(roles, role) - roles.begin()] = sum;
}

void breakAt(Kernel &kernel, OpId id) {
  constexpr int64_t kSmallestCopy = 16;
  Op &op = kernel.ops[id];
  if (op.kind == OpKind::MbarrierInit) {
    increase(kernel, id, Role::Count, 1);
  } else if (op.has(Role::Bytes)) {
    increase(kernel, id, Role::Bytes, kSmallestCopy);
  } else {
    std::erase(kernel.blocks[op.block].ops, id);
    // A wait that is dropped has succeeded.
    op = {.kind = OpKind::Constant, .width = 1, .immediate = 1};
  }
}

/// Wrappers hold most of these instructions, so each way to one is a place of its own.
std::string callsTo(const Kernel &kernel, SiteId site) {
  std::string calls;
  for (site = kernel.sites[site].caller; site != kNone; site = kernel.sites[site].caller)
    calls +=
        llvm::formatv(" < {0}:{1}", llvm::sys::path::filename(kernel.files[kernel.sites[site].file].path),
                      kernel.sites[site].line);
  return calls;
}

const char *outcomeOf(const simt::Hazards &hazards) {
  if (hazards.hasWarnings())
    return "reported";
  if (hazards.claims && hazards.claims->hasNoRace)
    return "proved";
  return hazards.ledger.hasGap() ? "partial" : "silent";
}

} // namespace

std::string mutate(const Explore &explore, const Kernel &kernel, const simt::Hazards &clean) {
  std::map<std::pair<model::Location, std::string>, llvm::SmallVector<OpId>> places;
  for (const auto [id, op] : llvm::enumerate(kernel.ops)) {
    const llvm::StringRef target =
        op.block != kNone && op.site != kNone && clean.reach.blocks[op.block] ? targetOf(kernel, op) : "";
    if (target.empty())
      continue;
    const SiteId site = model::userSite(kernel, op.site);
    places[{model::locationOf(kernel, site),
            target == kBarrier ? "" : llvm::formatv(" ({0}{1})", target, callsTo(kernel, site)).str()}]
        .push_back(id);
  }
  std::string lines;
  for (const auto &[key, ops] : places) {
    Kernel mutant = kernel;
    for (const OpId id : ops)
      breakAt(mutant, id);
    const simt::Hazards hazards = explore(mutant, {});
    lines += llvm::formatv("mutant {0}:{1}{2} {3} in {4}\n", key.first.file, key.first.line, key.second,
                           outcomeOf(hazards), kernel.name);
  }
  return lines;
}

} // namespace warpcheck::checkers::sync
