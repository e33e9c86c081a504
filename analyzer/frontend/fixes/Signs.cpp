#include "analyzer/frontend/fixes/Signs.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

/// Each operand of a clamp is searched anew, so nested ones take exponential time.
constexpr unsigned kMostClamps = 64;

class Search {
public:
  explicit Search(const ValueFlow &flow) : flow(flow) {}

  void visit(const Expr &expression, bool isFactor) {
    if (const auto constant = flow.constantOf(expression)) {
      const bool narrow = flow.isNarrow(expression.getType());
      if ((narrow ? static_cast<int32_t>(*constant) : *constant) < 0)
        worst = Negative::ByDesign;
    } else if (const Holder holder = flow.holderRead.lookup(&expression)) {
      visitHolder(holder, isFactor);
    } else if (subtracts(expression) || roundsDifferenceDown(expression) || readsNegativeEntry(expression)) {
      worst = Negative::ByDesign;
    } else if (const auto *name = dyn_cast<DeclRefExpr>(&expression);
               name && isa<BindingDecl>(name->getDecl())) {
      visitBinding(*cast<BindingDecl>(name->getDecl()), isFactor);
    } else if (reinterpretsInput(expression) || !visitOperands(expression, isFactor)) {
      // What is loaded may be a mark for padding, such as -1.
      visitInput(expression.getType(), isFactor && isa<DeclRefExpr, MemberExpr>(expression));
    }
  }

  Negative worst = Negative::Never;

private:
  static bool subtracts(const Expr &expression) {
    if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
      return unary->getOpcode() == UO_Minus || unary->getOpcode() == UO_Not || unary->isDecrementOp();
    const auto *binary = dyn_cast<BinaryOperator>(&expression);
    return binary != nullptr && (binary->getOpcode() == BO_Sub || binary->getOpcode() == BO_SubAssign);
  }

  /// As in `start + (lane - 4) / 4 * 4`, where the product gives back the high bits. `(n + 4 - 1) / 4` rounds
  /// up.
  bool roundsDifferenceDown(const Expr &quotient) const {
    const auto operands = flow.operandsOf(quotient);
    const Use &use = flow.useOf(quotient);
    if (operands.empty() || flow.useOf(*operands[0]).role != Role::Divided || use.role != Role::Scaled ||
        !flow.uses.contains(use.user) || flow.useOf(*use.user).role != Role::Summed)
      return false;
    const auto *difference = dyn_cast<BinaryOperator>(operands[0]);
    return difference != nullptr && difference->getOpcode() == BO_Sub &&
           !isa<BinaryOperator>(difference->getLHS()->IgnoreParenImpCasts());
  }

  bool readsNegativeEntry(const Expr &expression) const {
    const auto *element = dyn_cast<ArraySubscriptExpr>(&expression);
    const auto *name =
        element != nullptr ? dyn_cast<DeclRefExpr>(element->getBase()->IgnoreParenImpCasts()) : nullptr;
    const auto *table = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const auto *entries =
        table != nullptr ? dyn_cast_or_null<InitListExpr>(table->getAnyInitializer()) : nullptr;
    return entries != nullptr && flow.isNarrow(expression.getType()) &&
           llvm::any_of(entries->inits(),
                        [&](const Expr *entry) { return flow.constantOf(*entry) > INT32_MAX; });
  }

  /// As `(int)seed` does, which is negative for half of all seeds.
  bool reinterpretsInput(const Expr &expression) const {
    const auto operands = flow.operandsOf(expression);
    if (!isa<ExplicitCastExpr>(expression) || !flow.isNarrow(expression.getType()) || operands.size() != 1 ||
        !flow.isNarrow(operands[0]->getType()) || !expression.getType()->isSignedIntegerType())
      return false;
    const Holder holder = flow.holderRead.lookup(operands[0]);
    return holder != nullptr && isInput(holder) && typeHeld(holder)->isUnsignedIntegerType();
  }

  void visitBinding(const BindingDecl &binding, bool isFactor) {
    const auto *member = dyn_cast_or_null<MemberExpr>(binding.getBinding());
    if (const Holder field =
            member != nullptr ? flow.holders.lookup({member->getMemberDecl()->getLocation(), 32}) : nullptr)
      visitHolder(field, isFactor);
    else
      visitInput(binding.getType().getNonReferenceType(), isFactor);
  }

  bool isInput(Holder holder) const {
    const auto *owner = dyn_cast<FunctionDecl>(holder->getDeclContext());
    return isa<FieldDecl>(holder) || flow.stores.of(holder).empty() ||
           (isa<ParmVarDecl>(holder) && owner != nullptr && owner->hasAttr<CUDAGlobalAttr>());
  }

