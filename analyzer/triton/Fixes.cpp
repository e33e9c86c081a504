#include "analyzer/triton/Fixes.h"

#include "analyzer/triton/CastText.h"
#include "analyzer/triton/TypeFlow.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace warpcheck::triton {

using Kind = Use::Kind;
using Harm = TypeFlow::Harm;

namespace {

/// Past this many steps a cast stands where the search has got to.
constexpr unsigned kMaxDepth = 300;

/// How far from a product its cast may stand.
enum class Reach : uint8_t {
  Root,    ///< at the program id or the load, within the product's function
  Factor,  ///< at the nearest name
  Callers, ///< at the nearest name in the kernel itself
};

bool isTarget(Node node) {
  const Node parent = node.parent();
  return (parent.is("assignment") || parent.is("augmented_assignment")) && parent["left"] == node;
}

/// Finds the places whose casts make one use wide.
class Search {
public:
  Search(const TypeFlow &types, const TypeFlow::Effect &effect, Reach reach, Casts &casts)
      : types(types), effect(effect), reach(reach), casts(casts) {}

  bool widen(UseId id, unsigned depth = 0) {
    // Coming round a loop, the use is being widened already.
    if (!effect.narrow[id] || !open.insert(id).second)
      return true;
    const Place place = placeOf(types.uses[id]);
    const bool isCastable = place.node && !isTarget(place.node) && types.uses[id].op != model::kNone;
    const size_t known = casts.widened.size();
    if (depth < kMaxDepth && !(isCastable && stopsAt(id)) && widenOperands(id, depth))
      return true;
    casts.widened.resize(known);
    if (!isCastable)
      open.erase(id);
    else if (!llvm::is_contained(casts.widened, place))
      casts.widened.push_back(place);
    return isCastable;
  }

private:
  bool stopsAt(UseId id) const {
    const Use &use = types.uses[id];
    if (use.kind != Kind::Expression || use.operands.empty() || reach == Reach::Root)
      return false;
    if (reach == Reach::Callers && use.node.enclosing("function_definition") != types.lowered.functions[0])
      return false;
    return use.node.is("identifier") ||
           (use.node.is("parenthesized_expression") && !isSum(types.uses[use.operands[0]]));
  }

  bool isSum(const Use &expression) const {
    return !expression.operands.empty() && isRingOperation(types.uses[expression.operands[0]]);
  }

  bool widenOperands(UseId id, unsigned depth) {
    const Use &use = types.uses[id];
    const auto widens = [&](UseId operand) { return widen(operand, depth + 1); };
    switch (use.kind) {
    case Kind::Conversion:
      // Any other conversion may be meant to drop the high bits.
      if (depth == 0)
        casts.retyped.insert(use.node);
      return depth == 0;
    case Kind::Parameter:
    case Kind::Return: return reach == Reach::Callers && !use.operands.empty() && widens(use.operands[0]);
    // The interpreter's counter is a Python number whatever the bounds, and the step may have to be a
    // constexpr.
    case Kind::Counter: return depth == 0 && (widens(use.operands[0]) || widens(use.operands[1]));
    case Kind::Arithmetic: {
      auto operands = use.operands;
      // A wide divisor leaves the arithmetic of the dividend as it is.
      const bool sparesLeft =
          reach != Reach::Root && !isRingOperation(use) && !isAtom(types.uses[operands[0]].node);
      if (sparesLeft ||
          (use.name != "<<" && use.name != ">>" && weightOf(operands[1]) > weightOf(operands[0])))
        std::swap(operands[0], operands[1]);
      return llvm::any_of(operands, widens);
    }
    case Kind::Choice:
    case Kind::Join:
      if (reach == Reach::Root &&
          !llvm::all_of(use.operands, [&](UseId side) { return types.graph.grows(types.uses[side]); }))
        return false;
      [[fallthrough]];
    default: return !use.operands.empty() && llvm::all_of(use.operands, widens);
    }
  }

  /// The index takes the cast, or else what is surely a tensor.
  std::pair<bool, bool> weightOf(UseId id) const {
    return {types.graph.grows(types.uses[id]), !types.mayBePlain(id)};
  }

