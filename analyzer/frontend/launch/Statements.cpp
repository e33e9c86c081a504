// Control flow in the host interpreter.

#include "analyzer/frontend/launch/Interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

struct Test {
  const Expr *operand;
  bool isNegated;
};

Test testOf(const Expr &condition) {
  const Expr *bare = condition.IgnoreParenImpCasts();
  if (const auto *negation = dyn_cast<UnaryOperator>(bare); negation && negation->getOpcode() == UO_LNot)
    return {negation->getSubExpr()->IgnoreParenImpCasts(), true};
  return {bare, false};
}

constexpr unsigned kMaxScalingIterations = 50; // doubling passes the largest input by then
constexpr unsigned kMaxPlainIterations = 16;
constexpr unsigned kMaxOpenLaunchIterations = 2;
constexpr uint64_t kUnrollSteps = 4000;
constexpr unsigned kWideningRounds = 5;

/// Whether a variable is multiplied or divided in place, which makes for few iterations.
bool scalesVariable(const Stmt *statement) {
  if (statement == nullptr)
    return false;
  const auto *op = dyn_cast<BinaryOperator>(statement);
  if (op == nullptr || !op->isAssignmentOp() || !op->getType()->isIntegerType())
    return llvm::any_of(statement->children(), scalesVariable);
  if (op->isCompoundAssignmentOp())
    return op->isShiftAssignOp() || op->getOpcode() == BO_MulAssign || op->getOpcode() == BO_DivAssign;
  const auto *value = dyn_cast<BinaryOperator>(op->getRHS()->IgnoreParenImpCasts());
  const auto *target = op->getLHS()->getReferencedDeclOfCallee();
  return value != nullptr && (value->isMultiplicativeOp() || value->isShiftOp()) && target != nullptr &&
         (target == value->getLHS()->getReferencedDeclOfCallee() ||
          target == value->getRHS()->getReferencedDeclOfCallee());
}

bool containsBreak(const Stmt *statement) {
  return statement != nullptr &&
         (isa<BreakStmt>(statement) || llvm::any_of(statement->children(), containsBreak));
}

} // namespace

void Interpreter::execute(const Stmt *statement) {
  if (statement == nullptr)
    return;
  // These are entered even with no live path, since a jump may land inside.
  if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    for (const Stmt *inner : block->body())
      execute(inner);
  } else if (isa<SwitchCase, LabelStmt>(statement)) {
    join(std::exchange(frame().jumps[statement], {}));
    // One pass that knows nothing stands for every pass of a loop made of `goto`.
    if (graph.isJumpedBackTo(statement))
      memory.clobberAll(state);
    const auto *label = dyn_cast<LabelStmt>(statement);
    execute(label != nullptr ? label->getSubStmt() : cast<SwitchCase>(statement)->getSubStmt());
  } else if (state.alive) {
    ++steps;
    executeLive(*statement);
  }
}

void Interpreter::executeLive(const Stmt &statement) {
  if (const auto *expression = dyn_cast<Expr>(&statement)) {
    evaluate(expression);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        declare(*variable);
  } else if (const auto *choice = dyn_cast<IfStmt>(&statement)) {
    executeIf(*choice);
  } else if (const auto *counted = dyn_cast<ForStmt>(&statement)) {
    execute(counted->getInit());
    executeLoop({statement,
                 counted->getConditionVariable(),
                 counted->getCond(),
                 {counted->getBody()},
                 counted->getInc()});
  } else if (const auto *range = dyn_cast<CXXForRangeStmt>(&statement)) {
    execute(range->getInit());
    for (const Stmt *part : {range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()})
      execute(part);
    executeLoop(
        {statement, nullptr, range->getCond(), {range->getLoopVarStmt(), range->getBody()}, range->getInc()});
  } else if (const auto *plain = dyn_cast<WhileStmt>(&statement)) {
    executeLoop({statement, plain->getConditionVariable(), plain->getCond(), {plain->getBody()}, nullptr});
  } else if (const auto *once = dyn_cast<DoStmt>(&statement)) {
    executeLoop({statement, nullptr, once->getCond(), {once->getBody()}, nullptr, false});
  } else if (const auto *dispatch = dyn_cast<SwitchStmt>(&statement)) {
    executeSwitch(*dispatch);
  } else if (const auto *exit = dyn_cast<ReturnStmt>(&statement)) {
    executeReturn(*exit);
  } else if (isa<BreakStmt, ContinueStmt>(statement)) {
    leaveTo(isa<BreakStmt>(statement) ? frame().breaks : frame().continues);
  } else if (const auto *jump = dyn_cast<GotoStmt>(&statement)) {
    leaveTo(&frame().jumps[jump->getLabel()->getStmt()]);
  } else if (const auto *attempt = dyn_cast<CXXTryStmt>(&statement)) {
    executeTry(*attempt);
  } else if (const auto *attributed = dyn_cast<AttributedStmt>(&statement)) {
    execute(attributed->getSubStmt());
  } else if (const auto *assembly = dyn_cast<AsmStmt>(&statement)) {
    // The device's half of a function for both sides, such as a conversion to half, is met here too.
    for (const Expr *output : assembly->outputs())
      memory.clobber(state, evaluate(output), sizeOf(output->getType()), Origin::Unknown);
  } else if (!isa<NullStmt>(statement)) {
    memory.clobberAll(state);
  }
}

