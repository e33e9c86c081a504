#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <limits>
#include <string>

namespace warpcheck::smt {

inline constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kMax = std::numeric_limits<int64_t>::max();

inline int64_t wrappingAdd(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
inline int64_t wrappingSub(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}
inline int64_t wrappingMul(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

/// A closed interval. kMin and kMax stand for "unbounded".
struct Range {
  int64_t lo = kMin;
  int64_t hi = kMax;

  static Range ofSigned(unsigned bits) {
    return bits >= 64 ? Range{} : Range{-(int64_t{1} << (bits - 1)), (int64_t{1} << (bits - 1)) - 1};
  }
  static Range ofUnsigned(unsigned bits) { return {0, bits >= 63 ? kMax : (int64_t{1} << bits) - 1}; }
  bool contains(int64_t value) const { return lo <= value && value <= hi; }
  bool within(Range outer) const { return outer.lo <= lo && hi <= outer.hi; }
  bool operator==(const Range &) const = default;
};

Range operator+(Range a, Range b);
Range operator*(Range a, Range b);

enum class Kind : uint8_t {
  Symbol, ///< a free variable
  Opaque, ///< an uninterpreted result: equal operands give the same node, and nothing else is known
  Load,   ///< cell operands[0] of the read-only table `value`
  Sum,    ///< each operand's `base` is an addend, and its `offset` is that addend's coefficient
  Mul,    ///< a product of two non-constant terms
  Div,    ///< rounds down; x / 0 is 0
  Mod,    ///< has the sign of the divisor; x % 0 is x
  Min,
  Max,
  Ite,
  AtMost, ///< operands[0] <= value
  Equals, ///< operands[0] == value
  Not,
  And,
  BitAnd,
  BitOr,
  BitXor,
  Pow2,       ///< 1 << operands[0], for 0 to 63
  Popcount,   ///< of the low `value` bits
  Clz,        ///< within the low `value` bits
  BitReverse, ///< of the low `value` bits
};

/// What a term depends on. A node inherits the traits of its operands.
enum Trait : uint8_t {
  kData = 1,        ///< the contents of memory
  kApproximate = 2, ///< a value that the analysis did not compute; no witness may rest on it
  kBlockIndex = 4,
  kArgument = 8,
  kGlobalPointer = 16,
  kUnevaluated = 32, ///< a stored value that a wider slice would compute
};

struct Node;

/// A mathematical integer, `base + offset`; truth values are 0 and 1. Keeping the offset in the handle makes
/// constants and `base + thread` free of allocation. Equal terms from one factory compare equal.
struct Term {
  const Node *base = nullptr;
  int64_t offset = 0;

  static constexpr Term constant(int64_t value) { return {nullptr, value}; }
  bool isConstant() const { return base == nullptr; }
  bool is(int64_t value) const { return base == nullptr && offset == value; }
  bool isTrue() const { return is(1); }
  bool isFalse() const { return is(0); }
  Term plus(int64_t value) const { return {base, wrappingAdd(offset, value)}; }
  Range range() const;
  bool has(unsigned traits) const;
  bool operator==(const Term &) const = default;
};

inline constexpr Term kTrue = Term::constant(1);
inline constexpr Term kFalse = Term::constant(0);

struct Node {
  Kind kind;
  uint8_t traits;
  uint16_t depth; ///< of the longest chain of operands
  uint32_t id;    ///< order of creation in its factory; operands come first
  Range range;
  int64_t value;
  llvm::ArrayRef<Term> operands;
  llvm::StringRef name; ///< of a symbol, for witnesses
  /// The factory's list of the first few nodes whose newest operand this is.
  mutable const Node *firstUser = nullptr;
  mutable const Node *nextUser = nullptr;

  bool isVariable() const { return kind == Kind::Symbol || kind == Kind::Opaque || kind == Kind::Load; }
};

inline Range Term::range() const {
  const Range shift{offset, offset};
  if (!base)
    return shift;
  return offset == 0 ? base->range : base->range + shift;
}

inline bool Term::has(unsigned traits) const { return base != nullptr && (base->traits & traits) != 0; }

/// Visits each node under `roots` once. `visit` returns whether to go on into the node's operands.
void walk(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(const Node &)> visit);

std::string toString(Term term);

} // namespace warpcheck::smt

template <>
struct llvm::DenseMapInfo<warpcheck::smt::Term> {
  using Term = warpcheck::smt::Term;
  using Base = DenseMapInfo<const warpcheck::smt::Node *>;
  static Term getEmptyKey() { return {Base::getEmptyKey(), 0}; }
  static Term getTombstoneKey() { return {Base::getTombstoneKey(), 0}; }
  static unsigned getHashValue(Term term) {
    return detail::combineHashValue(Base::getHashValue(term.base),
                                    DenseMapInfo<int64_t>::getHashValue(term.offset));
  }
  static bool isEqual(Term a, Term b) { return a == b; }
};
