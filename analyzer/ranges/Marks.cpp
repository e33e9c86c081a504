#include "analyzer/ranges/Marks.h"

#include "analyzer/model/Folding.h"
#include "analyzer/ranges/Products.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::ranges {

using model::kNone;
using model::Op;
using model::OpId;

OpId markTestedBy(const model::Kernel &kernel, OpId comparison, bool usual) {
  const auto isVariable = [&](OpId id) { return !constantOf(kernel, id); };
  llvm::SmallVector<const Op *, 4> steps;
  llvm::SmallVector<int64_t> marks{-1};
  OpId tested = comparison;
  for (const Op *op = &kernel.ops[tested];
       op->is(model::kInteger) && op->operands.size() <= 2 && llvm::count_if(op->operands, isVariable) == 1;
       op = &kernel.ops[tested]) {
    steps.push_back(op);
    tested = *llvm::find_if(op->operands, isVariable);
    for (const OpId operand : op->operands)
      marks.push_back(constantOf(kernel, operand).value_or(-1));
  }
  const unsigned width = kernel.ops[tested].width;
  if (steps.empty() || width < 8)
    return kNone;
  llvm::append_values(marks, llvm::minIntN(width), llvm::maxIntN(width));
  const auto outcomeFor = [&](int64_t mark) {
    int64_t number = llvm::SignExtend64(mark, width);
    for (const Op *op : llvm::reverse(steps)) {
      const auto valueOf = [&](OpId operand) { return constantOf(kernel, operand).value_or(number); };
      number = *model::foldInteger(*op, kernel.ops[op->operands.front()].width, valueOf(op->operands.front()),
                                   valueOf(op->operands.back()), 0);
    }
    return number != 0;
  };
  return llvm::any_of(marks, [&](int64_t mark) { return outcomeFor(mark) != usual; }) ? tested : kNone;
}

} // namespace warpcheck::ranges
