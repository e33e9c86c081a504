#include "analyzer/pairs/shared/Census.h"

#include "analyzer/smt/Variables.h"

#include <numeric>

namespace warpcheck::proof {
namespace {

// With more than this for each thread, the solver is quicker.
constexpr int64_t kMostPairs = 8;

} // namespace

unsigned Census::sidesOf(Term term) {
  if (term.isConstant())
    return 0;
  const auto [known, isNew] = sides.try_emplace(term.base);
  const auto isOf = [](const Thread &thread, const smt::Node *variable) {
    return variable == thread.warp.base || variable == thread.lane.base;
  };
  if (isNew)
    for (const smt::Node *variable : smt::variablesOf(term))
      known->second |= isOf(team.first(), variable)    ? kFirst
                       : isOf(team.second(), variable) ? kSecond
                                                       : kElse;
  return known->second;
}

void Census::place(Side side, int64_t thread) {
  const Thread &symbolic = side == kFirst ? team.first() : team.second();
  if (!symbolic.warp.isConstant())
    threads.variables[symbolic.warp.base] = thread / model::kWarpSize;
  if (!symbolic.lane.isConstant())
    threads.variables[symbolic.lane.base] = thread % model::kWarpSize;
}

llvm::ArrayRef<int64_t> Census::valuesOf(const smt::Node &node, Side side) {
  std::vector<int64_t> &known = values[&node];
  smt::Evaluator valueOf(threads);
  for (int64_t thread = std::ssize(known); thread < team.size; ++thread) {
    place(side, thread);
    valueOf.reset();
    known.push_back(valueOf({&node, 0}));
  }
  return known;
}

/// One side's share of `distance`, for the threads that its own conjuncts let through. The second's is
/// negated.
std::vector<Census::Placed> Census::addressesOf(Term distance, llvm::ArrayRef<Term> conjuncts, Side side) {
  std::vector<int64_t> addresses(team.size, side == kFirst ? distance.offset : 0);
  llvm::BitVector isPresent(team.size, true);
  for (const Term addend : smt::addendsOf(distance))
    if (sidesOf(addend) == side)
      for (const auto [address, value] : llvm::zip_equal(addresses, valuesOf(*addend.base, side)))
        address = smt::wrappingAdd(address,
                                   smt::wrappingMul(value, side == kFirst ? addend.offset : -addend.offset));
  for (const Term conjunct : conjuncts)
    if (sidesOf(conjunct) == side)
      for (const auto [thread, value] : llvm::enumerate(valuesOf(*conjunct.base, side)))
        if (value + conjunct.offset == 0)
          isPresent.reset(thread);
  std::vector<Placed> placed;
  for (const unsigned thread : isPresent.set_bits())
    placed.emplace_back(addresses[thread], thread);
  smt::nodeWork += team.size * smt::kNodeWorkPerStep / 2;
  return placed;
}

bool Census::keepsApart(const Footprint &a, const Footprint &b, Term condition) {
  if (!a.size.isConstant() || !b.size.isConstant() || condition.isConstant())
    return condition.isFalse();
  const Term distance = team.terms.sub(a.address, b.address);
  int64_t factor = 0;
  for (const Term addend : smt::addendsOf(distance))
    if (const unsigned of = sidesOf(addend); of != kFirst && of != kSecond)
      factor = std::gcd(factor, addend.offset);
  if (factor != 0 && factor < a.size.offset + b.size.offset)
    return false;
  const auto reduced = [&](int64_t address) { return smt::applyKind(smt::Kind::Mod, address, factor, 0); };
  const llvm::SmallVector<Term, 8> conjuncts = smt::conjunctsOf(condition);
  std::vector<Placed> others;
  for (const auto &[address, thread] : addressesOf(distance, conjuncts, kSecond))
    for (int64_t turn = factor == 0 ? 0 : -1; turn <= (factor == 0 ? 0 : 1); ++turn)
      others.emplace_back(reduced(address) + (turn * factor), thread);
  llvm::sort(others);
  const llvm::SmallVector<Term> ofBoth(llvm::make_filter_range(
      conjuncts, [&](Term conjunct) { return sidesOf(conjunct) == (kFirst | kSecond); }));
  smt::Evaluator valueOf(threads);
  int64_t pairs = 0;
  for (const auto &[whole, thread] : addressesOf(distance, conjuncts, kFirst)) {
    const int64_t address = reduced(whole);
    for (auto other = llvm::lower_bound(others, Placed{address - b.size.offset + 1, 0});
         other != others.end() && other->first < address + a.size.offset; ++other) {
      if (other->second == thread)
        continue;
      place(kFirst, thread);
      place(kSecond, other->second);
      valueOf.reset();
      if (++pairs > kMostPairs * team.size ||
          llvm::all_of(ofBoth, [&](Term conjunct) { return valueOf(conjunct) != 0; }))
        return false;
    }
  }
  return true;
}

} // namespace warpcheck::proof