void Interpreter::declare(const VarDecl &variable) {
  const QualType type = variable.getType();
  if (variable.isInvalidDecl() || (variable.hasGlobalStorage() && !type.isConstQualified()))
    return;
  const Expr *initializer = variable.getInit();
  if (const auto *full = dyn_cast_or_null<ExprWithCleanups>(initializer))
    initializer = full->getSubExpr();
  // A struct's initializer makes an object that nothing else owns.
  const bool adopts =
      initializer != nullptr && (type->isReferenceType() || isa<CXXConstructExpr>(initializer));
  const Term address = adopts ? evaluate(initializer) : temporary();
  frame().bindings[&variable] = address;
  if (!adopts)
    initialize(address, type, initializer);
  // What is returned by name is built in place, and may point into itself.
  if (variable.isNRVOVariable() && !frame().returnSlot.isConstant()) {
    assign(frame().returnSlot, type, address);
    frame().bindings[&variable] = frame().returnSlot;
  }
  if (const auto *decomposition = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl *binding : decomposition->bindings())
      if (const VarDecl *holder = binding->getHoldingVar())
        declare(*holder);
}

/// A test that guards a launch can go either way, and the same way wherever it is repeated: an earlier branch
/// on the same flag may have sized the launch.
Term Interpreter::reopen(const Expr &condition, Term value) {
  const Test tested = testOf(condition);
  const std::string text = spell(*tested.operand);
  if (llvm::none_of(graph.guardsOfLaunches(*revived),
                    [&](const Expr *guard) { return spell(*testOf(*guard).operand) == text; }))
    return value;
  const auto [entry, isNew] = reopened.try_emplace({text, value.isFalse() == tested.isNegated});
  if (isNew)
    entry->second = memory.fresh(kBool, Origin::Unknown, text);
  return tested.isNegated ? terms.negate(entry->second) : entry->second;
}

void Interpreter::executeIf(const IfStmt &statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  Term condition = statement.isConsteval()
                       ? Term::constant(static_cast<int64_t>(statement.isNegatedConsteval()))
                       : test(statement.getCond());
  if (frame().function == revived && !statement.isConsteval() && condition.isConstant())
    condition = reopen(*statement.getCond(), condition);
  const auto side = [&](const Stmt *body) { return [this, body] { return execute(body), Term{}; }; };
  branch(condition, side(statement.getThen()), side(statement.getElse()));
}

void Interpreter::executeReturn(const ReturnStmt &statement) {
  const Term value = evaluate(statement.getRetValue());
  const QualType type = frame().function->getReturnType();
  if (type->isRecordType())
    assign(frame().returnSlot, type, value);
  else
    state.result = value;
  leaveTo(&frame().returns);
}

void Interpreter::executeSwitch(const SwitchStmt &statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  Term value = evaluate(statement.getCond());
  if (statement.getCond()->containsErrors())
    value = memory.fresh(kInt, Origin::Unknown, "a condition");
  llvm::SmallVector<const SwitchCase *> labels;
  for (const SwitchCase *label = statement.getSwitchCaseList(); label; label = label->getNextSwitchCase())
    labels.push_back(label);
  Exits breaks;
  const Stmt *fallback = nullptr;
  for (const SwitchCase *label : llvm::reverse(labels)) {
    const auto *single = dyn_cast<CaseStmt>(label);
    if (single == nullptr) {
      fallback = label;
      continue;
    }
    const Term low = evaluate(single->getLHS());
    const Term matches = single->getRHS() == nullptr
                             ? terms.eq(value, low)
                             : terms.both(terms.le(low, value), terms.le(value, evaluate(single->getRHS())));
    if (matches.isFalse())
      continue;
    memory.assume(frame().jumps[label].emplace_back(state), matches);
    memory.assume(state, terms.negate(matches));
  }
  State unmatched = std::exchange(state, {});
  if (fallback != nullptr)
    frame().jumps[fallback].push_back(std::exchange(unmatched, {}));
  const llvm::SaveAndRestore target(frame().breaks, &breaks);
  execute(statement.getBody());
  leaveTo(&breaks);
  state = std::move(unmatched);
  join(std::move(breaks));
}

