#include "analyzer/simt/explore/Pursuit.h"

#include "analyzer/model/ControlFlow.h"
#include "analyzer/simt/exec/Run.h"
#include "analyzer/simt/judge/Judge.h"

namespace warpcheck::simt {
namespace {

/// Goes where the lead's arguments say. Data is steered towards the lead's operations, and a loop to its end
/// once it has gone far enough.
class Pursuit final : public Navigator {
public:
  Pursuit(const Setup &setup, const proof::Lead &lead) : setup(setup), kernel(setup.kernel), lead(lead) {}

  LaneMask decide(Path &path, const Fork &fork, const Lanes &condition, LaneMask lanes) override {
    llvm::SmallVector<Term, 1> tests;
    for (const unsigned lane : EachLane{lanes})
      if (!llvm::is_contained(tests, condition[lane]))
        tests.push_back(condition[lane]);
    if (const std::optional<bool> way = wayAt(fork, tests.front())) {
      llvm::SmallVector<Term> wanted;
      for (const Term test : tests)
        if (!path.truthOf(test))
          wanted.push_back(*way ? test : setup.terms.negate(test));
      path.steerTo(wanted, smt::Method::Quick);
    }
    const LaneMask taken = lanesWhere(lanes, condition, [&](Term test) { return path.valueOf(test) != 0; });
    const auto [seen, isFirst] = firstWays.try_emplace(fork.instance, taken != 0);
    for (const Term test : tests)
      path.addChoice(setup.terms, test, taken != (seen->second ? lanes : 0));
    return taken;
  }

  void pin(Path &path, const Fork & /*fork*/, Term equality) override {
    if (equality.has(smt::kApproximate | smt::kUnevaluated))
      path.doubtful.push_back(equality);
    path.add(equality);
  }

private:
  std::optional<bool> wayAt(const Fork &fork, Term test) const {
    const BlockId first = kernel.ops[lead.ops.first].block;
    const BlockId second = kernel.ops[lead.ops.second].block;
    if (fork.exit && (fork.mustStay || fork.iteration > setup.excursion.iterations))
      return *fork.exit != fork.mustStay;
    if (!test.has(smt::kData))
      return std::nullopt;
    const model::Block &block = kernel.blocks[fork.block];
    if (fork.exit)
      return *fork.exit !=
             (kernel.loops[block.loop].contains(first) || kernel.loops[block.loop].contains(second));
    const auto leadsThere = [&](BlockId side) {
      return side != block.postDominator &&
             (dominates(kernel, side, first) || dominates(kernel, side, second));
    };
    const bool byTrue = leadsThere(block.successors[0]);
    return byTrue != leadsThere(block.successors[1]) ? std::optional(byTrue) : std::nullopt;
  }

  const Setup &setup;
  const model::Kernel &kernel;
  const proof::Lead &lead;
  llvm::DenseMap<uint64_t, bool> firstWays; ///< by instance of a fork, that of the first warp to come
};

} // namespace

void pursue(const Context &context, const proof::Lead &lead, const smt::Assignment &inputs) {
  Path path(context.solver, inputs);
  for (const Term fact : context.scenario.facts)
    path.add(fact);
  path.facts = path.conditions().size();
  Trace trace;
  Judge judge(context, path, trace);
  Pursuit pursuit(context, lead);
  run(context, pursuit, judge, path, trace, false);
}

} // namespace warpcheck::simt
