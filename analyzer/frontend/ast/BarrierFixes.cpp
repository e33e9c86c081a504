#include "analyzer/frontend/ast/BarrierFixes.h"

#include "analyzer/frontend/ast/Places.h"
#include "analyzer/model/PointsTo.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace warpcheck::frontend {
namespace {

using namespace clang;
using report::Location;

struct Extent {
  Location first;
  Location last;

  Extent(const SourceManager &sources, const Stmt &statement)
      : first(placeOf(sources, statement.getBeginLoc())),
        last(placeOf(sources, sources.getExpansionRange(statement.getEndLoc()).getEnd())) {}
  bool contains(const Location &place) const { return first <= place && place <= last; }
};

/// The innermost statement of a block around `place`. Null if `place` does not run exactly once with it, as
/// in the header of a loop or in an arm without braces.
const Stmt *statementAt(const SourceManager &sources, const CompoundStmt &block, const Location &place) {
  const Stmt *found = nullptr;
  const Stmt *parent = &block;
  while (true) {
    const auto children = parent->children();
    const auto child = llvm::find_if(
        children, [&](const Stmt *each) { return each && Extent(sources, *each).contains(place); });
    if (child == children.end() || parent->getBeginLoc().isMacroID())
      return found && !isa<ForStmt, WhileStmt, DoStmt, CompoundStmt>(found) ? found : nullptr;
    const auto *branch = dyn_cast<IfStmt>(parent);
    const bool runsOnce =
        isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(parent) || (branch && *child == branch->getCond());
    if (isa<CompoundStmt>(parent))
      found = *child;
    else if (!runsOnce || isa<LambdaExpr>(parent))
      found = nullptr;
    parent = *child;
  }
}

bool passesThrough(const model::Kernel &kernel, model::SiteId site,
                   llvm::function_ref<bool(const Location &)> test) {
  for (; site != model::kNone; site = kernel.sites[site].caller)
    if (const model::Site &at = kernel.sites[site]; test({kernel.files[at.file].path, at.line, at.column}))
      return true;
  return false;
}

/// Whether the statement touches shared memory or synchronizes before it comes to `place`.
bool actsBefore(const model::Kernel &kernel, const Extent &statement, const Location &place) {
  const model::PointsTo pointsTo(kernel);
  const auto isShared = [&](model::OpId operand) { return pointsTo.mayBeIn(operand, model::Space::Shared); };
  for (const model::Block &block : kernel.blocks)
    for (const model::OpId id : block.ops) {
      const model::Op &op = kernel.ops[id];
      if (passesThrough(kernel, op.site, [&](const Location &at) { return at == place; }))
        return false;
      const bool acts = op.is(model::kDirectAccess)
                            ? llvm::any_of(op.operands, isShared)
                            : op.is(model::kSynchronizes | model::kWrites) || op.kind == model::OpKind::Fence;
      if (acts && passesThrough(kernel, op.site, [&](const Location &at) { return statement.contains(at); }))
        return true;
    }
  return false;
}

/// What goes between the barrier and the statement: a new line like the statement's own, or a blank.
std::string separatorBefore(const SourceManager &sources, SourceLocation start) {
  const auto [file, offset] = sources.getDecomposedLoc(start);
  const llvm::StringRef before = sources.getBufferData(file).take_front(offset);
  const llvm::StringRef trimmed = before.rtrim(" \t");
  if (!trimmed.ends_with("\n"))
    return " ";
  return (trimmed.ends_with("\r\n") ? "\r\n" : "\n") + before.drop_front(trimmed.size()).str();
}

bool place(llvm::ArrayRef<const Summary *> functions, const model::Kernel &kernel, report::Edit &edit) {
  for (const Summary *summary : functions) {
    const auto *body = dyn_cast_or_null<CompoundStmt>(summary->definition->getBody());
    const SourceManager &sources = summary->definition->getASTContext().getSourceManager();
    if (!body || !Extent(sources, *body).contains(edit.location))
      continue;
    const Stmt *statement = statementAt(sources, *body, edit.location);
    if (!statement || statement->getBeginLoc().isMacroID() ||
        actsBefore(kernel, Extent(sources, *statement), edit.location))
      return false;
    edit.location = placeOf(sources, statement->getBeginLoc());
    edit.text += separatorBefore(sources, statement->getBeginLoc());
    return true;
  }
  return false;
}

} // namespace

void placeBarrierFixes(llvm::ArrayRef<const Summary *> functions, const model::Kernel &kernel,
                       report::Finding &finding) {
  std::vector<report::Fix> kept;
  for (report::Fix &fix : finding.fixes) {
    const bool addsBarrier =
        fix.edits.size() == 1 && fix.edits[0].length == 0 &&
        (fix.edits[0].text == "__syncthreads();" || fix.edits[0].text == "__syncwarp();");
    if (!addsBarrier || place(functions, kernel, fix.edits[0]))
      kept.push_back(std::move(fix));
  }
  finding.fixes = std::move(kept);
}

} // namespace warpcheck::frontend
