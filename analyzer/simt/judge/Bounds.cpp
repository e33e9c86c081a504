// An access is out of bounds only if no choice of arguments would excuse it: a kernel may well require
// `n <= 64` of its callers without saying so.
#include "analyzer/simt/judge/Alignment.h"
#include "analyzer/simt/judge/Endpoints.h"
#include "analyzer/simt/judge/Races.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::simt {
namespace {

class BoundsChecker {
public:
  BoundsChecker(const Context &context, Path &path, const Trace &trace)
      : context(context), terms(context.terms), path(path), trace(trace), prover(context, path) {}

  void run() {
    llvm::MapVector<OpId, std::vector<const Access *>> suspects;
    for (const Access &access : trace.accesses)
      if (!capacityOf(access.object))
        context.ledger.record(Reason::IndexTrusted, context.kernel.ops[access.op].site);
      else if (!context.hazards.outOfBounds.contains(access.op) && !isSurelyInside(access))
        suspects[access.op].push_back(&access);
    for (const auto &[op, accesses] : suspects)
      if (!checkConstant(accesses) && !checkUnderSamples(accesses))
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

  Term isOutside(Touch touch) {
    const Term offset = touch.address().plus(-startOf(*touch.access, touch.lane));
    return terms.either(terms.lt(offset, {}),
                        terms.lt(*capacityOf(touch.access->object), offset.plus(touch.access->size)));
  }

  /// A test of the thread against an argument alone is how such an unspoken limit looks.
  static bool mayBeALimit(Term condition) {
    return llvm::any_of(smt::conjunctsOf(condition), [](Term part) {
      return part.has(smt::kData) || (part.has(smt::kArgument) && !part.has(smt::kBlockIndex));
    });
  }

  /// Inside a loop that runs up to an argument, the path holds the test.
  bool pathHasLimit(const Access &access) const {
    return access.iterations != Iterations{} &&
           llvm::any_of(path.conditions().drop_front(path.facts), mayBeALimit);
  }

  bool checkConstant(llvm::ArrayRef<const Access *> accesses) {

    unsigned queries = 0;
    for (const Access *access : accesses) {
      if (!capacityOf(access->object)->isConstant() || pathHasLimit(*access))
        continue;
      for (const unsigned lane : EachLane{access->lanes}) {
        const Touch touch{access, static_cast<uint8_t>(lane)};
        if (!touch.address().isConstant() || !isOutside(touch).isTrue() || mayBeALimit(touch.guard()))
          continue;
        if (report(touch, path.assignment()) ||
            !context.ledger.allows(limits::kBoundsQueries, ++queries, context.kernel.ops[access->op].site))
          return true;
      }
    }
    return false;
  }

  /// Returns false where it takes the index on trust.
  bool checkUnderSamples(llvm::ArrayRef<const Access *> accesses) {
    const Term capacity = *capacityOf(accesses.front()->object);
    std::vector<Term> roots;
    for (const Access *access : accesses)
      llvm::append_values(roots, access->address[firstLane(access->lanes)],
                          access->guard[firstLane(access->lanes)]);
    if (llvm::any_of(accesses, [](const Access *access) {
          return access->address[firstLane(access->lanes)].has(smt::kData);
        }))
      return false;
    // A size that the host computes from something else than the kernel sees is trusted.
    std::vector<const smt::Node *> variables = variablesOf(roots);
    if (!llvm::all_of(variablesOf(capacity),
                      [&](const smt::Node *node) { return llvm::is_contained(variables, node); }))
      return false;
    if (capacity.isConstant() &&
        (llvm::any_of(roots, [](Term root) { return root.has(smt::kArgument | smt::kData); }) ||
         pathHasLimit(*accesses.back())))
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
    return !example || ((2 * failures > tried.size() || capacity.isConstant()) &&
                        report(example->first, example->second));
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

  bool report(Touch touch, smt::Assignment assignment) {
    const Access &access = *touch.access;
    if (trace.followsUnmodelled(access, touch.lane))
      return false;
    const Term happens =
        terms.all({touch.guard(), isOutside(touch), isAligned(context, touch), runIsAligned(context, path)});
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