  const TypeFlow &types;
  const TypeFlow::Effect &effect;
  Reach reach;
  Casts &casts;
  llvm::DenseSet<UseId> open;
};

/// Casts the variables that feed `id` back to their types.
bool restore(const TypeFlow &types, const TypeFlow::Effect &effect, UseId id, Casts &casts, bool &isCertain) {
  // A helper that is merely handed the wide value stays as it is, for its other callers.
  const auto mayEdit = [&](Node name) {
    const Node function = name.enclosing("function_definition");
    return function == types.lowered.functions[0] || llvm::any_of(casts.widened, [&](const Place &place) {
             return place.node.enclosing("function_definition") == function;
           });
  };
  llvm::DenseSet<UseId> seen;
  const size_t known = casts.restored.size();
  for (std::vector<UseId> pending{id}; !pending.empty();) {
    const UseId next = pending.back();
    pending.pop_back();
    const Use &use = types.uses[next];
    if ((next != id && !effect.changed[next]) || !seen.insert(next).second)
      continue;
    if (llvm::is_contained(casts.widened, placeOf(use)) || llvm::is_contained(types.goals.wide, next))
      return false;
    const bool isName = use.kind == Kind::Expression && use.node.is("identifier") && !isTarget(use.node);
    if (!isName || use.op == model::kNone || !mayEdit(use.node)) {
      llvm::append_range(pending, use.operands);
      continue;
    }
    const auto bits = std::min<uint8_t>(types.lowered.kernel.ops[use.op].width, 32);
    casts.restored[use.node] = {bits, false, use.isUnsigned};
    isCertain &= types.uses[id].kind == Kind::Position || !types.hasOpenType(next);
  }
  return casts.restored.size() > known;
}

class Planner {
public:
  Planner(const Lowered &own, llvm::ArrayRef<const Lowered *> others, Modules &modules,
          llvm::ArrayRef<report::Culprit> culprits)
      : modules(modules) {
    std::vector<const Lowered *> related{&own};
    llvm::append_range(related, others);
    std::set<Node> read;
    for (const Lowered *lowered : related)
      for (const Use &use : lowered->uses)
        if (use.kind == Kind::Expression)
          read.insert(use.node);
    for (const Lowered *lowered : related)
      kernels.emplace_back(*lowered, read, culprits);
  }

  std::optional<report::Fix> plan() {
    const TypeFlow &own = kernels.front();
    if (own.goals.wide.empty() && own.goals.blamesPosition)
      return report::Fix{"this offset has to have 32 bits: add the product to the base pointer, in 64 bits"};
    Plan best;
    // One finding stands for all kernels that reach its product through a helper.
    for (const TypeFlow &types : kernels) {
      for (const UseId goal : types.goals.wide) {
        if (std::optional<Plan> next = extend(types, best, goal))
          best = std::move(*next);
        else if (&types == &own)
          return std::nullopt;
      }
      // A product of 8 or 16 bits may be meant to wrap, into a table of that size.
      const auto isShort = [&](UseId goal) {
        const model::OpId op = types.uses[goal].op;
        return op != model::kNone && types.lowered.kernel.ops[op].width < 32;
      };
      best.isSafe &= !types.goals.mayBlameHash && llvm::none_of(types.goals.wide, isShort);
    }
    if (best.casts.widened.empty() && best.casts.retyped.empty())
      return std::nullopt;
    report::Fix fix = writeCasts(best.casts, modules, [&](Node node) { return mayBePlain(node); });
    fix.safe = best.isSafe;
    return fix;
  }

private:
  struct Plan {
    Casts casts;
    bool isSafe = true;
  };

  /// The first way to widen `goal` that harms nothing; else the first safe one once it is mended; else any.
  std::optional<Plan> extend(const TypeFlow &own, const Plan &plan, UseId goal) {
    const TypeFlow::Effect effect = own.effectOf(plan.casts);
    if (!effect.narrow[goal])
      return plan;
    std::optional<Plan> unsafe;
    for (const auto &[reach, mends] : {std::pair(Reach::Root, false),
                                       {Reach::Factor, false},
                                       {Reach::Callers, false},
                                       {Reach::Factor, true},
                                       {Reach::Callers, true}}) {
      Plan next{plan.casts};
      if (!Search(own, effect, reach, next.casts).widen(goal) || !settle(next, mends))
        continue;
      const UseSet narrow = own.effectOf(next.casts).narrow;
      if (llvm::any_of(own.goals.wide, [&](UseId other) { return other <= goal && narrow[other]; }))
        continue;
      if (next.isSafe)
        return Plan{std::move(next.casts), plan.isSafe};
      if (!unsafe && mends)
        unsafe = std::move(next);
    }
    return unsafe;
  }

