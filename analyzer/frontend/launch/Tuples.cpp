#include "analyzer/frontend/launch/Tuples.h"

#include "analyzer/model/Limits.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warpcheck::frontend::launch {
namespace {

using model::Launch;
using smt::Kind;
using smt::Node;
using smt::Term;
using NodeSet = llvm::DenseSet<const Node *>;

constexpr size_t kMaxShapeNodes = 300; // room for a chain of 48 doublings
constexpr size_t kMaxValueNodes = 60;  // larger terms cost the solver more than they tell

constexpr size_t kRelevanceRounds = 2; // conditions on the tuple, then conditions on those
constexpr int64_t kMostResidentBlocks = 1 << 13;

void forEachValue(Launch &launch, llvm::function_ref<void(Term &)> visit) {
  llvm::for_each(launch.block, visit);
  visit(launch.dynamicSharedBytes);
  llvm::for_each(launch.grid, visit);
  for (Launch::Argument &argument : launch.arguments)
    visit(argument.value);
}

/// The nodes of `term` that are not in `known`; it stops soon after `limit` of them.
std::vector<const Node *> newNodes(Term term, const NodeSet &known, size_t limit) {
  std::vector<const Node *> nodes;
  smt::walk(term, [&](const Node &node) {
    if (known.contains(&node) || nodes.size() > limit)
      return false;
    nodes.push_back(&node);
    return true;
  });
  return nodes;
}

/// The range for an unknown that replaces `value`. If one of its alternatives is capped by a small limit of
/// the machine, the others are given up: a warning should not rest on a guess about them.
smt::Range rangeOfLost(Term value) {
  smt::Range range = value.range();
  llvm::SmallVector<Term, 8> pending{value};
  for (size_t count = 0; !pending.empty() && count < kMaxValueNodes; ++count) {
    const Term choice = pending.pop_back_val();
    const auto isLimit = [](Term side) {
      return !side.isConstant() && side.range().hi <= kMostResidentBlocks;
    };
    if (choice.base != nullptr && choice.base->kind == Kind::Ite)
      llvm::append_range(pending, choice.base->operands.drop_front());
    else if (choice.base != nullptr && choice.base->kind == Kind::Min &&
             llvm::any_of(choice.base->operands, isLimit))
      range.hi = std::clamp(kMostResidentBlocks, range.lo, range.hi);
  }
  return range;
}

/// Replaces values that are too large by unknowns, in the conditions too, and returns the nodes of the rest.
NodeSet boundValues(Launch &launch, smt::Terms &terms) {
  NodeSet kept;
  smt::Rewriter shortener(terms, true);
  bool shortened = false;
  size_t position = 0;
  forEachValue(launch, [&](Term &value) {
    const size_t limit = position++ <= launch.block.size() ? kMaxShapeNodes : kMaxValueNodes;
    const Term original = value;
    value = shortened ? shortener(value) : value;
    if (newNodes(value, kept, limit).size() > limit) {
      value = terms.symbol("a host value", rangeOfLost(value), smt::kArgument | smt::kApproximate);
      shortener.replace(original.base, value.plus(-original.offset));
      shortened = true;
    }
    kept.insert_range(newNodes(value, kept, limit));
  });
  for (Term &condition : launch.conditions)
    condition = shortened ? shortener(condition) : condition;
  return kept;
}

std::vector<Term> relevantConditions(llvm::ArrayRef<Term> path, NodeSet nodes) {
  std::vector<Term> pending;
  for (const Term condition : path)
    for (const Term part : smt::conjunctsOf(condition))
      if (!llvm::is_contained(pending, part))
        pending.push_back(part);
  std::vector<Term> kept;
  for (size_t round = 0; round < kRelevanceRounds; ++round) {
    NodeSet added;
    llvm::erase_if(pending, [&](Term condition) {
      bool touches = false;
      bool loose = false; // it can be met through an unknown that bears on nothing else
      size_t count = 0;
      smt::walk(condition, [&](const Node &node) {
        touches |= nodes.contains(&node);
        loose |=
            node.kind == Kind::Symbol && (node.traits & smt::kApproximate) != 0 && !nodes.contains(&node);
        return !nodes.contains(&node) && ++count <= kMaxValueNodes;
      });
      if (!touches || loose || count > kMaxValueNodes)
        return false;
      kept.push_back(condition);
      added.insert_range(newNodes(condition, nodes, kMaxValueNodes));
      return true;
    });
    nodes.insert_range(added);
  }
  return kept;
}

/// What the conditions of the forms `symbol <= k`, `symbol > k` and `symbol == k` say.
llvm::MapVector<const Node *, smt::Range> symbolRanges(llvm::ArrayRef<Term> conditions) {
  llvm::MapVector<const Node *, smt::Range> ranges;
  for (const Term condition : conditions) {
    if (condition.isConstant() || condition.offset != 0)
      continue;
    const bool negated = condition.base->kind == Kind::Not;
    const Node &test = negated ? *condition.base->operands[0].base : *condition.base;
    const bool compares = test.kind == Kind::AtMost || test.kind == Kind::Equals;
    const Term subject = compares ? test.operands[0] : Term{&test, 0};
    if (subject.isConstant() || subject.base->kind != Kind::Symbol)
      continue;
    const int64_t value = compares ? test.value - subject.offset : 1;
    smt::Range &range = ranges.try_emplace(subject.base, subject.base->range).first->second;
    if (test.kind == Kind::AtMost)
      range = negated ? smt::Range{std::max(range.lo, value + 1), range.hi}
                      : smt::Range{range.lo, std::min(range.hi, value)};
    else if (!negated)
      range = {std::max(range.lo, value), std::min(range.hi, value)};
    else
      range = {range.lo + (range.lo == value ? 1 : 0), range.hi - (range.hi == value ? 1 : 0)};
  }
  return ranges;
}

void rewriteValues(Launch &launch, smt::Rewriter &rewriter) {
  forEachValue(launch, [&](Term &value) { value = rewriter(value); });
  for (Term &fit : launch.sizesFit)
    fit = rewriter(fit);
  for (Launch::NarrowCount &count : launch.gridCounts)
    count.value = rewriter(count.value);
}

/// Returns false if the conditions turn out to contradict each other.
bool rewrite(Launch &launch, smt::Rewriter &rewriter) {
  rewriteValues(launch, rewriter);
  std::vector<Term> conditions;
  for (const Term condition : launch.conditions) {
    const Term rewritten = rewriter(condition);
    if (rewritten.isFalse())
      return false;
    llvm::append_range(conditions, smt::conjunctsOf(rewritten));
  }
  launch.conditions = std::move(conditions);
  return true;
}

/// Resolves the choices in the values that the path has already made.
void applyPath(Launch &launch, smt::Terms &terms) {
  smt::Rewriter rewriter(terms, true);
  for (const Term condition : launch.conditions) {
    if (condition.isConstant() || condition.offset != 0)
      continue;
    rewriter.replace(condition.base, smt::kTrue);
    if (const Term opposite = terms.negate(condition); !opposite.isConstant() && opposite.offset == 0)
      rewriter.replace(opposite.base, smt::kFalse);
  }
  rewriteValues(launch, rewriter);
}

bool simplify(Launch &launch, smt::Terms &terms) {
  applyPath(launch, terms);
  smt::Rewriter narrower(terms, true);
  for (const auto &[symbol, range] : symbolRanges(launch.conditions)) {
    if (range.lo > range.hi)
      return false;
    narrower.replace(symbol, range.lo == range.hi ? Term::constant(range.lo)
                                                  : terms.symbol(symbol->name, range, symbol->traits));
  }
  if (!rewrite(launch, narrower))
    return false;
  NodeSet nodes = boundValues(launch, terms);
  launch.sizesFit = relevantConditions(launch.sizesFit, nodes);
  launch.conditions = relevantConditions(launch.conditions, std::move(nodes));
  return true;
}

/// Equal for terms that differ only in which symbols they use.
class Fingerprint {
public:
  void add(Term term) {
    const int64_t number = numberOf(term.base);
    words.insert(words.end(), {number, term.offset});
  }
  std::vector<int64_t> words;

private:
  int64_t numberOf(const Node *node) {
    if (node == nullptr || numbers.contains(node))
      return numbers.lookup(node);
    for (const Term operand : node->operands)
      add(operand);
    words.insert(words.end(), {static_cast<int64_t>(node->kind), node->traits, node->range.lo, node->range.hi,
                               node->kind == Kind::Symbol ? 0 : node->value});
    const int64_t number = int64_t{numbers.size()} + 1;
    return numbers[node] = number;
  }

