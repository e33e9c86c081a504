#include "analyzer/frontend/fixes/Remainders.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

/// The state of a hash is not.
bool isUnchangedLocal(const ValueFlow &flow, Holder holder) {
  return flow.declarations.contains(holder) && llvm::none_of(flow.reads.of(holder), [&](const Expr *read) {
           const Use &use = flow.useOf(*read);
           return use.role == Role::Bound || use.role == Role::Pinned ||
                  (use.role == Role::Copied && use.slot->isGLValue());
         });
}

bool goesOn(const Use &use) { return use.role == Role::Summed || use.role == Role::Stored; }

} // namespace

const BinaryOperator *IndexRemainders::reachedBy(Value value) {
  while (const auto *expression = dyn_cast<const Expr *>(value)) {
    const Use use = flow.uses.lookup(expression);
    if (!goesOn(use))
      return endOf(use);
    value = use.target();
  }
  const auto [known, isNew] = byVariable.try_emplace(cast<Holder>(value));
  if (isNew)
    known->second = searchFrom(known->first);
  return known->second;
}

const BinaryOperator *IndexRemainders::searchFrom(Holder start) const {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(start);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const Holder holder = dyn_cast<Holder>(reached[next])) {
      if (isUnchangedLocal(flow, holder))
        reached.insert_range(flow.reads.of(holder));
      continue;
    }
    const Use use = flow.uses.lookup(cast<const Expr *>(reached[next]));
    if (goesOn(use))
      reached.insert(use.target());
    else if (const BinaryOperator *remainder = endOf(use))
      return remainder;
  }
  return nullptr;
}

const BinaryOperator *IndexRemainders::endOf(const Use &use) const {
  const auto *remainder = use.role == Role::Reduced ? cast<BinaryOperator>(use.user) : nullptr;
  const bool isIndex = remainder != nullptr && remainder->getLHS() == use.slot &&
                       flow.addresses.contains(remainder) && !flow.constantOf(*remainder->getRHS());
  return isIndex ? remainder : nullptr;
}

} // namespace warpcheck::frontend
