#include "analyzer/frontend/launch/Launches.h"

#include "analyzer/frontend/launch/Interpreter.h"
#include "analyzer/frontend/launch/Tuples.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>

namespace warpcheck::frontend {

using clang::FunctionDecl;
using launch::Origin;

namespace {

void runHostCode(const clang::ASTContext &context, const launch::CallGraph &graph,
                 launch::Interpreter &interpreter) {
  llvm::DenseSet<const FunctionDecl *> started;
  const auto start = [&](const FunctionDecl *entry, Origin origin) {
    // Nobody outside calls a library's inner functions with inputs of their own.
    const bool inner = context.getSourceManager().isInSystemHeader(entry->getLocation());
    if (started.insert(entry).second)
      interpreter.run(*entry, inner ? Origin::Environment : origin);
  };
  for (const FunctionDecl *entry : graph.entries())
    start(entry, Origin::Input);
  for (const FunctionDecl *entry : graph.indirectEntries())
    if (!interpreter.calledThroughPointer.contains(entry))
      start(entry, Origin::Input);
  // Running one may leave more unfinished.
  for (size_t next = 0; next < interpreter.unfinished.size();)
    start(interpreter.unfinished[next++], Origin::Environment);
}

} // namespace

LaunchMap findLaunches(clang::ASTContext &context, smt::Terms &terms, double budget) {
  const launch::CallGraph graph(context);
  smt::Terms scratch;
  launch::Interpreter interpreter(context, graph, scratch, budget);
  runHostCode(context, graph, interpreter);

  llvm::MapVector<const FunctionDecl *, std::vector<model::Launch>> seen;
  for (launch::SeenLaunch &one : interpreter.launches)
    seen[one.kernel].push_back(std::move(one.launch));
  LaunchMap result;
  for (const auto &[kernel, launches] : seen)
    if (auto condensed = launch::condense(launches, scratch, terms); !condensed.empty())
      result[kernel] = std::move(condensed);
  return result;
}

} // namespace warpcheck::frontend
