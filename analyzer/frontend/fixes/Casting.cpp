#include "analyzer/frontend/fixes/Casting.h"

#include "analyzer/frontend/fixes/Retyping.h"
#include "analyzer/frontend/fixes/Rewrite.h"
#include "analyzer/frontend/fixes/Signs.h"
#include "analyzer/model/Hashes.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

bool wasUnsigned(const Expr &expression) { return expression.getType()->isUnsignedIntegerType(); }

std::string spelled(QualType type) {
  const std::string name = type.getCanonicalType().getUnqualifiedType().getAsString();
  return name == "unsigned int" ? "unsigned" : name;
}

class Caster {
public:
  Caster(const ValueFlow &flow, OwnFiles &files, const Widening &widening, Rewrite &rewrite)
      : flow(flow), files(files), widening(widening), rewrite(rewrite) {}

  void run() {
    for (const Expr *expression : widening.expressions) {
      adaptOperands(*expression);
      adaptToUse(*expression);
    }
    for (const Holder holder : widening.holders)
      for (const Expr *value : flow.stores.of(holder))
        adaptToHolder(*value);
    for (const auto &[operand, toUnsigned] : widening.casts)
      casts.try_emplace(operand, wideType(toUnsigned));
    llvm::DenseSet<const Expr *> judged;
    for (const auto &[expression, type] : casts) {
      if (!judged.contains(expression) && harmsTwin(*expression, type, judged))
        rewrite.doubt("a cast also changes an instantiation in which that value has another type");
      rewrite.cast(*expression, type);
    }
  }

private:
  /// A cast is text, and reaches the instantiations that did not ask for it. Adds those to `judged`.
  bool harmsTwin(const Expr &expression, const std::string &type,
                 llvm::DenseSet<const Expr *> &judged) const {
    const auto twins = flow.twinsOf(expression);
    judged.insert_range(twins);
    const auto isCut = [&](const Expr *twin) {
      return !casts.contains(twin) && (isWide(*twin) || spelled(twin->getType()) != type);
    };
    return flow.floats.contains({expression.getBeginLoc(), expression.getEndLoc()}) ||
           ((type == "int" || type == "unsigned") && llvm::any_of(twins, isCut));
  }

  bool isWide(const Expr &expression) const { return widening.expressions.contains(&expression); }
  bool isWanted(Value value) const {
    return flow.addresses.contains(value) || widening.wanted.contains(value);
  }
  bool mayBeNegative(const Expr &expression) const {
    return howNegative(flow, expression) >= Negative::ByInput;
  }

  /// The signedness of a wide expression once the fix is applied.
  bool isUnsigned(const Expr &expression) const {
    if (const auto *const found = widening.casts.find(&expression); found != widening.casts.end())
      return found->second;
    if (flow.isWide(expression.getType()) || flow.holderRead.contains(&expression) ||
        isa<ExplicitCastExpr>(expression))
      return wasUnsigned(expression);
    return llvm::any_of(flow.operandsOf(expression), [&](const Expr *operand) {
      const Use &use = flow.useOf(*operand);
      if (use.role == Role::Clamped)
        return wasUnsigned(expression);
      return isWide(*operand) && use.role != Role::Ignored && use.holder == nullptr &&
             (isUnsigned(*operand) || needsUnsignedDivision(*operand));
    });
  }

  bool needsUnsignedDivision(const Expr &operand) const {
    const Use &use = flow.useOf(operand);
    return (use.role == Role::Divided || use.role == Role::Reduced || use.role == Role::HighBits) &&
           wasUnsigned(*use.user) && mayBeNegative(operand);
  }

  /// Leaves alone what has that type already. One of 64 bits from the start may be a `long long`.
  void giveType(const Expr &expression, bool toUnsigned) {
    if (!isWide(expression) || flow.isWide(expression.getType()) || isUnsigned(expression) != toUnsigned)
      casts[&expression] = wideType(toUnsigned);
  }

  void restore(const Expr &expression) {
    const QualType type = flow.useOf(expression).type;
    if (flow.isWide(expression.getType()))
      return;
    if (widening.casts.contains(&expression))
      rewrite.refuse("it would have to change a macro");
    casts[&expression] = spelled(flow.isNarrow(type) ? type : expression.getType());
  }

  void adaptOperands(const Expr &expression) {
    if (flow.isWide(expression.getType()) || widening.casts.contains(&expression))
      return;
    if (const auto *written = dyn_cast<ExplicitCastExpr>(&expression);
        written && !followsAlias(flow, files, widening, written->getTypeAsWritten()))
      rewrite.retype(written->getTypeInfoAsWritten()->getTypeLoc(), wideType(wasUnsigned(expression)));
    if (const auto *update = dyn_cast<CompoundAssignOperator>(&expression); update && !keepsNumber(*update))
      rewrite.doubt("an offset's variable is also used with '" + update->getOpcodeStr() + "'");
    const auto operands = flow.operandsOf(expression);
    const auto anyIs = [&](Role role) {
      return llvm::any_of(operands, [&](const Expr *operand) { return flow.useOf(*operand).role == role; });
    };
    if (anyIs(Role::Clamped))
      adaptClamp(cast<CallExpr>(expression));
    // An unsigned mask would clear the upper half.
    if (anyIs(Role::Aligned))
      for (const Expr *operand : operands)
        if (!isWide(*operand) && wasUnsigned(*operand))
          casts[operand] = "int";
  }

