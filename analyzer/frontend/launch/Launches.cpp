#include "analyzer/frontend/launch/Launches.h"

#include "analyzer/frontend/ast/Places.h"
#include "analyzer/frontend/launch/Interpreter.h"
#include "analyzer/frontend/launch/Tuples.h"
#include "analyzer/model/Reasons.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>

namespace warpcheck::frontend {

using clang::FunctionDecl;
using launch::Origin;

namespace {

/// Drops the constants of `entry` that `other` lacks, and returns whether there were any.
bool keepShared(launch::Entry &entry, const launch::Entry &other) {
  return std::erase_if(entry.constants, [&](const auto &constant) {
           return !llvm::is_contained(other.constants, constant);
         }) != 0;
}

/// Decides where the interpretation of host code starts.
class Starts {
public:
  Starts(const clang::ASTContext &context, launch::Interpreter &interpreter)
      : context(context), interpreter(interpreter) {}

  void start(const launch::Entry &entry, Origin origin) {
    // A function runs again only to give up constants that its calls do not all share.
    const auto [known, isNew] = started.try_emplace(entry.function, entry);
    if (!isNew && !keepShared(known->second, entry))
      return;
    // Nobody outside calls a library's inner functions with inputs of their own.
    const bool inner = context.getSourceManager().isInSystemHeader(entry.function->getLocation());
    interpreter.run(known->second, inner ? Origin::Environment : origin);
  }

