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

} // namespace

const BinaryOperator *indexRemainderOf(const ValueFlow &flow, Value value) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const Holder holder = dyn_cast<Holder>(reached[next])) {
      if (isUnchangedLocal(flow, holder))
        reached.insert_range(flow.reads.of(holder));
      continue;
    }
    const Use use = flow.uses.lookup(cast<const Expr *>(reached[next]));
    if (use.role == Role::Summed || use.role == Role::Stored)
      reached.insert(use.target());
    else if (const auto *remainder = use.role == Role::Reduced ? cast<BinaryOperator>(use.user) : nullptr;
             remainder != nullptr && remainder->getLHS() == use.slot && flow.addresses.contains(remainder) &&
             !flow.constantOf(*remainder->getRHS()))
      return remainder;
  }
  return nullptr;
}

} // namespace warpcheck::frontend
