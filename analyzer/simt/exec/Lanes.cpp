#include "analyzer/simt/exec/Lanes.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {

Lanes Lanes::from(Terms &values, LaneMask mask) {
  const Term first = values[firstLane(mask)];
  for (const unsigned lane : EachLane{~mask})
    values[lane] = first;
  if (std::ranges::all_of(values, [&](Term value) { return value == first; }))
    return Lanes(first);
  auto made = llvm::makeIntrusiveRefCnt<Table>();
  made->values = values;
  smt::Range range = first.range();
  bool constant = true;
  for (const Term value : values) {
    range = smt::hull(range, value.range());
    constant &= value.isConstant();
  }
  made->range = range;
  made->constant = constant;
  Lanes result;
  result.table = std::move(made);
  return result;
}

} // namespace warpcheck::simt
