#include "analyzer/pairs/global/StoredValues.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <set>

namespace warpcheck::pairs {
namespace {

using model::Op;
using model::OpKind;

constexpr size_t kMostIngredients = 6; // fewer only make values look equal

/// The threads that have all had a hand in a value.
enum class Pool : uint8_t { Thread, Warp, Block };

class Ingredients {
public:
  Ingredients(TwoThreads &threads, OpId store)
      : threads(threads), kernel(threads.kernel), store(store), inFirstIterations(threads.terms, true) {
    for (const auto [number, loop] : llvm::enumerate(kernel.loops))
      if (!loop.contains(kernel.ops[store].block))
        inFirstIterations.replace(threads.first.counter(number).base, {});
  }

  llvm::SmallSetVector<Term, kMostIngredients> find() {
    const Op &op = kernel.ops[store];
    if (op.has(model::Role::Value) && kernel.ops[op.value()].kind == OpKind::Constant)
      found.insert(threads.first.value(op.value()));
    else
      reachStored(op, Pool::Thread);
    while (!pending.empty())
      visit(pending.pop_back_val());
    for (const auto &[id, pool] : pools)
      if (const std::optional<Term> term = termOf(id); term && found.size() < kMostIngredients)
        found.insert(pooled(*term, pool));
    return std::move(found);
  }

private:
  /// `term` as the pool's first thread has it.
  Term pooled(Term term, Pool pool) {
    smt::Rewriter rewriter(threads.terms, true);
    for (unsigned axis = 0; axis < 3 && pool != Pool::Thread; ++axis)
      if (const Term id = threads.first.threadId(axis); !id.isConstant())
        rewriter.replace(id.base, pool == Pool::Warp ? firstOfWarp(axis) : Term{});
    return rewriter(term);
  }

  /// An index or an address that rests on no data, in the first iteration of loops that have ended.
  std::optional<Term> termOf(OpId id) {
    const Op &op = kernel.ops[id];
    if (op.kind == OpKind::Constant || (op.has(model::kFloat) && !op.is(model::kLeaf)) ||
        op.is(model::kScalarAccess | model::kMeets))
      return std::nullopt;
    const Term term = inFirstIterations(threads.first.value(id));
    return term.has(smt::kData | smt::kApproximate) ? std::nullopt : std::optional(term);
  }

  Term firstOfWarp(unsigned axis) {
    smt::Terms &terms = threads.terms;
    const Term lanes = Term::constant(model::kWarpSize);
    const Term id = threads.first.threadId(axis);
    return axis == 0 ? terms.mul(terms.floorDiv(id, lanes), lanes)
                     : terms.ite(terms.lt(threads.first.blockSize(0), lanes), {}, id);
  }

  /// A value that some way pools is pooled on every way, since a thread's own part is one of those of its
  /// sum.
  void reach(OpId id, Pool pool) {
    const auto [entry, isNew] = pools.insert({id, pool});
    if (isNew || entry->second < pool) {
      entry->second = pool;
      pending.push_back(id);
    }
  }

  void reachStored(const Op &write, Pool pool) {
    if (write.has(model::Role::Source))
      reachLoaded(write.source(), pool);
    else if (write.has(model::Role::Value))
      reach(write.value(), pool);
  }

  void reachLoaded(OpId address, Pool pool) {
    reach(address, pool);
    const model::PointsTo &pointsTo = threads.flow.pointsTo;
    if (pointsTo.mayBeGlobal(address) || !followed.insert({address, pool}).second)
      return;
    for (const Op &op : kernel.ops)
      if (op.block != kNone && op.is(model::kWrites) &&
          pointsTo.objects(op.address()).anyCommon(pointsTo.objects(address)))
        reachStored(op, pointsTo.mayBeIn(address, model::Space::Shared) ? Pool::Block : pool);
  }

  void visit(OpId id) {
    const Op &op = kernel.ops[id];
    const Pool pool = pools[id];
    if (op.is(model::kScalarAccess)) {
      reachLoaded(op.address(), pool);
      return;
    }
    if (op.is(model::kMeets) && op.has(model::Role::Value)) {
      // After a shift, the lanes at the end have only a part of the sum.
      const bool shifts =
          op.kind == OpKind::Shuffle && op.as<model::ShuffleMode>() == model::ShuffleMode::Down;
      const Pool meeting = op.kind == OpKind::Barrier ? Pool::Block : Pool::Warp;
      reach(op.value(), shifts ? pool : std::max(pool, meeting));
      return;
    }
    if (termOf(id))
      return;
    for (const OpId operand : op.operands)
      reach(operand, pool);
    if (op.kind == OpKind::Phi && op.operands.size() > 1 && !threads.flow.isLoopVariable(id) &&
        llvm::all_of(op.operands, [&](OpId operand) { return kernel.ops[operand].kind == OpKind::Constant; }))
      if (const OpId choice = kernel.blocks[kernel.blocks[op.block].dominator].condition; choice != kNone)
        reach(choice, pool);
  }

  TwoThreads &threads;
  const model::Kernel &kernel;
  OpId store;
  smt::Rewriter inFirstIterations;
  llvm::MapVector<OpId, Pool> pools;
  llvm::SmallVector<OpId> pending;
  std::set<std::pair<OpId, Pool>> followed;
  llvm::SmallSetVector<Term, kMostIngredients> found;
};

} // namespace

Term storeDifferentValues(TwoThreads &threads, OpId a, OpId b) {
  smt::Terms &terms = threads.terms;
  const auto mine = Ingredients(threads, a).find().takeVector();
  std::vector<Term> theirs;
  for (const Term ingredient : Ingredients(threads, b).find())
    theirs.push_back(threads.second(ingredient));
  using Span = llvm::ArrayRef<Term>;
  llvm::SmallVector<Term> ways;
  for (const auto &[some, others] :
       {std::pair<Span, Span>(mine, theirs), std::pair<Span, Span>(theirs, mine)})
    for (const Term one : some)
      ways.push_back(
          terms.all(llvm::map_to_vector(others, [&](Term other) { return terms.ne(one, other); })));
  return terms.any(ways);
}

} // namespace warpcheck::pairs
