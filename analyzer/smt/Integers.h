#pragma once

#include "analyzer/smt/Term.h"

#include <algorithm>

namespace warpcheck::smt {

/// Holds any sum or product of two 64-bit values.
using Wide = __int128;

inline int64_t saturate(Wide value) { return static_cast<int64_t>(std::clamp<Wide>(value, kMin, kMax)); }

/// An end of a Range, with "unbounded" moved far enough out that no 64-bit term brings it back.
inline Wide widen(int64_t bound) {
  constexpr Wide kFar = Wide{1} << 100;
  if (bound == kMin)
    return -kFar;
  return bound == kMax ? kFar : bound;
}

inline Wide divideDown(Wide a, Wide b) { return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
inline Wide divideUp(Wide a, Wide b) { return -divideDown(-a, b); }

inline Range hull(Range a, Range b) { return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)}; }
inline Range meet(Range a, Range b) { return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)}; }
inline bool isEmpty(Range range) { return range.lo > range.hi; }
inline bool isTruthValue(Term term) { return term.range().within({0, 1}); }

/// SplitMix64's finalizer: unlike llvm::hash_value, it is the same in every run.
inline uint64_t mix(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL;
  value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL;
  return value ^ (value >> 31);
}
inline uint64_t mix(uint64_t a, uint64_t b) { return mix((a * 0x9e3779b97f4a7c15ULL) + b + 1); }

/// Orders terms by the age of their bases, constants first.
inline bool precedes(Term a, Term b) {
  const auto age = [](Term term) { return term.base ? term.base->id + 1 : 0; };
  return std::pair(age(a), a.offset) < std::pair(age(b), b.offset);
}

} // namespace warpcheck::smt
