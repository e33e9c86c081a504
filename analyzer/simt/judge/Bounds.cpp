// Finds accesses outside their shared object that no unspoken limit on the inputs would excuse.
#include "analyzer/simt/judge/Alignment.h"
#include "analyzer/simt/judge/Endpoints.h"
#include "analyzer/simt/judge/Races.h"
#include "analyzer/simt/judge/StatedLimits.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::simt {
namespace {

using Side = StatedLimits::Side;

class BoundsChecker {
public:
  BoundsChecker(const Context &context, Path &path, const Trace &trace)
      : context(context), terms(context.terms), path(path), trace(trace), prover(context, path) {}

  void run() {
    llvm::MapVector<OpId, std::vector<const Access *>> suspects;
    for (const Access &access : trace.accesses) {
      if (context.kernel.objects[access.object].space == model::Space::Tensor)
        continue;
      if (!capacityOf(access.object))
        context.ledger.record(Reason::IndexTrusted, context.kernel.ops[access.op].site);
      else if (!context.hazards.outOfBounds.contains(access.op) && !isSurelyInside(access))
        suspects[access.op].push_back(&access);
    }
    for (const auto &[op, accesses] : suspects)
      if (!(capacityOf(accesses.front()->object)->isConstant() ? checkFixedSize(accesses)
                                                               : checkUnderSamples(accesses)))
        context.ledger.record(Reason::IndexTrusted, context.kernel.ops[op].site);
  }

private:
  std::optional<Term> capacityOf(uint32_t index) const {
    const model::MemoryObject &object = context.kernel.objects[index];
    if (object.dynamic)
      return context.scenario.dynamicSharedBytes;
    return object.reserved ? std::nullopt : std::optional(Term::constant(object.size));
  }

  int64_t startOf(const Access &access, unsigned lane) const {
    constexpr int64_t kBelowTheObject = 1 << 17;
    return context.addresses.addressOf(access.object,
                                       AddressMap::rankOf(access.address[lane].offset + kBelowTheObject));
  }

  bool isSurelyInside(const Access &access) const {
    const std::optional<Term> capacity = capacityOf(access.object);
    const int64_t start = startOf(access, firstLane(access.lanes));
    return access.address.range().within({start, start + capacity->range().lo - access.size});
  }

  Term offsetOf(Touch touch) const { return touch.address().plus(-startOf(*touch.access, touch.lane)); }

  Term isOutside(Touch touch) {
    const Term offset = offsetOf(touch);
    return terms.either(terms.lt(offset, {}),
                        terms.lt(*capacityOf(touch.access->object), offset.plus(touch.access->size)));
  }

  /// Returns false where it takes an index on trust.
  bool checkFixedSize(llvm::ArrayRef<const Access *> accesses) {
    const OpId op = accesses.front()->op;
    const int64_t capacity = capacityOf(accesses.front()->object)->offset;
    const StatedLimits stated(context, path, op, capacity);
    bool trusts = false;
    unsigned queries = 0;

    llvm::SmallVector<Touch, 2> extremes; // of the addresses that depend on inputs: the first and the last
    for (const Access *access : accesses)
      for (const unsigned lane : EachLane{access->lanes}) {
        const Touch touch{access, static_cast<uint8_t>(lane)};
        if (offsetOf(touch).range().within({0, capacity - access->size}))
          continue;
        if (!touch.address().isConstant()) {
          extremes.truncate(std::min<size_t>(extremes.size(), 1));
          extremes.push_back(touch);
        } else if (wrapsInside(touch, capacity) ||
                   (stated.guardMayExcuse(touch) && !sharesGuardWithInside(touch))) {
          trusts = true;
          break;
        } else if (report(touch, path.assignment()) ||
                   !context.ledger.allows(limits::kBoundsQueries, ++queries, context.kernel.ops[op].site)) {
          return true;
        }
      }
    const auto overruns = [&](Touch touch) {
      return overrunsStatedLimit(touch, stated, Side::Beyond) ||
             overrunsStatedLimit(touch, stated, Side::Below);
    };
    return llvm::any_of(extremes, overruns) || (!trusts && extremes.empty());
  }

  /// What lets other threads of a known block into the array is no limit on this one.
  bool sharesGuardWithInside(Touch touch) const {
    return !context.scenario.setting.shapeAssumed && touch.access->iterations == Iterations{} &&
           llvm::any_of(trace.accesses, [&](const Access &other) {
             return other.op == touch.access->op && other.iterations == Iterations{} &&
                    !other.address.isUniform() && other.guard.isUniform() &&
                    other.guard[0] == touch.guard() && isSurelyInside(other);
           });
  }