/// Any call may throw, so a handler starts with all that the block can change unknown.
void Interpreter::executeTry(const CXXTryStmt &statement) {
  State thrown = state;
  execute(statement.getTryBlock());
  if (llvm::none_of(llvm::drop_begin(statement.children()),
                    [&](const Stmt *handler) { return graph.leadsToLaunch(handler); }))
    return;
  if (HostMemory::Widened widened; state.alive)
    memory.widen(thrown, state, widened);
  else
    memory.clobberAll(thrown);
  Exits exits;
  leaveTo(&exits);
  for (unsigned handler = 0; handler < statement.getNumHandlers(); ++handler) {
    state = thrown;
    execute(statement.getHandler(handler)->getHandlerBlock());
    leaveTo(&exits);
  }
  join(std::move(exits));
}

void Interpreter::iterate(const Loop &loop, bool tests, Exits &exits) {
  Term condition = smt::kTrue;
  if (tests && loop.condition != nullptr) {
    if (loop.variable != nullptr)
      declare(*loop.variable);
    condition = test(loop.condition);
    if (!condition.isTrue())
      memory.assume(exits.emplace_back(state), terms.negate(condition));
    memory.assume(state, condition);
  }
  Exits continues;
  const llvm::SaveAndRestore breakTarget(frame().breaks, &exits);
  const llvm::SaveAndRestore continueTarget(frame().continues, &continues);
  for (const Stmt *part : loop.body)
    if (state.alive)
      execute(part);
  join(std::move(continues));
  evaluate(loop.increment);
}

void Interpreter::executeLoop(const Loop &loop) {
  Exits exits;
  if (!loop.testsFirst)
    iterate(loop, false, exits);
  const State entry = state;
  const size_t earlyExits = exits.size();
  const uint64_t start = steps;
  iterate(loop, true, exits);
  if (state.alive) {
    const bool scales = scalesVariable(&loop.whole);
    const bool launching = graph.leadsToLaunch(&loop.whole);
    const unsigned limit = scales ? kMaxScalingIterations : kMaxPlainIterations;
    const unsigned openLimit = launching ? kMaxOpenLaunchIterations : scales ? limit : 1;
    const uint64_t end = std::min(start + kUnrollSteps, launching ? stepLimit : inlineLimit + kUnrollSteps);
    for (unsigned done = 1;
         state.alive && done <= limit && exits.size() - earlyExits < openLimit && steps < end; ++done)
      iterate(loop, true, exits);
  }
  if (state.alive) {
    // The summary covers the iterations above as well.
    exits.resize(earlyExits);
    State after = std::exchange(state, entry);
    HostMemory::Widened widened;
    memory.widen(state, after, widened);
    summarize(loop, widened, exits);
  }
  // A join of many exits loses their conditions, though each has failed the loop's test.
  const bool failsTest = exits.size() > 2 && loop.condition != nullptr && !containsBreak(&loop.whole) &&
                         !loop.condition->HasSideEffects(context);
  join(std::move(exits));
  if (failsTest && state.alive)
    memory.assume(state, terms.negate(test(loop.condition)));
}

/// Runs one iteration that stands for all: whatever any iteration changes is unknown at its start.
void Interpreter::summarize(const Loop &loop, HostMemory::Widened &widened, Exits &exits) {
  const size_t knownLaunches = launches.size();
  const size_t knownExits = exits.size();
  const size_t knownReturns = frame().returns.size();
  for (unsigned round = 1;; ++round) {
    const bool last = round == kWideningRounds || steps > stepLimit;
    if (last)
      memory.clobberAll(state);
    State head = state;
    // What is still new after the first round is allocated by each iteration for itself.
    const size_t objects = round == 1 ? SIZE_MAX : memory.objectCount();
    iterate(loop, true, exits);
    if (last || !memory.widen(head, state, widened, objects))
      break;
    launches.resize(knownLaunches);
    exits.resize(knownExits);
    frame().returns.resize(knownReturns);
    state = std::move(head);
  }
  state = {};
}

void Interpreter::leaveTo(Exits *exits) {
  if (exits != nullptr && state.alive)
    exits->push_back(std::move(state));
  state = {};
}

/// Last exit first, so that each join undoes one branch.
void Interpreter::join(Exits exits) {
  for (State &exit : llvm::reverse(exits))
    state = memory.merge(std::move(exit), std::move(state));
}

} // namespace warpcheck::frontend::launch
