#include "analyzer/frontend/fixes/Widening.h"

#include "analyzer/frontend/fixes/Bounds.h"
#include "analyzer/frontend/fixes/Names.h"
#include "analyzer/frontend/fixes/Remainders.h"
#include "analyzer/frontend/fixes/Rewrite.h"
#include "analyzer/frontend/fixes/Signs.h"

#include "analyzer/support/Sorting.h"
#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

constexpr int64_t kLargestModestConstant = 1 << 16;
constexpr int64_t kLongestModestShift = 16;
constexpr int64_t kLargestModestOddFactor = 16;
constexpr unsigned kMostDefinitionsFollowed = 4;

bool isUnsigned(const Expr &expression) { return expression.getType()->isUnsignedIntegerType(); }

/// The instantiations of one expression. They do not widen each other, and there can be thousands.
struct Twins {
  SourceLocation end; ///< in the file, where all that one macro expands to has the same
  std::vector<const Expr *> all;
};

/// Inner and earlier operators first, since widening those often widens the rest.
std::vector<Twins> inOrderOfWidening(const SourceManager &sources, llvm::ArrayRef<const Expr *> culprits) {
  llvm::MapVector<SourceLocation, std::vector<const Expr *>> byEnd;
  for (const Expr *culprit : culprits)
    byEnd[culprit->getEndLoc()].push_back(culprit);
  std::vector<Twins> ordered;
  for (auto &[end, all] : byEnd)
    ordered.push_back({sources.getFileLoc(end), std::move(all)});
  sortBy(ordered, std::mem_fn(&Twins::end));
  return ordered;
}

class Widener {
public:
  Widener(const ValueFlow &flow, OwnFiles &files, const Seeds &seeds, bool viaAliases, Rewrite &rewrite)
      : flow(flow), files(files), seeds(seeds), viaAliases(viaAliases), rewrite(rewrite) {
    result.wanted = seeds.wanted;
  }

  /// `known` is an earlier result. A culprit that its variables make wide needs no cast.
  Widening run(const Widening &known) && {
    for (const TypedefNameDecl *alias : known.aliases)
      widenAlias(*alias);
    for (const Holder holder : known.holders)
      widenHolder(holder);
    for (const Holder parameter : seeds.parameters)
      carry(parameter);
    spread();
    for (const Twins &twins : inOrderOfWidening(flow.context.getSourceManager(), seeds.expressions)) {
      for (const Expr *culprit : twins.all) {
        force(*culprit);
        large.insert(culprit);
        if (const Holder updated = flow.holderUpdated(*culprit))
          carry(updated);
        result.wanted.insert(culprit);
      }
      spread();
    }
    for (size_t next = 0; next < neighbours.size(); spread())
      for (const size_t known = neighbours.size(); next < known; ++next)
        keepNumber(*neighbours[next]);
    return std::move(result);
  }

private:
  bool isWide(const Expr &expression) const { return result.expressions.contains(&expression); }
  bool isWanted(Value value) const { return flow.addresses.contains(value) || result.wanted.contains(value); }

  const Expr *otherOperand(const Expr &operand) const {
    for (const Expr *other : flow.operandsOf(*flow.useOf(operand).user))
      if (other != &operand)
        return other;
    return nullptr;
  }

  void spread() {
    const auto progress = [&] { return result.expressions.size() + large.size() + result.wanted.size(); };
    for (size_t before = 0; std::exchange(before, progress()) != progress();)
      advanceFrom(0);
  }

  void advanceFrom(size_t next) {
    while (next < result.expressions.size())
      advance(*result.expressions[next++]);
  }

  void advance(const Expr &expression) {
    const Use &use = flow.useOf(expression);
    const bool isLarge = large.contains(&expression);
    if (isLarge && (use.role == Role::Summed || use.role == Role::Stored))
      wantForRemainder(use.target());
    if (isLarge && use.role == Role::Summed)
      meetInDifference(expression);
    if (use.role == Role::Compared) {
      meetInComparison(expression);
    } else if (use.holder != nullptr) {
      if (isLarge && isWanted(use.holder))
        carry(use.holder);
      else if (use.role == Role::Bound)
        widenHolder(use.holder);
    } else if (use.user != nullptr && flow.uses.contains(use.user) && flow.isNarrow(use.user->getType()) &&
               passesOn(expression, use)) {
      join(*use.user);
      if (isLarge && use.role != Role::Reduced)
        large.insert(use.user);
    }
  }