  /// Shared addresses have 32 bits, so `p[~i]` with an unsigned `i` counts backwards.
  bool wrapsInside(Touch touch, int64_t capacity) const {
    return static_cast<uint32_t>(offsetOf(touch).offset) + int64_t{touch.access->size} <= capacity;
  }

  bool overrunsStatedLimit(Touch touch, const StatedLimits &stated, Side side) {
    const Access &access = *touch.access;
    const Term offset = offsetOf(touch);
    const Term beyond = side == Side::Beyond
                            ? terms.lt(*capacityOf(access.object), offset.plus(access.size))
                            : terms.both(terms.lt(offset, {}), stated.inputsAreUsual(offset));
    if (beyond.isFalse() || stated.guardMayExcuse(touch) ||
        !context.ledger.allows(limits::kBoundsQueries, context.memo.boundsQueries[access.op]++,
                               context.kernel.ops[access.op].site) ||
        stated.indexMayExcuse(touch, offset, side))
      return false;
    smt::Assignment assignment = path.assignment();
    return path.search({touch.guard(), beyond}, assignment) && report(touch, assignment, beyond);
  }

  /// Whether the host computes the size from what the kernel goes by, or from the grid's dimension in its
  /// place. Any other number, such as a longest length, may be known to be enough.
  bool isSizedInSight(Term capacity, llvm::ArrayRef<const smt::Node *> variables) const {
    const std::vector<const smt::Node *> ofGrid = variablesOf(context.scenario.grid);
    return llvm::all_of(variablesOf(capacity), [&](const smt::Node *node) {
      return llvm::is_contained(variables, node) || llvm::is_contained(ofGrid, node);
    });
  }

  /// For memory whose size depends on the inputs. Returns false where it takes the index on trust.
  bool checkUnderSamples(llvm::ArrayRef<const Access *> accesses) {
    const Term capacity = *capacityOf(accesses.front()->object);
    std::vector<Term> roots;
    for (const Access *access : accesses) {
      if (access->address[firstLane(access->lanes)].has(smt::kData))
        return false;
      llvm::append_values(roots, access->address[firstLane(access->lanes)],
                          access->guard[firstLane(access->lanes)]);
    }
    // A guard that the path has decided is not among the roots.
    llvm::append_range(roots, path.conditions().drop_front(path.facts));
    std::vector<const smt::Node *> variables = variablesOf(roots);
    if (!isSizedInSight(capacity, variables))
      return false;
    if (!variables.empty())
      context.ledger.record(Reason::AddressesSampled, context.kernel.ops[accesses.front()->op].site);
    // The accesses of a sample are those of the loops' prefixes, so only small inputs show the end.
    std::optional<std::pair<Touch, smt::Assignment>> example;
    unsigned failures = 0;
    std::vector<smt::Assignment> tried = samples(context, path, variables);
    for (smt::Assignment &sample : tried)
      if (const std::optional<Touch> touch = firstOutside(accesses, sample)) {
        ++failures;
        if (!example)
          example.emplace(*touch, sample);
      }
    return !example || (2 * failures > tried.size() && report(example->first, example->second));
  }

  std::optional<Touch> firstOutside(llvm::ArrayRef<const Access *> accesses, const smt::Assignment &sample) {
    smt::Evaluator valueOf(sample);
    const int64_t capacity = valueOf(*capacityOf(accesses.front()->object));
    for (const Access *access : accesses)
      for (const unsigned lane : EachLane{access->lanes}) {
        const int64_t offset = valueOf(access->address[lane]) - startOf(*access, lane);
        if ((offset < 0 || offset + access->size > capacity) && valueOf(access->guard[lane]) != 0)
          return Touch{access, static_cast<uint8_t>(lane)};
      }
    return std::nullopt;
  }

  bool report(Touch touch, smt::Assignment assignment, Term side = smt::kTrue) {
    const Access &access = *touch.access;
    if (trace.followsUnmodelled(access, touch.lane))
      return false;
    const Term happens = terms.all(
        {touch.guard(), side, isOutside(touch), isAligned(context, touch), runIsAligned(context, path)});
    if (prover.prove(happens, assignment, "access out of bounds", access.op) != Proof::Witnessed)
      return false;
    smt::Evaluator valueOf(assignment);
    context.hazards.outOfBounds.try_emplace(
        access.op, endpointOf(trace, access, touch.lane),
        Element{access.object, valueOf(touch.address()) - startOf(access, touch.lane)}, access.size,
        valueOf(*capacityOf(access.object)), prover.witness(assignment));
    return true;
  }

  const Context &context;
  smt::Terms &terms;
  Path &path;
  const Trace &trace;
  Prover prover;
};

} // namespace

void findOutOfBounds(const Context &context, Path &path, const Trace &trace) {
  BoundsChecker(context, path, trace).run();
}

} // namespace warpcheck::simt
