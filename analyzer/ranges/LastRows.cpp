#include "analyzer/ranges/LastRows.h"

#include "analyzer/ranges/Products.h"

namespace warpcheck::ranges {
namespace {

/// Whether `size` goes into a test that ends the loop of `counter`.
bool countsLoop(const model::Kernel &kernel, OpId size, OpId counter) {
  const model::Loop &loop = kernel.loops[model::loopCarrying(kernel, counter)];
  const auto testsSize = [&](const model::Block &block) {
    return llvm::any_of(block.successors, [&](BlockId next) { return !loop.contains(next); }) &&
           block.condition != kNone && isComputedFrom(kernel, block.condition, size);
  };
  return llvm::any_of(llvm::ArrayRef(kernel.blocks).slice(loop.header, loop.last + 1 - loop.header),
                      testsSize);
}

/// The ways on which `product` meets a loop that takes `rows` steps of `stride`.
std::vector<Route> routesToLoop(const Dataflow &flow, Layout &layout, OpId product, OpId rows,
                                const Monomial &stride, model::Recorder &ledger) {
  const auto stepsOverRows = [&](const Monomial &term) {
    return term.grows() && flow.isLoopVariable(term.index) && term.extents == stride.extents &&
           countsLoop(flow.kernel, rows, term.index);
  };
  const auto stepsOverMatrices = [&](const Monomial &term) {
    return term.grows() && term.extents != stride.extents &&
           std::ranges::includes(term.extents, stride.extents);
  };
  std::vector<Route> routes = routesFrom(flow, layout, product, {}, ledger);
  std::erase_if(routes, [&](const Route &route) {
    return route.divided || llvm::none_of(layout.expand(route.address), stepsOverRows);
  });
  for (Route &route : routes)
    route.isInner = llvm::any_of(layout.expand(route.address), stepsOverMatrices);
  return routes;
}

} // namespace

std::vector<Candidate> findLastRows(const Dataflow &flow, Layout &layout, model::Recorder &ledger) {
  const model::Kernel &kernel = flow.kernel;
  std::vector<Candidate> found;
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops) {
      const model::Op &op = kernel.ops[id];
      if (op.kind != model::OpKind::Mul || op.width != 32 || flow.has(id, kGrowing | kLane))
        continue;
      for (const OpId last : op.operands) {
        const OpId rows = withoutConstantAddend(kernel, last);
        const OpId stride = otherOperand(op, last);
        if (rows == last || !flow.has(rows, kExtent) || !flow.has(stride, kExtent) ||
            layout.expand(stride).size() != 1)
          continue;
        if (auto routes = routesToLoop(flow, layout, id, rows, layout.expand(stride).front(), ledger);
            !routes.empty())
          found.push_back({.op = id,
                           .value = id,
                           .index = last,
                           .factor = stride,
                           .root = rows,
                           .routes = std::move(routes)});
      }
    }
  return found;
}

} // namespace warpcheck::ranges