  /// As in `x[(at + shift) % n]`. An unsigned sum may be a hash's, unless the divisor is too wide for a
  /// table.
  void wantForRemainder(Value value) {
    const auto *sum = dyn_cast<const Expr *>(value);
    const BinaryOperator *remainder = isWanted(value) ? nullptr : remainders.reachedBy(value);
    if (remainder == nullptr)
      return;
    if (sum != nullptr && isUnsigned(*sum) && llvm::none_of(flow.operandsOf(*sum), [&](const Expr *one) {
          return isWide(*one) && hasModestPartner(*one);
        })) {
      if (!flow.isWide(remainder->getType()))
        return;
      rewrite.doubt("it widens an unsigned sum that may wrap on purpose");
    }
    if (const Expr &dividend = *flow.operandsOf(*remainder).front();
        isUnsigned(dividend) && howNegative(flow, dividend) > Negative::ByFactor)
      rewrite.doubt("it changes an unsigned remainder of what may be negative");
    result.wanted.insert(value);
  }

  /// The end of a range of offsets is an offset too.
  void meetInComparison(const Expr &expression) {
    const Expr *other = otherOperand(expression);
    if (other == nullptr)
      return;
    if (large.contains(&expression) && isOffset(expression)) {
      flow.addWithSources(other, result.wanted);
      for (const Expr *product : bounds.productsThatFollow(*other))
        if (large.insert(product).second)
          force(*product);
    }
    if ((flow.useOf(expression).type->isUnsignedIntegerType() &&
         howNegative(flow, expression) >= Negative::ByInput) ||
        isSentinel(*other))
      neighbours.insert(other);
  }

  /// So is the end of what remains, as in `min(tile, end - at)`.
  void meetInDifference(const Expr &expression) {
    const auto *difference = dyn_cast<BinaryOperator>(flow.useOf(expression).user);
    const Expr *other = otherOperand(expression);
    if (difference != nullptr && difference->getOpcode() == BO_Sub && other != nullptr &&
        isOffset(expression))
      result.wanted.insert_range(bounds.sumsThatFollow(*other));
  }

  bool isOffset(const Expr &expression) const {
    if (const Holder holder = flow.holderRead.lookup(&expression))
      return isWanted(holder);
    return isWanted(&expression) || llvm::any_of(flow.operandsOf(expression), [&](const Expr *operand) {
             return isWide(*operand) && flow.useOf(*operand).role == Role::Summed && isOffset(*operand);
           });
  }

  bool isSentinel(const Expr &expression) const {
    return flow.isNarrow(expression.getType()) && flow.constantOf(expression) > INT32_MAX;
  }

  /// Whether the user of a wide expression may become wide with it.
  bool passesOn(const Expr &expression, const Use &use) {
    const Expr &user = *use.user;
    switch (use.role) {
    case Role::Copied:
      return !isa<ExplicitCastExpr>(user) || (large.contains(&expression) && isWanted(&user));
    case Role::Clamped: return true;
    case Role::Summed:
      return isWanted(&user) || (!isUnsigned(user) && endsInComparison(user)) || hasModestPartner(expression);
    case Role::Scaled: return isWanted(&user) || (endsInComparison(user) && hasModestPartner(expression));
    case Role::Aligned: return isWanted(&user);
    case Role::Divided: return dividesAlike(user) || isWantedQuotient(user);
    case Role::HighBits: return result.wanted.contains(&user) && seeds.isDoubtful;
    case Role::Reduced: return dividesAlike(user) || reducesIntoAddress(user);
    default: return false;
    }
  }

  /// An unsigned quotient of what is negative depends on the width.
  bool dividesAlike(const Expr &quotient) const {
    const Expr *dividend = flow.operandsOf(quotient).front();
    return !isUnsigned(quotient) || howNegative(flow, *dividend) <= Negative::ByFactor;
  }

