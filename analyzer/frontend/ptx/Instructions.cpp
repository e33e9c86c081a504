#include "analyzer/frontend/ptx/Instructions.h"

#include <llvm/ADT/StringExtras.h>

namespace warpcheck::ptx {
namespace {

void ignore(Step & /*step*/) {}
void lowerTrap(Step &step) { step.emitter.trap(); }
void lowerExit(Step &step) { step.emitter.exit(); }

/// It reaches global memory on several devices, and never shared memory.
void lowerMultimem(Step &step) {
  if (step.has("ld_reduce"))
    lowerOpaque(step);
}

struct Entry {
  llvm::StringLiteral opcodes;
  void (*lower)(Step &);
};

constexpr auto kTable = std::to_array<Entry>({
    {"mov cvta", lowerMove},
    {"cvt", lowerConvert},
    {"add sub div rem min max and or xor", lowerBinary},
    {"abs neg not cnot", lowerUnary},
    {"mul mad fma mul24 mad24", lowerMultiply},
    {"setp set", lowerCompare},
    {"selp slct", lowerSelect},
    {"shl shr", lowerShift},
    {"shf", lowerFunnelShift},
    {"popc clz brev", lowerBitCount},
    {"bfind", lowerFindBit},
    {"fns", lowerFindNthBit},
    {"bfe", lowerExtractField},
    {"bfi", lowerInsertField},
    {"bmsk", lowerBitMask},
    {"prmt", lowerPermute},
    {"lop3", lowerLookUp},
    {"ld ldu", lowerLoad},
    {"st", lowerStore},
    {"atom red", lowerAtomic},
    {"tensormap", lowerTensorMap},
    {"fence membar", lowerFence},
    {"isspacep", lowerSpaceTest},
    {"mapa", lowerMapToRank},
    {"ldmatrix stmatrix", lowerMatrixRows},
    {"wmma", lowerMatrixTile},
    {"mma movmatrix", lowerAcrossLanes},
    {"wgmma", lowerWarpgroupProduct},
    {"tcgen05", lowerTensorCore},
    {"clusterlaunchcontrol", lowerLaunchControl},
    {"griddepcontrol", lowerGridDependency},
    {"bar barrier", lowerBarrier},
    {"shfl", lowerShuffle},
    {"vote", lowerVote},
    {"match", lowerMatch},
    {"redux", lowerWarpReduce},
    {"elect", lowerElect},
    {"activemask", lowerActiveMask},
    {"mbarrier", lowerMbarrier},
    {"cp", lowerAsyncCopy},
    {"multimem", lowerMultimem},
    {"trap", lowerTrap},
    {"exit", lowerExit},
    {"tex tld4 txq suld suq createpolicy", lowerOpaque},
    {"nanosleep prefetch prefetchu applypriority discard setmaxnreg brkpt pmevent sust sured", ignore},
    {"call ret brx alloca stacksave stackrestore shared local global const param", lowerUnmodelled},
});

/// With no address and a destination, an instruction can only compute.
bool looksPure(Step &step) {
  for (size_t index = 0; index < step.operandCount(); ++index)
    if (step.operand(index).kind == Operand::Kind::Address)
      return false;
  return step.operandCount() > 1 && !step.has("sync") && !step.has("async");
}

} // namespace

void lowerOpaque(Step &step) {
  const llvm::SmallVector<Value, 8> inputs = step.inputsFrom(1);
  const bool commutes = inputs.size() == 2 && llvm::is_contained({"add", "mul", "min", "max"}, step.opcode());
  step.outOpaque(inputs, (step.type().isFloat ? model::kFloat : 0) | (commutes ? model::kCommutative : 0));
}

void lowerUnmodelled(Step &step) {
  const std::string variant = step.modifiers().empty() ? "" : "." + step.modifiers()[0];
  step.emitter.unmodelled("the PTX instruction '" + step.opcode().str() + variant + "'");
  for (const Operand &result : step.elements(0))
    if (result.kind == Operand::Kind::Name && step.operandCount() > 1)
      step.write(result, step.emitter.opaque(step.mnemonic(), 0, step.widthOf(result),
                                             step.emitter.special(model::Special::Clock)));
}

void lower(Step &step) {
  static const auto kByOpcode = [] {
    llvm::StringMap<void (*)(Step &)> map;
    for (const Entry &entry : kTable)
      for (const llvm::StringRef opcode : llvm::split(entry.opcodes, ' '))
        map[opcode] = entry.lower;
    return map;
  }();
  if (step.has("cc") || takesCarry(step.opcode()))
    lowerWithCarry(step);
  else if (const auto entry = kByOpcode.lookup(step.opcode()))
    entry(step);
  else if (looksPure(step))
    lowerOpaque(step);
  else
    lowerUnmodelled(step);
}

} // namespace warpcheck::ptx
