#include "analyzer/frontend/ir/Inliner.h"

#include "analyzer/frontend/ptx/Expand.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace warpcheck::ir {
namespace {

using namespace llvm;

/// Several times the largest real kernel that we have seen; it stops calls that multiply without end.
constexpr double kMaxInstructions = 200'000;
/// An instruction is copied once for each level of calls above it.
constexpr size_t kCopiesPerInstruction = 4;
/// Each round resolves one more level of function pointers, or of recursion over constants.
constexpr unsigned kMaxRounds = 16;
/// On a call that is not to be inlined; its value is the kind of call.
constexpr StringLiteral kKeptAttribute = "warpcheck.kept";

void keep(CallBase &call, StringRef kind) {
  call.addFnAttr(Attribute::get(call.getContext(), kKeptAttribute, kind));
}

std::string plainName(const Function &function) {
  std::string symbol = function.getName().str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()))
    return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionBaseName(nullptr, nullptr),
                                                         &std::free);
  return name ? name.get() : symbol;
}

} // namespace

Inliner::Inliner(const SourceFacts &facts, double budget)
    : facts(facts), maxInstructions(static_cast<size_t>(kMaxInstructions * std::max(budget, 0.25))) {}

void Inliner::flatten(Function &kernel) {
  copied = 0;
  prepare(kernel);
  shapeKernel(kernel, simplifier);
}

void Inliner::prepare(Function &function) {
  if (!sizes.try_emplace(&function, 0).second)
    return;
  for (Argument &argument : function.args())
    argument.removeAttr(Attribute::NoAlias); // the inliner would spend time on keeping it
  nameLocals(function, facts);
  // Copies of cleanups are told from the originals by their names.
  function.getContext().setDiscardValueNames(false);
  lowerStatements(function, facts);
  function.getContext().setDiscardValueNames(true);
  ptx::expand(function);
  inlineCalls(function);
  unsigned round = 0;
  do
    simplifier.run(function);
  while (++round < kMaxRounds && inlineCalls(function));
  sizes[&function] = function.getInstructionCount();
}

bool Inliner::inlineCalls(Function &function) {
  SmallVector<CallBase *, 16> calls;
  size_t size = 0;
  for (Instruction &instruction : instructions(function)) {
    ++size;
    auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || callee->isDeclaration())
      continue;
    // Recursion over constants, as in a constexpr logarithm, folds away a level in each round.
    const bool folds = call->getFnAttr(kKeptAttribute).getValueAsString() == "recursive" &&
                       sizes.lookup(callee) != 0 && !call->arg_empty() &&
                       all_of(call->args(), IsaPred<ConstantInt>);
    if (!call->hasFnAttr(kKeptAttribute) || folds)
      calls.push_back(call);
  }
  for (CallBase *call : calls)
    prepare(*call->getCalledFunction());
  // From the last, since inlining moves whatever follows the call in its block.
  for (CallBase *call : reverse(calls)) {
    const size_t added = sizes.lookup(call->getCalledFunction());
    InlineFunctionInfo info;
    if (added == 0) {
      keep(*call, "recursive");
    } else if (size + added > maxInstructions || copied > kCopiesPerInstruction * maxInstructions) {
      keep(*call, "oversized");
    } else if (!InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess()) {
      keep(*call, "unusual");
    } else {
      size += added;
      copied += added;
    }
  }
  return !calls.empty();
}

std::string describeCall(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return "a call through a function pointer";
  const std::string name = "'" + plainName(*callee) + "'";
  if (callee->isDeclaration())
    return (callee->isIntrinsic() ? "the intrinsic " : "the call to the external function ") + name;
  const StringRef kind = call.getFnAttr(kKeptAttribute).getValueAsString();
  if (kind == "oversized")
    return "code beyond the limit on a kernel's size, such as the call to " + name + ",";
  return "the " + (kind.empty() ? "recursive" : kind.str()) + " call to " + name;
}

} // namespace warpcheck::ir