  /// On the way to an address, a negative dividend is an offset that has wrapped. Elsewhere it is a result.
  bool isWantedQuotient(const Expr &quotient) {
    if (isWanted(&quotient) && !flow.addresses.contains(&quotient) && !seeds.wanted.contains(&quotient))
      rewrite.doubt("it changes an unsigned quotient of what may be negative");
    return isWanted(&quotient);
  }

  /// The remainder of the low half would be the wrong element of a large tensor.
  bool reducesIntoAddress(const Expr &remainder) {
    const auto modulus = flow.constantOf(*cast<BinaryOperator>(remainder).getRHS());
    if (!flow.addresses.contains(&remainder) || (modulus && llvm::isPowerOf2_64(*modulus)))
      return false;
    rewrite.doubt("it changes an unsigned remainder of what may be negative");
    return true;
  }

  bool endsInComparison(const Expr &expression) const {
    const Use &use = flow.useOf(expression);
    return use.role == Role::Compared || (use.role == Role::Summed && endsInComparison(*use.user));
  }

  bool hasModestPartner(const Expr &operand) const {
    const Expr *partner = otherOperand(operand);
    if (partner == nullptr)
      return true;
    const auto &user = cast<BinaryOperator>(*flow.useOf(operand).user);
    if (const auto constant = flow.constantOf(*partner); constant && user.getOpcode() == BO_Mul)
      return *constant <= kLargestModestOddFactor || (llvm::isPowerOf2_64(*constant) && isModest(*partner));
    if (user.getOpcode() == BO_Shl || user.isBitwiseOp())
      return false;
    const bool isSubtracted = user.getOpcode() == BO_Sub && flow.operandsOf(user).back() == &operand;
    return (isSubtracted && endsInComparison(user)) || isModest(*partner);
  }

  /// Whether it is an index or a size. A seed could make a sum wrap on purpose.
  bool isModest(const Expr &expression, unsigned depth = 0) const {
    if (const auto constant = flow.constantOf(expression))
      return std::abs(*constant) <= kLargestModestConstant;
    if (isWide(expression) || isa<PseudoObjectExpr>(expression))
      return true;
    const Holder holder = flow.holderRead.lookup(&expression);
    if (holder != nullptr && flow.addresses.contains(holder))
      return true;
    const auto parts = holder != nullptr ? flow.stores.of(holder) : flow.operandsOf(expression);
    return depth < kMostDefinitionsFollowed && !parts.empty() &&
           !isa_and_nonnull<ParmVarDecl, FieldDecl>(holder) &&
           llvm::all_of(
               parts,
               [&](const Expr *part) {
                 return flow.useOf(*part).continuesOffset() && isModest(*part, depth + (holder != nullptr));
               });
  }

  bool mayDropBits(const Expr &expression) const {
    const auto *shift = dyn_cast<BinaryOperator>(&expression);
    return shift != nullptr && shift->getOpcode() == BO_Shl && !flow.addresses.contains(shift) &&
           !seeds.wanted.contains(shift) && flow.constantOf(*shift->getRHS()) > kLongestModestShift;
  }

  void join(const Expr &user) {
    if (!result.expressions.insert(&user))
      return;
    if (mayDropBits(user))
      rewrite.doubt("it widens a shift that may drop bits on purpose");
    if (flow.takeFullEnums.contains(&user))
      rewrite.doubt("an offset meets a constant that is special only in 32 bits");
    for (const Expr *operand : flow.operandsOf(user))
      if (const Use &use = flow.useOf(*operand); use.continuesOffset() && use.role != Role::Divided &&
                                                 (use.role != Role::Clamped || isUnsigned(user)))
        neighbours.insert(operand);
  }

