#pragma once

#include "analyzer/model/Hardware.h"
#include "analyzer/smt/Term.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <array>
#include <bit>
#include <optional>

namespace warpcheck::simt {

using model::kWarpSize;
using smt::Term;

using LaneMask = uint32_t;

inline LaneMask laneBit(unsigned lane) { return LaneMask{1} << lane; }
inline bool hasLane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }
inline unsigned firstLane(LaneMask mask) { return std::countr_zero(mask); }

/// The lanes of a mask, for a range-based loop.
struct EachLane {
  LaneMask mask;

  EachLane begin() const { return *this; }
  static EachLane end() { return {0}; }
  unsigned operator*() const { return firstLane(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const EachLane &) const = default;
};

/// One term for each lane of a warp. Copies are cheap, a value that all lanes share is held once, and adding
/// or multiplying by a constant does not touch the lanes: address arithmetic is mostly that.
class Lanes {
public:
  Lanes() = default;
  explicit Lanes(Term uniform) : shift(uniform) {}

  /// The lanes outside `mask`, which must not be empty, get some other lane's value.
  template <class Function>
  static Lanes generate(LaneMask mask, Function valueOf) {
    Terms values;
    for (const unsigned lane : EachLane{mask})
      values[lane] = valueOf(lane);
    return from(values, mask);
  }

  bool isUniform() const { return !table; }
  bool isConstant() const { return table ? table->constant : shift.isConstant(); }
  bool isTrue() const { return !table && shift.isTrue(); }
  Term operator[](unsigned lane) const {
    if (!table)
      return shift;
    const Term value = table->values[lane];
    return {value.base, smt::wrappingAdd(smt::wrappingMul(value.offset, factor), shift.offset)};
  }
  /// Holds the value of every lane.
  smt::Range range() const {
    return table ? table->range * smt::Range{factor, factor} + shift.range() : shift.range();
  }
  bool identicalTo(const Lanes &other) const {
    return table == other.table && shift == other.shift && factor == other.factor;
  }

  /// The constant that was added to `other` to give this, if it was made so.
  std::optional<int64_t> distanceFrom(const Lanes &other) const {
    if (table != other.table || factor != other.factor || shift.base != other.shift.base)
      return std::nullopt;
    return smt::wrappingSub(shift.offset, other.shift.offset);
  }

  Lanes plus(int64_t constant) const {
    Lanes result = *this;
    result.shift = shift.plus(constant);
    return result;
  }
  /// Only for constants.
  Lanes times(int64_t constant) const {
    Lanes result = *this;
    result.factor = table ? smt::wrappingMul(factor, constant) : 1;
    result.shift.offset = smt::wrappingMul(shift.offset, constant);
    return result;
  }

private:
  using Terms = std::array<Term, kWarpSize>;
  struct Table : llvm::RefCountedBase<Table> {
    Terms values;
    smt::Range range;
    bool constant = true;
  };

  static Lanes from(Terms &values, LaneMask mask);

  llvm::IntrusiveRefCntPtr<const Table> table;
  Term shift;
  int64_t factor = 1;
};

inline bool sameIn(LaneMask lanes, const Lanes &a, const Lanes &b) {
  return a.identicalTo(b) || llvm::all_of(llvm::seq(kWarpSize), [&](unsigned lane) {
           return !hasLane(lanes, lane) || a[lane] == b[lane];
         });
}

/// Applies `function` lane by lane, or once if that is enough.
template <class Function>
Lanes zipLanes(LaneMask lanes, const Lanes &a, const Lanes &b, Function function) {
  if (a.isUniform() && b.isUniform())
    return Lanes(function(a[0], b[0]));
  return Lanes::generate(lanes, [&](unsigned lane) { return function(a[lane], b[lane]); });
}

inline LaneMask lanesWhere(LaneMask lanes, const Lanes &value, llvm::function_ref<bool(Term)> test) {
  if (value.isUniform())
    return test(value[0]) ? lanes : 0;
  LaneMask result = 0;
  for (const unsigned lane : EachLane{lanes})
    result |= test(value[lane]) ? laneBit(lane) : 0;
  return result;
}

} // namespace warpcheck::simt
