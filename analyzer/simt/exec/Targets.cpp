#include "analyzer/simt/exec/Targets.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {

using model::Space;

namespace {

constexpr unsigned kDeepestPointerChoice = 4;

bool isApproximatePointer(Term address) {
  return llvm::any_of(smt::addendsOf(address), [](Term addend) {
    return addend.offset == 1 && addend.base->kind == smt::Kind::Opaque &&
           addend.has(smt::kApproximate | smt::kUnevaluated);
  });
}

/// Calls `visit` with each pointer that `address` chooses between, and the condition for it.
void forEachChoice(smt::Terms &terms, const AddressMap &addresses, Term address, Term guard, unsigned depth,
                   llvm::function_ref<void(Term, Term)> visit) {
  if (depth < kDeepestPointerChoice)
    for (const Term addend : smt::addendsOf(address)) {
      const smt::Node &node = *addend.base;
      if (node.kind != smt::Kind::Ite || addend.offset != 1 || addresses.namesObject(address.offset))
        continue;
      const Term rest = terms.sub(address, {&node, 0});
      for (const bool taken : {true, false})
        if (const Term when = terms.both(guard, taken ? node.operands[0] : terms.negate(node.operands[0]));
            !when.isFalse())
          forEachChoice(terms, addresses, terms.add(rest, node.operands[taken ? 1 : 2]), when, depth + 1,
                        visit);
      return;
    }
  visit(address, guard);
}

} // namespace

llvm::SmallVector<Target, 1> Targets::resolve(OpId pointer, const Lanes &address, const Strand &strand) {
  const llvm::SmallBitVector &objects = plan.pointsTo.objects(pointer);
  if (objects.none())
    return {targetIn(kNone, strand.lanes, address, strand.guard)};
  const smt::Range range = address.range();
  // Among packed objects, an address that has left its own lies in the next.
  const bool hasOneObject =
      addresses.isPacked() && objects.count() == 1 && !plan.pointsTo.mayBeGlobal(pointer);
  if (hasOneObject && !isApproximatePointer(address[firstLane(strand.lanes)]))
    return {targetIn(objects.find_first(), strand.lanes, address, strand.guard)};
  if (const auto object = addresses.objectAt(range.lo);
      object && object == addresses.objectAt(range.hi) &&
      AddressMap::rankOf(range.lo) == AddressMap::rankOf(range.hi))
    return {targetIn(*object, strand.lanes, address, strand.guard)};

  struct Choice {
    LaneMask lanes = 0;
    std::array<Term, kWarpSize> address, guard;
  };
  llvm::SmallVector<std::pair<uint32_t, Choice>, 1> choices;
  for (const unsigned lane : EachLane{strand.lanes})
    forEachChoice(terms, addresses, address[lane], strand.guard[lane], 0, [&](Term chosen, Term guard) {
      uint32_t object = addresses.objectAt(chosen.offset).value_or(kNone);
      const bool global = chosen.offset >= AddressMap::bufferAddress(0) / 2 || chosen.is(0);
      if (!global && (object == kNone || !objects[object])) {
        object = objects.count() == 1 && !plan.pointsTo.mayBeGlobal(pointer) ? objects.find_first() : kNone;
        if (object == kNone && plan.pointsTo.mayBeIn(pointer, Space::Shared) &&
            (isApproximatePointer(chosen) || !plan.pointsTo.mayBeGlobal(pointer)))
          ledger.record(Reason::UntracedPointer, kernel.ops[pointer].site);
      }
      auto *choice = llvm::find_if(choices, [&](const auto &each) {
        return each.first == object && !hasLane(each.second.lanes, lane);
      });
      if (choice == choices.end())
        choice = &choices.emplace_back(object, Choice{});
      choice->second.lanes |= laneBit(lane);
      choice->second.address[lane] = chosen;
      choice->second.guard[lane] = guard;
    });
  llvm::SmallVector<Target, 1> targets;
  for (const auto &[object, choice] : choices)
    targets.push_back(
        targetIn(object, choice.lanes,
                 Lanes::generate(choice.lanes, [&](unsigned lane) { return choice.address[lane]; }),
                 Lanes::generate(choice.lanes, [&](unsigned lane) { return choice.guard[lane]; })));
  return targets;
}

void Targets::inSpace(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  std::array<Term, kWarpSize> inside{};
  const Strand unguarded{strand.block, strand.next, strand.lanes, Lanes(smt::kTrue)};
  for (const Target &target : resolve(op.input(), warps.read(warp, op.input()), unguarded))
    if (target.space == op.as<Space>())
      for (const unsigned lane : EachLane{target.lanes})
        if (target.space != Space::Shared || !op.has(model::kOwnBlockOnly) ||
            AddressMap::rankOf(target.address[lane].offset) == warp.rank)
          inside[lane] = terms.either(inside[lane], target.guard[lane]);
  warps.write(warp, id, Lanes::generate(strand.lanes, [&](unsigned lane) { return inside[lane]; }),
              strand.lanes);
}

} // namespace warpcheck::simt