  /// An unsigned operand that stands for a negative number would turn into a large one beside a wide operand.
  void keepNumber(const Expr &operand) {
    if (!flow.isNarrow(operand.getType()) || !isUnsigned(operand))
      return;
    if (isSentinel(operand) && !isWide(operand)) {
      rewrite.doubt("an offset meets a constant that is special only in 32 bits");
    } else if (needsWidening(operand)) {
      // Also if it is wide already: a variable that is not wanted keeps the old conversion of its values.
      flow.addWithSources(&operand, result.wanted);
      const size_t known = result.expressions.size();
      force(operand);
      advanceFrom(known);
    }
  }

  bool needsWidening(const Expr &operand) const {
    const Negative harmless = flow.holderRead.contains(&operand) ? Negative::ByFactor : Negative::Never;
    return isUnsigned(operand) && !flow.constantOf(operand) && howNegative(flow, operand) > harmless;
  }

  /// Makes the expression wide by the smallest edit within it.
  void force(const Expr &expression) {
    if (isWide(expression))
      return;
    if (flow.isWide(expression.getType())) {
      result.expressions.insert(&expression);
      addNarrowTerms(expression);
    } else if (const Holder holder = flow.holderRead.lookup(&expression)) {
      widenHolder(holder);
    } else if (const Holder updated = flow.holderUpdated(expression)) {
      widenHolder(updated);
    } else if (updatesInPlace(expression)) {
      rewrite.refuse("the offset is kept in memory");
    } else if (isa<ExplicitCastExpr>(expression)) {
      join(expression);
    } else if (const Expr *operand = operandToWiden(expression)) {
      result.wanted.insert(&expression);
      if (needsWidening(*operand) || isPlainCast(*operand) || isProduct(*operand) ||
          aliasOf(*operand) != nullptr)
        force(*operand);
      else
        addCast(*operand);
      join(expression);
    } else {
      if (isUnsigned(expression) && howNegative(flow, expression) == Negative::ByDesign)
        rewrite.doubt("an unsigned addend that may stand for a negative number stays in 32 bits");
      addCast(expression);
    }
  }

  /// The cut to 32 bits has so far undone their wrapping.
  void addNarrowTerms(const Expr &wide) {
    for (const Expr *operand : flow.operandsOf(wide)) {
      const Role role = flow.useOf(*operand).role;
      if (role != Role::Summed && role != Role::Scaled)
        continue;
      if (flow.isWide(operand->getType()))
        addNarrowTerms(*operand);
      else
        neighbours.insert(operand);
    }
  }

  bool isProduct(const Expr &expression) const {
    const auto operands = flow.operandsOf(expression);
    return !operands.empty() && flow.useOf(*operands.front()).role == Role::Scaled &&
           !flow.constantOf(expression);
  }

  /// Whether a cast to 64 bits in its place would give the same number.
  bool isPlainCast(const Expr &expression) const {
    const auto operands = flow.operandsOf(expression);
    return isa<ExplicitCastExpr>(expression) && operands.size() == 1 && rewrite.canCast(expression) &&
           !expression.getBeginLoc().isMacroID() &&
           (isa<PseudoObjectExpr>(operands[0]) || flow.isWide(operands[0]->getType()));
  }

  const TypedefNameDecl *aliasOf(QualType type) const {
    return viaAliases ? indexAliasOf(flow, files, type) : nullptr;
  }
  const TypedefNameDecl *aliasOf(const Expr &operand) const {
    const Holder holder = flow.holderRead.lookup(&operand);
    return holder != nullptr ? aliasOf(typeHeld(holder)) : nullptr;
  }

  /// The first one, unless another makes a better edit.
  const Expr *operandToWiden(const Expr &expression) const {
    const auto merit = [&](const Expr *operand) {
      const Use &use = flow.useOf(*operand);
      const bool continues =
          use.continuesOffset() && use.holder == nullptr && flow.isNarrow(operand->getType());
      return std::tuple(continues, aliasOf(*operand) != nullptr,
                        rewrite.canCast(*operand) || isProduct(*operand), !flow.constantOf(*operand));
    };
    const auto operands = flow.operandsOf(expression);
    const auto *best = std::ranges::max_element(operands, {}, merit);
    return best != operands.end() && std::get<0>(merit(*best)) ? *best : nullptr;
  }