  /// An unsigned clamp takes what is negative for large. So a minimum has the best sign among its operands,
  /// and a maximum the worst.
  void visitUnsignedClamp(const CallExpr &clamp, bool isFactor) {
    if (++clamps > kMostClamps) {
      worst = Negative::ByDesign;
      return;
    }
    const bool isMinimum = clamp.getDirectCallee()->getName() == "min";
    const Negative before = worst;
    Negative own = isMinimum ? Negative::ByDesign : Negative::Never;
    for (const Expr *operand : flow.operandsOf(clamp)) {
      const llvm::SaveAndRestore anew(seen);
      worst = Negative::Never;
      visit(*operand, isFactor);
      own = isMinimum ? std::min(own, worst) : std::max(own, worst);
    }
    // A negative stride, which is taken for none elsewhere, would here decide which operand is chosen.
    worst = std::max(before, own == Negative::ByFactor ? Negative::ByInput : own);
  }

  void visitInput(QualType type, bool isFactor) {
    if (type->isSignedIntegerType())
      worst = std::max(worst, isFactor ? Negative::ByFactor : Negative::ByInput);
  }

  /// Only a search that starts at a holder gives its whole answer: a later one skips what has been seen.
  void visitHolder(Holder holder, bool isFactor) {
    const std::pair<Holder, unsigned> key{holder, isFactor};
    if (seen.empty() && !flow.signs.contains(key)) {
      Search whole(flow);
      whole.visitValues(holder, isFactor);
      flow.signs[key] = whole.worst;
    }
    if (const auto known = flow.signs.find(key); known != flow.signs.end())
      worst = std::max(worst, known->second);
    else
      visitValues(holder, isFactor);
  }

  void visitValues(Holder holder, bool isFactor) {
    if (!seen.insert({holder, isFactor}).second)
      return;
    if (isInput(holder))
      visitInput(typeHeld(holder), isFactor);
    const bool isUnsignedField = isa<FieldDecl>(holder) && typeHeld(holder)->isUnsignedIntegerType();
    for (const Expr *value : flow.stores.of(holder))
      if (!isInput(holder) || isUnsignedField || isa_and_nonnull<BinaryOperator>(flow.useOf(*value).user))
        visit(*value, isFactor);
    for (const Expr *read : flow.reads.of(holder)) {
      const Use &use = flow.useOf(*read);
      const bool isSetOutOfSight = use.role == Role::Pinned && !isa<FieldDecl, ParmVarDecl>(holder) &&
                                   typeHeld(holder)->isUnsignedIntegerType();
      if (isSetOutOfSight || (use.role == Role::Copied && subtracts(*use.user)))
        worst = Negative::ByDesign;
      else if (use.role == Role::Bound)
        visitHolder(use.holder, isFactor);
    }
  }

  /// Only a factor or a divisor is taken for a size. What a constant scales may be a whole offset, and so may
  /// a sum of two variables.
  bool isSize(const Expr &operand, bool userIsSize) const {
    const Use &use = flow.useOf(operand);
    const bool besideConstant = llvm::any_of(
        flow.operandsOf(*use.user), [&](const Expr *other) { return flow.constantOf(*other).has_value(); });
    switch (use.role) {
    case Role::Scaled: return userIsSize || !besideConstant;
    case Role::Summed: return userIsSize && besideConstant;
    case Role::Reduced: return userIsSize || flow.operandsOf(*use.user).front() != &operand;
    default: return userIsSize;
    }
  }

  /// Returns whether they tell the sign.
  bool visitOperands(const Expr &expression, bool isFactor) {
    const auto *binary = dyn_cast<BinaryOperator>(&expression);
    if (binary != nullptr && binary->getOpcode() == BO_And && flow.constantOf(*binary->getRHS()) > 0 &&
        flow.constantOf(*binary->getRHS()) <= INT32_MAX)
      return true;
    bool told = false;
    bool isMixed = false;
    for (const Expr *operand : flow.operandsOf(expression)) {
      const Role role = flow.useOf(*operand).role;
      const bool divides = role == Role::Divided || role == Role::Reduced || role == Role::HighBits;
      // It keeps the high bits of a negative operand.
      if (binary != nullptr && binary->getOpcode() == BO_Xor) {
        visit(*operand, isFactor);
        continue;
      }
      // In `cols * -1` the constant passes for the factor of a hash, but its own sign still counts.
      if (role == Role::Other && binary != nullptr && !binary->isAssignmentOp()) {
        isMixed = true;
        continue;
      }
      if (role == Role::Clamped && expression.getType()->isUnsignedIntegerType()) {
        visitUnsignedClamp(cast<CallExpr>(expression), isFactor);
        return true;
      }
      // Unsigned division takes its operands for large, not for negative.
      if (divides && expression.getType()->isUnsignedIntegerType())
        return true;
      if (role == Role::Aligned) {
        visit(*operand, isFactor);
        return true;
      }
      if (divides || (flow.useOf(*operand).continuesOffset() && (binary || !flow.useOf(*operand).holder))) {
        visit(*operand, isSize(*operand, isFactor));
        told = true;
      }
    }
    return told && !isMixed;
  }

  const ValueFlow &flow;
  unsigned clamps = 0;
  llvm::DenseSet<std::pair<Holder, unsigned>> seen;
};

} // namespace

Negative howNegative(const ValueFlow &flow, const Expr &expression) {
  Search search(flow);
  search.visit(expression, /*isFactor=*/false);
  return search.worst;
}

} // namespace warpcheck::frontend