  llvm::DenseMap<const Node *, int64_t> numbers;
};

std::vector<int64_t> shapeOf(const Launch &launch) {
  Fingerprint print;
  for (const Term extent : launch.block)
    print.add(extent);
  for (const uint32_t extent : launch.cluster.value_or(std::array<uint32_t, 3>{}))
    print.add(Term::constant(extent));
  return std::move(print.words);
}

std::vector<int64_t> identityOf(Launch &launch, llvm::ArrayRef<Term> more = {}) {
  Fingerprint print;
  print.words = shapeOf(launch);
  forEachValue(launch, [&](Term &value) { print.add(value); });
  for (const Term condition : llvm::concat<const Term>(launch.conditions, more))
    print.add(condition);
  for (const Launch::Argument &argument : launch.arguments)
    print.words.push_back(argument.bitsKept);
  for (const Launch::TensorMap &map : launch.tensorMaps)
    print.words.push_back(map.bytes);
  return std::move(print.words);
}

std::vector<int64_t> overlapOf(const Launch &launch) {
  std::vector<int64_t> words{static_cast<int64_t>(launch.overlap)};
  for (const Launch::PendingUse &use : launch.pendingUses)
    for (const auto [position, argument] : llvm::enumerate(launch.arguments))
      if (argument.buffer == use.buffer)
        llvm::append_values(words, position, use.place.line, use.writes);
  return words;
}

/// A launch that may overlap the kernel before it need not do so, and stands for its twin that never does.
std::vector<Launch> distinctAmong(llvm::ArrayRef<Launch> seen, smt::Terms &terms) {
  const auto isSerial = [](const Launch &launch) { return launch.overlap == Launch::Overlap::Never; };
  std::vector<Launch> distinct;
  std::map<std::vector<int64_t>, llvm::SmallVector<size_t, 1>> positions;
  for (Launch launch : seen) {
    if (!simplify(launch, terms))
      continue;
    auto &alike = positions[identityOf(launch)];
    const auto *known = llvm::find_if(alike, [&](size_t position) {
      const Launch &other = distinct[position];
      return isSerial(launch) || overlapOf(launch) == overlapOf(other) ||
             (isSerial(other) && other.isByOtherCaller == launch.isByOtherCaller);
    });
    if (known == alike.end()) {
      alike.push_back(distinct.size());
      distinct.push_back(std::move(launch));
      continue;
    }
    Launch &twin = distinct[*known];
    if (isSerial(twin) && !isSerial(launch))
      std::swap(twin, launch);
    // One launch stands for both, so it cannot claim what only one of them computes.
    if (identityOf(twin, twin.sizesFit) != identityOf(launch, launch.sizesFit))
      twin.sizesFit.clear();
  }
  return distinct;
}

} // namespace