  /// Running one may leave more unfinished.
  void finish() {
    while (next < interpreter.unfinished.size()) {
      launch::Entry entry = interpreter.unfinished[next++];
      for (const launch::Entry &later : llvm::drop_begin(interpreter.unfinished, next))
        if (later.function == entry.function)
          keepShared(entry, later);
      start(entry, Origin::Environment);
    }
  }

private:
  const clang::ASTContext &context;
  launch::Interpreter &interpreter;
  llvm::DenseMap<const FunctionDecl *, launch::Entry> started;
  size_t next = 0;
};

/// A kernel whose launches all seem dead would be judged under a guessed block, though its launch says which.
void reviveLaunches(const launch::CallGraph &graph, launch::Interpreter &interpreter) {
  llvm::DenseSet<const FunctionDecl *> launched;
  for (const launch::SeenLaunch &seen : interpreter.launches)
    launched.insert(seen.kernel);
  const size_t known = interpreter.launches.size();
  const auto reached = interpreter.reached;
  llvm::DenseSet<const FunctionDecl *> revived;
  for (const auto &[site, function] : graph.chevrons())
    if (const FunctionDecl *kernel = site->getDirectCallee();
        function && kernel && !launched.contains(kernel->getCanonicalDecl()) &&
        revived.insert(function).second)
      interpreter.run({.function = function, .takesDeadBranches = true}, Origin::Environment);
  // The other launches in those functions stay as dead as they seemed.
  for (const clang::CUDAKernelCallExpr *site : llvm::make_first_range(graph.chevrons()))
    if (const FunctionDecl *kernel = site->getDirectCallee();
        kernel && launched.contains(kernel->getCanonicalDecl()) && !reached.contains(site))
      interpreter.reached.erase(site);
  // Launches are taken out below, so their numbers would name others.
  for (launch::SeenLaunch &seen : llvm::drop_begin(interpreter.launches, known))
    if (!std::exchange(seen.predecessors, {}).empty())
      seen.launch.overlap = model::Launch::Overlap::WithUnknown;
  auto &launches = interpreter.launches;
  launches.erase(
      std::remove_if(launches.begin() + known, launches.end(),
                     [&](const launch::SeenLaunch &seen) { return launched.contains(seen.kernel); }),
      launches.end());
}

void addPendingUses(std::vector<launch::SeenLaunch> &launches, PendingUses pendingUses) {
  for (launch::SeenLaunch &seen : launches)
    for (const size_t before : seen.predecessors)
      if (const auto uses =
              pendingUses ? pendingUses(*launches[before].kernel, launches[before].launch) : std::nullopt)
        llvm::append_range(seen.launch.pendingUses, *uses);
      else
        seen.launch.overlap = model::Launch::Overlap::WithUnknown;
  // A buffer's number would otherwise tell apart launches that are the same, and change with unrelated code.
  // One that is passed twice is numbered by its place among the arguments.
  for (model::Launch &launch : llvm::map_range(launches, std::mem_fn(&launch::SeenLaunch::launch))) {
    const auto forgetUnlessPending = [&](uint32_t &buffer) {
      if (!llvm::is_contained(
              llvm::map_range(launch.pendingUses, std::mem_fn(&model::Launch::PendingUse::buffer)), buffer))
        buffer = 0;
    };
    const auto passed =
        llvm::to_vector(llvm::map_range(launch.arguments, std::mem_fn(&model::Launch::Argument::buffer)));
    for (auto [argument, buffer] : llvm::zip(launch.arguments, passed)) {
      forgetUnlessPending(argument.buffer);
      if (argument.buffer == 0 && buffer != 0 && llvm::count(passed, buffer) > 1)
        argument.buffer = UINT32_MAX - (llvm::find(passed, buffer) - passed.begin());
    }
    for (model::Launch::TensorMap &map : launch.tensorMaps)
      forgetUnlessPending(map.buffer);
  }
}

void runHostCode(const clang::ASTContext &context, const launch::CallGraph &graph,
                 launch::Interpreter &interpreter) {
  Starts starts(context, interpreter);
  for (const FunctionDecl *function : graph.entries())
    starts.start({function}, Origin::Input);
  for (const FunctionDecl *function : graph.indirectEntries())
    if (!interpreter.calledThroughPointer.contains(function))
      starts.start({function}, Origin::Input);
  starts.finish();
  reviveLaunches(graph, interpreter);
  const size_t ownLaunches = interpreter.launches.size();
  for (const FunctionDecl *function : graph.exported())
    starts.start({function}, Origin::Input);
  starts.finish();
  for (launch::SeenLaunch &seen : llvm::drop_begin(interpreter.launches, ownLaunches)) {
    seen.launch.isByOtherCaller = true;
    seen.launch.isHypothetical = graph.isProgram();
  }
}

} // namespace

LaunchMap findLaunches(clang::ASTContext &context, smt::Terms &terms, double budget, LibraryTest isLibrary,
                       PendingUses pendingUses) {
  const launch::CallGraph graph(context, isLibrary);
  smt::Terms scratch;
  launch::Interpreter interpreter(context, graph, scratch, budget);
  runHostCode(context, graph, interpreter);
  addPendingUses(interpreter.launches, pendingUses);
  llvm::MapVector<const FunctionDecl *, std::vector<model::Launch>> seen;
  for (launch::SeenLaunch &one : interpreter.launches) {
    std::vector<model::Launch> &earlier = seen[one.kernel];
    // A launcher that keeps its maps from an earlier call uses the boxes that it encoded then.
    for (const model::Launch &other : earlier)
      if (one.launch.tensorMaps.empty() && other.line == one.launch.line && other.file == one.launch.file)
        one.launch.tensorMaps = other.tensorMaps;
    earlier.push_back(std::move(one.launch));
  }
  LaunchMap result;
  for (const auto &[kernel, launches] : seen) {
    result[kernel] = launch::condense(launches, scratch, terms, budget);
    for (const model::Launch &launch : launches)
      result[kernel].places.insert({launch.file, launch.line, launch.column});
  }
  const clang::SourceManager &sources = context.getSourceManager();
  for (const clang::CUDAKernelCallExpr *site : llvm::make_first_range(graph.chevrons()))
    if (const FunctionDecl *kernel = site->getDirectCallee(); kernel && !interpreter.reached.contains(site))
      result[kernel->getCanonicalDecl()].ledger.record(model::Reason::DeadLaunch,
                                                       placeOf(sources, site->getBeginLoc()));
  return result;
}

} // namespace warpcheck::frontend
