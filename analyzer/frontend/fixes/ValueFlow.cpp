#include "analyzer/frontend/fixes/ValueFlow.h"

#include "analyzer/frontend/fixes/FlowReader.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

ValueFlow::ValueFlow(const ASTContext &context, OwnFiles &files) : context(context) {
  readUnitInto(*this, files);
  for (const auto &[expression, use] : uses)
    if (use.role == Role::Address)
      addWithSources(expression, addresses);
}

Holder ValueFlow::holderUpdated(const Expr &update) const {
  return updatesInPlace(update) && !operandsOf(update).empty() ? holderRead.lookup(operandsOf(update).front())
                                                               : nullptr;
}

llvm::SmallVector<const Expr *> ValueFlow::twinsOf(const Expr &expression) const {
  const SourceManager &sources = context.getSourceManager();
  const auto endOf = [&](const Expr &one) { return sources.getSpellingLoc(rangeOf(one).getEnd()); };
  const auto placeOf = [&](const Expr &one) { return sources.getFileLoc(rangeOf(one).getBegin()); };
  return llvm::filter_to_vector(
      bySpelling.of(sources.getSpellingLoc(rangeOf(expression).getBegin())), [&](const Expr *twin) {
        return endOf(*twin) == endOf(expression) && placeOf(*twin) == placeOf(expression);
      });
}

llvm::SmallVector<Holder> ValueFlow::deducedWith(Holder holder) const {
  const auto parameterOf = [](Holder one) {
    const auto *deduced = dyn_cast<SubstTemplateTypeParmType>(typeHeld(one));
    return deduced != nullptr ? deduced->getReplacedParameter() : nullptr;
  };
  const auto *function = dyn_cast<FunctionDecl>(holder->getDeclContext());
  if (!isa<ParmVarDecl>(holder) || function == nullptr || parameterOf(holder) == nullptr)
    return {};
  llvm::SmallVector<Holder> parts(function->parameters());
  parts.push_back(function);
  llvm::SmallVector<Holder> alike;
  for (const Holder part : parts)
    if (const Holder known = holders.lookup({part->getLocation(), 32});
        known != nullptr && parameterOf(part) == parameterOf(holder))
      alike.push_back(known);
  return alike;
}

void ValueFlow::addWithSources(Value start, llvm::DenseSet<Value> &values) const {
  for (llvm::SmallVector<Value> pending{start}; !pending.empty();) {
    const Value value = pending.pop_back_val();
    if (!values.insert(value).second)
      continue;
    if (const Holder holder = dyn_cast<Holder>(value)) {
      llvm::append_range(pending, stores.of(holder));
      for (const Expr *read : reads.of(holder))
        if (useOf(*read).role == Role::Bound)
          pending.push_back(useOf(*read).holder);
      continue;
    }
    const auto *expression = cast<const Expr *>(value);
    if (const Holder holder = holderRead.lookup(expression))
      pending.push_back(holder);
    for (const Expr *operand : operandsOf(*expression))
      if (useOf(*operand).continuesOffset() && useOf(*operand).target() == value)
        pending.push_back(operand);
  }
}

unsigned ValueFlow::widthOf(QualType type) const {
  return !type.isNull() && type->isBuiltinType() && type->isIntegerType() ? context.getIntWidth(type) : 0;
}

std::optional<int64_t> ValueFlow::constantOf(const Expr &expression) const {
  const auto [known, isNew] = constants.try_emplace(&expression);
  if (Expr::EvalResult result;
      isNew && !expression.isValueDependent() && expression.EvaluateAsInt(result, context))
    known->second = result.Val.getInt().tryExtValue();
  return known->second;
}

SourceRange rangeOf(const Expr &expression) {
  const auto *property = dyn_cast<PseudoObjectExpr>(&expression);
  return (property != nullptr ? property->getSyntacticForm()->IgnoreParens() : &expression)->getSourceRange();
}

bool updatesInPlace(const Expr &expression) {
  const auto *unary = dyn_cast<UnaryOperator>(&expression);
  return isa<CompoundAssignOperator>(expression) || (unary != nullptr && unary->isIncrementDecrementOp());
}

QualType typeHeld(Holder holder) {
  const auto *function = dyn_cast<FunctionDecl>(holder);
  QualType type = function != nullptr ? function->getReturnType() : holder->getType().getNonReferenceType();
  while (const ArrayType *array = type->getAsArrayTypeUnsafe())
    type = array->getElementType();
  return type;
}

} // namespace warpcheck::frontend