  bool keepsNumber(const CompoundAssignOperator &update) const {
    const bool isSigned = update.getComputationResultType()->isSignedIntegerType();
    switch (update.getOpcode()) {
    case BO_AddAssign:
    case BO_SubAssign: return update.getComputationResultType()->isIntegerType();
    case BO_MulAssign:
      return update.getComputationResultType()->isIntegerType() &&
             !model::isHashFactor(flow.constantOf(*update.getRHS()).value_or(0)) &&
             (isSigned || widening.wanted.contains(&update));
    case BO_ShlAssign: return widening.wanted.contains(&update);
    default: return isSigned;
    }
  }

  void adaptClamp(const CallExpr &call) {
    const auto *name = dyn_cast<DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
    if (name != nullptr && name->getNumTemplateArgs() > 0 && name->getTemplateArgs()->getTypeSourceInfo()) {
      rewrite.retype(name->getTemplateArgs()->getTypeSourceInfo()->getTypeLoc(), wideType(wasUnsigned(call)));
      return;
    }
    for (const Expr *argument : flow.operandsOf(call))
      giveType(*argument, wasUnsigned(call));
  }

  void adaptToUse(const Expr &expression) {
    const Use &use = flow.useOf(expression);
    if (use.holder != nullptr ? widening.holders.contains(use.holder)
                              : use.role == Role::Address || use.role == Role::Ignored)
      return;
    if (use.role == Role::Pinned) {
      rewrite.refuse("the address of the offset is taken");
    } else if (use.role == Role::Compared) {
      adaptComparison(expression);
    } else if (use.role == Role::Floated) {
      if (wasUnsigned(expression) && mayBeNegative(expression))
        restore(expression);
    } else if (flow.isWide(use.type)) {
      adaptExtension(expression);
    } else if (use.role == Role::Deduced && widening.wanted.contains(use.user)) {
      return;
    } else if (use.holder == nullptr && use.role != Role::Other && use.role != Role::Deduced &&
               isWide(*use.user) && !widening.casts.contains(use.user)) {
      if (needsUnsignedDivision(expression))
        giveType(expression, /*toUnsigned=*/true);
    } else if (use.role != Role::Copied || !isa<ExplicitCastExpr>(use.user)) {
      restore(expression);
    }
  }

  /// A negative number has to stay a large one in an unsigned comparison, such as a range check.
  void adaptComparison(const Expr &expression) {
    const Use &use = flow.useOf(expression);
    const auto sides = flow.operandsOf(*use.user);
    const Expr &other = *(sides.front() == &expression ? sides.back() : sides.front());
    if (use.type->isUnsignedIntegerType()) {
      const bool staysUnsigned = flow.isWide(use.type) || (isWide(other) && isUnsigned(other));
      if (!staysUnsigned &&
          std::max(howNegative(flow, expression), howNegative(flow, other)) != Negative::Never)
        giveType(expression, /*toUnsigned=*/true);
    } else if (wasUnsigned(expression)) {
      giveType(expression, /*toUnsigned=*/mayBeNegative(expression));
      if (mayBeNegative(expression) && howNegative(flow, other) == Negative::ByDesign)
        rewrite.doubt("it changes a comparison of two values that may be negative");
    }
  }

  /// For what was converted to 64 bits before the fix too.
  void adaptExtension(const Expr &expression) {
    const Use &use = flow.useOf(expression);
    if (flow.isWide(expression.getType()))
      return;
    const bool toUnsigned = use.type->isUnsignedIntegerType();
    if (wasUnsigned(expression) && howNegative(flow, expression) != Negative::Never) {
      if (!isWanted(&expression)) {
        restore(expression);
        return;
      }
      if (!toUnsigned && howNegative(flow, expression) == Negative::ByDesign)
        rewrite.doubt("an unsigned difference that was large becomes negative");
    }
    const bool isOperand =
        use.holder == nullptr && use.role != Role::Other && !isa_and_nonnull<ExplicitCastExpr>(use.user);
    if (use.typeMatters && !spelled(use.type).ends_with("long long"))
      giveType(expression, toUnsigned);
    else if (use.typeMatters)
      casts[&expression] = spelled(use.type);
    else if (isOperand && !toUnsigned)
      giveType(expression, /*toUnsigned=*/false);
  }

  void adaptToHolder(const Expr &value) {
    const Use &use = flow.useOf(value);
    const QualType held = typeHeld(use.holder);
    // Who changes a typedef that is used out of sight means all that has its type to be wide.
    if (use.role == Role::Bound ||
        (!use.typeMatters && !rewrite.whyUnsafe.empty() && followsAlias(flow, files, widening, held) &&
         flow.isWide(value.getType())))
      return;
    if (use.typeMatters &&
        (isWide(value) || !flow.constantOf(value) || held->getContainedDeducedType() != nullptr ||
         isa<SubstTemplateTypeParmType>(held) || isa<FunctionDecl>(use.holder)))
      giveType(value, held->isUnsignedIntegerType());
    // What is no offset, and is only widened by the declaration that it shares, keeps its old conversion.
    else if (!isWide(value) && !isWanted(use.holder) && !isa<PseudoObjectExpr>(value) &&
             !flow.constantOf(value) && !ASTContext::hasSameUnqualifiedType(value.getType(), held) &&
             !isa_and_nonnull<CompoundAssignOperator>(use.user))
      casts[&value] = spelled(held);
  }

  const ValueFlow &flow;
  OwnFiles &files;
  const Widening &widening;
  Rewrite &rewrite;
  llvm::MapVector<const Expr *, std::string> casts;
};

} // namespace

void addCasts(const ValueFlow &flow, OwnFiles &files, const Widening &widening, Rewrite &rewrite) {
  Caster(flow, files, widening, rewrite).run();
}

} // namespace warpcheck::frontend