  /// Returns whether Triton accepts the result. With `mends`, it adds the casts that make it so.
  bool settle(Plan &plan, bool mends) {
    for (size_t next = 0; next < kernels.size();) {
      const TypeFlow &types = kernels[next++];
      const TypeFlow::Effect effect = types.effectOf(plan.casts);
      for (UseId id = 0; id < types.uses.size(); ++id) {
        const Use &use = types.uses[id];
        if (use.kind == Kind::Return && effect.changed[id] && reachesOtherCallers(use.node, plan.casts))
          plan.isSafe = false;
        const std::optional<Harm> harm = types.harmTo(id, effect);
        // An argument can be cast back before code that was not followed reads it. A variable cannot.
        const bool isPastMending = harm == Harm::Unknown && use.kind != Kind::Parameter;
        plan.isSafe &= !isPastMending;
        if (!harm || isPastMending || (harm == Harm::Stored && mends))
          continue;
        if (!mends || !mend(types, effect, id, *harm, plan))
          return false;
        next = 0;
        break;
      }
    }
    return true;
  }

  /// Always adds a cast when it succeeds, so mending ends.
  static bool mend(const TypeFlow &types, const TypeFlow::Effect &effect, UseId id, Harm harm, Plan &plan) {
    if (harm != Harm::Mismatch)
      return restore(types, effect, id, plan.casts, plan.isSafe);
    // A side that was cast back has to stay narrow, and then so have the others.
    if (!plan.casts.restored.empty() && !types.goals.inAddress[id]) {
      if (Plan narrow = plan; restore(types, effect, id, narrow.casts, narrow.isSafe)) {
        plan = std::move(narrow);
        return true;
      }
    }
    const size_t known = plan.casts.widened.size();
    return Search(types, effect, Reach::Factor, plan.casts).widen(id) && plan.casts.widened.size() > known;
  }

  /// Whether a cast within a helper could change what `helper` returns to the kernels of other files.
  bool reachesOtherCallers(Node helper, const Casts &casts) {
    const auto isInHelper = [&](Node node) {
      const Node function = node.enclosing("function_definition");
      return llvm::none_of(kernels,
                           [&](const TypeFlow &types) { return types.lowered.functions[0] == function; });
    };
    if (llvm::none_of(casts.widened, [&](const Place &place) { return isInHelper(place.node); }) &&
        llvm::none_of(casts.retyped, isInHelper))
      return false;
    return &helper.module() != &kernels.front().lowered.functions[0].module() ||
           llvm::any_of(modules.neighboursWith(helper.module(), helper["name"].text().str()),
                        [&](const Module *other) { return calls(*other, helper); });
  }

  bool calls(const Module &module, Node helper) {
    bool found = false;
    module.root.walk([&](Node node) {
      const Function *callee = node.is("call") ? modules.resolve(node["function"]).function : nullptr;
      found |= callee != nullptr && callee->definition == helper;
      return !found;
    });
    return found;
  }

  bool mayBePlain(Node node) const {
    return llvm::any_of(kernels, [&](const TypeFlow &types) {
      return llvm::any_of(llvm::enumerate(types.uses), [&](const auto &entry) {
        return entry.value().kind == Kind::Expression && entry.value().node == node &&
               types.mayBePlain(entry.index());
      });
    });
  }

  Modules &modules;
  std::deque<TypeFlow> kernels; ///< its own first
};

} // namespace

void addFix(const Lowered &lowered, llvm::ArrayRef<const Lowered *> others, Modules &modules,
            report::Finding &finding) {
  std::optional<report::Fix> fix = Planner(lowered, others, modules, finding.culprits).plan();
  if (fix && fix->edits.empty())
    finding.notes.push_back({finding.location, std::move(fix->description)});
  else if (fix)
    finding.fixes.push_back(std::move(*fix));
}

} // namespace warpcheck::triton
