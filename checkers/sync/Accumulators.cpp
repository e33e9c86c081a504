// The rules of wgmma's registers. ptxas mends their breaches, at a cost in speed, so these are notes.

#include "analyzer/model/Consumers.h"
#include "analyzer/model/ControlFlow.h"
#include "checkers/sync/Checks.h"

namespace warpcheck::checkers::sync {
namespace {

using model::Op;
using model::OpKind;

bool isFenced(const model::Kernel &kernel, OpId product) {
  return llvm::any_of(llvm::seq<OpId>(kernel.ops.size()), [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.kind == OpKind::Fence && op.as<model::FenceMode>() == model::FenceMode::Accumulators &&
           op.block != kNone &&
           (op.block < kernel.ops[product].block || (op.block == kernel.ops[product].block && id < product));
  });
}

} // namespace

std::vector<report::Finding> describeAccumulators(const Phrases &phrases) {
  const model::Kernel &kernel = phrases.kernel;
  std::vector<OpId> products;
  for (const model::Block &block : kernel.blocks)
    llvm::copy_if(block.ops, std::back_inserter(products), [&](OpId id) {
      return kernel.ops[id].kind == OpKind::MatrixRead &&
             kernel.ops[id].as<model::MatrixOperand>() == model::MatrixOperand::WarpgroupB;
    });
  std::vector<report::Finding> findings;
  if (products.empty())
    return findings;
  const auto add = [&](OpId at, const char *message, OpId product) {
    report::Finding &finding =
        findings.emplace_back(phrases.start("async-protocol", kernel.ops[at].site, message));
    finding.level = report::Level::Note;
    finding.rank = 20;
    phrases.note(finding, product, "the product is issued here");
  };
  if (!isFenced(kernel, products.front()))
    add(products.front(), "no 'wgmma.fence' comes before the first product", products.front());
  const model::PointsTo pointsTo(kernel);
  const model::Consumers consumers(kernel, pointsTo);
  for (const OpId product : products)
    if (const OpId early = consumers.needsBefore(product,
                                                 [](const Op &op) {
                                                   return op.kind == OpKind::AsyncWait &&
                                                          op.as<model::CopyGroup>() ==
                                                              model::CopyGroup::Products;
                                                 });
        early != kNone) {
      add(early, "accumulators are used before 'wgmma.wait_group'", product);
      break;
    }
  return findings;
}

} // namespace warpcheck::checkers::sync
