#include "analyzer/frontend/ir/Passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace warpcheck::ir {
namespace {

using namespace llvm;

constexpr StringLiteral kNameMetadata = "warpcheck.name";

/// LLVM numbers names that repeat. Empty for a temporary.
StringRef variableName(const AllocaInst &local, const SourceFacts &facts) {
  StringRef name = local.getName();
  while (!name.empty() && !facts.localNames.contains(name) && isDigit(name.back()))
    name = name.drop_back();
  return facts.localNames.contains(name) ? name : "";
}

void nameValues(AllocaInst &local, StringRef name) {
  LLVMContext &context = local.getContext();
  const unsigned kind = context.getMDKindID(kNameMetadata);
  MDNode *node = MDNode::get(context, MDString::get(context, name));
  local.setMetadata(kind, node);
  for (User *user : local.users())
    if (auto *store = dyn_cast<StoreInst>(user))
      if (auto *value = dyn_cast<Instruction>(store->getValueOperand()); value && !value->hasMetadata(kind))
        value->setMetadata(kind, node);
}

} // namespace

void nameLocals(Function &function, const SourceFacts &facts) {
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *local = dyn_cast<AllocaInst>(&instruction))
      if (const StringRef name = variableName(*local, facts); !name.empty())
        nameValues(*local, name);
}

StringRef sourceNameOf(const Instruction &instruction) {
  if (!instruction.hasMetadataOtherThanDebugLoc())
    return {};
  const MDNode *node = instruction.getMetadata(kNameMetadata);
  return node ? cast<MDString>(node->getOperand(0))->getString() : "";
}

} // namespace warpcheck::ir
