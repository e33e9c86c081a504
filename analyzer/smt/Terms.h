#pragma once

#include "analyzer/smt/NodeMap.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>

#include <functional>
#include <optional>
#include <vector>

namespace warpcheck::smt {

/// Makes and owns terms, simplifying them as they are built. Terms of different factories do not mix:
/// move them with a Rewriter.
class Terms {
public:
  /// A new variable on every call.
  Term symbol(llvm::StringRef name, Range range, unsigned traits = 0);
  /// Changes how witnesses call a symbol of this factory.
  void rename(const Node &symbol, llvm::StringRef name);
  Term opaque(int64_t function, llvm::ArrayRef<Term> operands, Range range, unsigned traits = 0);
  Term load(int64_t table, Term address, Range range, unsigned traits = 0);

  Term add(Term a, Term b);
  Term sub(Term a, Term b);
  Term scale(Term a, int64_t factor);
  Term mul(Term a, Term b);
  Term floorDiv(Term a, Term b);
  Term floorMod(Term a, Term b);
  /// Division and remainder as in C.
  Term div(Term a, Term b);
  Term rem(Term a, Term b);
  Term min(Term a, Term b);
  Term max(Term a, Term b);
  /// The value that the low `bits` bits of `a` have as a signed or an unsigned number. 64 bits change
  /// nothing.
  Term toSigned(Term a, unsigned bits);
  Term toUnsigned(Term a, unsigned bits);

  Term bitAnd(Term a, Term b);
  Term bitOr(Term a, Term b);
  Term bitXor(Term a, Term b);
  /// `kind` is Pow2, Popcount, Clz or BitReverse.
  Term bitFunction(Kind kind, Term a, unsigned bits);

  Term le(Term a, Term b);
  Term lt(Term a, Term b);
  Term eq(Term a, Term b);
  Term ne(Term a, Term b) { return negate(eq(a, b)); }
  Term inRange(Term a, Range range);
  /// These take truth values.
  Term negate(Term a);
  Term both(Term a, Term b);
  Term either(Term a, Term b);
  Term all(llvm::ArrayRef<Term> conditions);
  Term any(llvm::ArrayRef<Term> conditions);
  Term ite(Term condition, Term then, Term otherwise);

  /// `node` over other operands.
  Term rebuild(const Node &node, llvm::ArrayRef<Term> operands);
  size_t size() const { return count; }

private:
  using Addends = llvm::SmallVector<Term, 8>;

  const Node *&placeOf(Kind kind, llvm::ArrayRef<Term> operands, int64_t value, Range range);
  Term intern(Kind kind, llvm::ArrayRef<Term> operands, int64_t value, Range range, unsigned traits = 0);
  Term commutative(Kind kind, Term a, Term b, Range range);
  Term sum(llvm::ArrayRef<Term> addends, int64_t offset);
  Term combine(Term a, Term b, int64_t factor);
  std::pair<Term, Term> splitMultiples(Term a, int64_t divisor);
  Term divideByConstant(Term a, int64_t divisor);
  Term modByConstant(Term a, int64_t divisor);
  Term maskByConstant(Term a, int64_t mask);
  Term atMost(Term a, int64_t bound);
  Term equals(Term a, int64_t value);
  std::optional<Term> mergeAlternatives(Term a, Term b);
  void grow();

  llvm::BumpPtrAllocator arena;
  struct Slot {
    uint64_t hash = 0;
    const Node *node = nullptr;
  };
  std::vector<Slot> table = std::vector<Slot>(256);
  size_t hashed = 0;
  uint32_t count = 0;
  /// Lanes mostly differ in their offsets alone, so the last sum of bases is asked for again at once.
  struct {
    const Node *a = nullptr, *b = nullptr;
    int64_t factor = 0;
    Term result;
  } lastSum;
  /// Each access joins its lanes' guards with the same conditions again, and a guard can be long.
  struct Conjunction {
    Term a, b, result;
  };
  std::vector<Conjunction> recentConjunctions;
};

/// The addends of `term` without its offset: `base` is the addend and `offset` its coefficient.
llvm::SmallVector<Term, 8> addendsOf(Term term);
/// The conjuncts of a truth value; none for "true".
llvm::SmallVector<Term, 8> conjunctsOf(Term condition);

/// Copies terms into a factory, replacing chosen nodes on the way. Unless `sameFactory` is set, each symbol
/// that is not replaced gets one counterpart in the target.
class Rewriter {
public:
  Rewriter(Terms &target, bool sameFactory) : target(target), sameFactory(sameFactory) {}
  /// Call before rewriting anything that holds `node`.
  void replace(const Node *node, Term with) {
    if (node)
      done.set(*node, with);
  }
  /// Asks `choose` once about each symbol that is met, which spares a search for them beforehand.
  void replaceSymbols(std::function<std::optional<Term>(const Node &)> choose) { chosen = std::move(choose); }
  Term operator()(Term term);

private:
  Terms &target;
  bool sameFactory;
  std::function<std::optional<Term>(const Node &)> chosen;
  NodeMap<Term> done;
};

} // namespace warpcheck::smt
