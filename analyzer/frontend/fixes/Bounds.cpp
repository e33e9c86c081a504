#include "analyzer/frontend/fixes/Bounds.h"

#include "analyzer/model/Hashes.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

using Parts = llvm::SmallSetVector<const Expr *, 8>;

bool keepsSize(const Use &use) {
  return llvm::is_contained({Role::Summed, Role::Clamped, Role::Copied}, use.role);
}

/// `whole`, and what goes into it in the ways that `accepts`, and through local variables that are not yet
/// `followed`; through none if that is null.
Parts partsOf(const ValueFlow &flow, const Expr &whole, llvm::function_ref<bool(const Use &)> accepts,
              Bounds::Variables *followed) {
  Parts parts;
  parts.insert(&whole);
  for (size_t next = 0; next < parts.size(); ++next) {
    const Expr *part = parts[next];
    if (const Holder holder = flow.holderRead.lookup(part);
        followed != nullptr && flow.declarations.contains(holder) && followed->insert(holder).second)
      parts.insert_range(flow.stores.of(holder));
    for (const Expr *operand : flow.operandsOf(*part))
      if (accepts(flow.useOf(*operand)))
        parts.insert(operand);
  }
  return parts;
}

bool isBlockIndex(const Expr &expression) {
  const auto *property = dyn_cast<PseudoObjectExpr>(&expression);
  const auto *member = property != nullptr
                           ? dyn_cast<MSPropertyRefExpr>(property->getSyntacticForm()->IgnoreParens())
                           : nullptr;
  const CXXRecordDecl *type =
      member != nullptr ? member->getBaseExpr()->getType()->getAsCXXRecordDecl() : nullptr;
  return type != nullptr && type->getName() == "__cuda_builtin_blockIdx_t";
}

/// An unsigned table may mark a missing row with all ones, which only 32 bits take for -1.
bool isRowNumber(const Expr *expression) {
  return isBlockIndex(*expression) ||
         (isa<ArraySubscriptExpr>(expression) && expression->getType()->isSignedIntegerType());
}

bool isPlainProduct(const ValueFlow &flow, const Expr &expression) {
  const auto *product = dyn_cast<BinaryOperator>(&expression);
  return product != nullptr && product->getOpcode() == BO_Mul && flow.isNarrow(product->getType()) &&
         !flow.constantOf(*product) && llvm::all_of(flow.operandsOf(*product), [&](const Expr *factor) {
           return flow.useOf(*factor).role == Role::Scaled;
         });
}

/// Whether it is an addend in its own right that could make the sum wrap in a small run.
bool mayBeSeed(const ValueFlow &flow, const Expr &part) {
  if (const auto constant = flow.constantOf(part))
    return model::isHashFactor(*constant);
  const Holder holder = flow.holderRead.lookup(&part);
  const bool hasParts = flow.declarations.contains(holder) ||
                        llvm::any_of(flow.operandsOf(part),
                                     [&](const Expr *operand) { return keepsSize(flow.useOf(*operand)); });
  return !hasParts && part.getType()->isUnsignedIntegerType() && !isa<PseudoObjectExpr>(part) &&
         !flow.addresses.contains(holder);
}

} // namespace

bool Bounds::numbersRows(const Expr &expression) {
  const Holder holder = flow.holderRead.lookup(&expression);
  if (isRowNumber(&expression))
    return true;
  if (!flow.declarations.contains(holder))
    return llvm::any_of(flow.operandsOf(expression), [&](const Expr *operand) {
      return flow.useOf(*operand).continuesOffset() && numbersRows(*operand);
    });
  const auto [known, isNew] = holdsRows.try_emplace(holder);
  if (Variables followed; isNew)
    known->second =
        llvm::any_of(partsOf(flow, expression, std::mem_fn(&Use::continuesOffset), &followed), isRowNumber);
  return known->second;
}

/// A signed product may not wrap at all, and an unsigned one does not by a factor that addresses have too.
bool Bounds::isMeantToFit(const Expr &product) {
  return product.getType()->isSignedIntegerType() ||
         llvm::any_of(flow.operandsOf(product), [&](const Expr *factor) {
           return flow.addresses.contains(flow.holderRead.lookup(factor)) && !numbersRows(*factor);
         });
}

llvm::SmallVector<const Expr *> Bounds::newPartsOf(const Expr &whole, Memory &memory,
                                                   llvm::function_ref<bool(const Expr *)> isSeed) {
  const auto bringsSeed = [&](const Expr *part) {
    const Holder holder = flow.holderRead.lookup(part);
    if (!flow.declarations.contains(holder))
      return isSeed(part);
    const auto [known, isNew] = memory.holdsSeed.try_emplace(holder);
    if (Variables followed; isNew)
      known->second = llvm::any_of(partsOf(flow, *part, keepsSize, &followed), isSeed);
    return known->second;
  };
  if (llvm::any_of(partsOf(flow, whole, keepsSize, nullptr), bringsSeed))
    return {};
  return partsOf(flow, whole, keepsSize, &memory.given).takeVector();
}

llvm::SmallVector<const Expr *> Bounds::productsThatFollow(const Expr &bound) {
  const bool isEquality = cast<BinaryOperator>(flow.useOf(bound).user)->isEqualityOp();
  const auto fits = [&](const Expr *part) { return isPlainProduct(flow, *part) && isMeantToFit(*part); };
  const auto isSeed = [&](const Expr *part) { return !fits(part) && mayBeSeed(flow, *part); };
  return llvm::filter_to_vector(
      newPartsOf(bound, isEquality ? ofEquality : ofOrder, isSeed),
      [&](const Expr *part) { return fits(part) && (isEquality || numbersRows(*part)); });
}

llvm::SmallVector<Value> Bounds::sumsThatFollow(const Expr &end) {
  const auto isSeed = [&](const Expr *part) {
    return !flow.addresses.contains(part) && mayBeSeed(flow, *part);
  };
  llvm::SmallVector<Value> sums;
  for (const Expr *part : newPartsOf(end, ofDifference, isSeed)) {
    if (const Holder holder = flow.holderRead.lookup(part); flow.declarations.contains(holder))
      sums.push_back(holder);
    if (llvm::any_of(flow.operandsOf(*part), [&](const Expr *one) { return keepsSize(flow.useOf(*one)); }))
      sums.push_back(part);
  }
  return sums;
}

} // namespace warpcheck::frontend