  /// The edit reaches every instantiation, and every place to which a macro copies its argument.
  void addCast(const Expr &operand) {
    if (result.casts.contains(&operand))
      return;
    const bool toUnsigned = prefersUnsigned(operand);
    for (const Expr *twin : flow.twinsOf(operand))
      if (flow.isNarrow(twin->getType())) {
        result.casts.try_emplace(twin, toUnsigned);
        result.expressions.insert(twin);
      }
  }

  /// So that the sum keeps its signedness where that matters.
  bool prefersUnsigned(const Expr &operand) const {
    const Use *use = &flow.useOf(operand);
    if (!use->type->isUnsignedIntegerType())
      return false;
    while ((use->role == Role::Summed || use->role == Role::Scaled) && flow.uses.contains(use->user))
      use = &flow.useOf(*use->user);
    return use->role != Role::Address && use->type->isUnsignedIntegerType();
  }

  /// Widens a holder that a large value goes into.
  void carry(Holder holder) {
    if (!flow.isNarrow(typeHeld(holder)) || !large.insert(holder).second)
      return;
    widenHolder(holder);
    large.insert_range(flow.reads.of(holder));
    for (const Expr *value : flow.stores.of(holder))
      if (const Holder bound = flow.holderRead.lookup(value); bound && flow.useOf(*value).role == Role::Bound)
        carry(bound);
  }

  void widenHolder(Holder holder) {
    if (holder == nullptr || !flow.isNarrow(typeHeld(holder)) || !result.holders.insert(holder))
      return;
    result.expressions.insert_range(flow.reads.of(holder));
    for (const Expr *value : flow.stores.of(holder)) {
      if (flow.useOf(*value).role != Role::Bound)
        neighbours.insert(value);
      else if (flow.holderRead.contains(value))
        widenHolder(flow.holderRead.lookup(value));
      else
        rewrite.refuse("the offset is kept in memory");
    }
    for (const Holder other : flow.deducedWith(holder))
      widenHolder(other);
    if (const TypedefNameDecl *alias = aliasOf(typeHeld(holder)))
      widenAlias(*alias);
    else if (!rewrite.canSplit(holder))
      for (const DeclaratorDecl *sibling : rewrite.declaredWith(holder))
        widenSibling(*sibling, holder);
  }

  void widenSibling(const DeclaratorDecl &sibling, Holder holder) {
    if (&sibling == holder)
      return;
    if (!flow.isNarrow(sibling.getType()))
      rewrite.refuse("'" + sibling.getName() + "' shares its type with '" + holder->getName() + "'");
    widenHolder(flow.holders.lookup({sibling.getLocation(), 32}));
  }

  void widenAlias(const TypedefNameDecl &alias) {
    const auto isSame = [&](const TypedefNameDecl *other) {
      return other != nullptr && other->getLocation() == alias.getLocation();
    };
    if (llvm::any_of(result.aliases, isSame))
      return;
    result.aliases.insert(&alias);
    for (const Holder holder : llvm::make_second_range(flow.holders))
      if (isSame(aliasOf(typeHeld(holder))))
        widenHolder(holder);
    for (const Expr *expression : llvm::make_first_range(flow.uses))
      if (const auto *written = dyn_cast<ExplicitCastExpr>(expression);
          written && isSame(aliasOf(written->getTypeAsWritten())))
        join(*written);
  }

  const ValueFlow &flow;
  OwnFiles &files;
  const Seeds &seeds;
  bool viaAliases;
  Rewrite &rewrite;
  Bounds bounds{flow};
  IndexRemainders remainders{flow};
  Widening result;
  llvm::DenseSet<Value> large;              ///< what may need more than 32 bits, not only have them
  llvm::SetVector<const Expr *> neighbours; ///< operands and stored values that meet wide ones
};

} // namespace

Widening widen(const ValueFlow &flow, OwnFiles &files, const Seeds &seeds, bool viaAliases,
               Rewrite &rewrite) {
  const Widening draft = Widener(flow, files, seeds, viaAliases, rewrite).run({});
  return Widener(flow, files, seeds, viaAliases, rewrite).run(draft);
}

} // namespace warpcheck::frontend