KernelLaunches condense(llvm::ArrayRef<Launch> seen, smt::Terms &source, smt::Terms &target, double budget) {
  model::Ledger ledger;
  std::vector<Launch> kept;
  std::vector<Launch> sameShape;
  std::set<std::vector<int64_t>> shapes;
  std::vector<Launch> hypothetical;
  for (Launch &launch : distinctAmong(seen, source)) {
    if (!launch.isHypothetical)
      (shapes.insert(shapeOf(launch)).second ? kept : sameShape).push_back(std::move(launch));
    else if (ledger.allows(model::limits::kOtherCalls, static_cast<double>(hypothetical.size())))
      hypothetical.push_back(std::move(launch));
  }

  // A launch from another place says more than another pass through the same place.
  std::set<std::pair<uint32_t, uint32_t>> places;
  for (const Launch &launch : kept)
    places.emplace(launch.line, launch.column);
  for (const bool newPlaces : {true, false})
    for (Launch &launch : sameShape)
      if (launch.line != 0 && places.emplace(launch.line, launch.column).second == newPlaces &&
          ledger.allows(model::limits::kLaunches, static_cast<double>(kept.size()) / budget))
        kept.push_back(std::exchange(launch, {}));

  llvm::move(hypothetical, std::back_inserter(kept));

  llvm::erase_if(kept, [&](Launch &launch) {
    smt::Rewriter mover(target, false);
    return !rewrite(launch, mover);
  });
  return {std::move(kept), std::move(ledger)};
}

} // namespace warpcheck::frontend::launch
