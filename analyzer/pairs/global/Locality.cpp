#include "analyzer/pairs/global/Locality.h"

#include "analyzer/pairs/global/Collision.h"

namespace warpcheck::pairs {

bool meetOnlyInOneBlock(const model::Kernel &kernel, llvm::ArrayRef<model::Launch> launches,
                        const Options &options, OpId a, OpId b) {
  const ranges::Dataflow flow(kernel);
  smt::Solver solver;
  const auto staysIn = [&](const model::Launch &launch) {
    TwoThreads threads(flow, &launch, options);
    if (threads.inSameBlock().isTrue())
      return true;
    Buffers buffers(threads);
    const auto accessOf = [&](OpId id) {
      Access access{
          .op = id, .address = threads.first.value(kernel.ops[id].address()), .size = kernel.ops[id].size};
      buffers.trace(kernel.ops[id].address(), access);
      // Without them, more threads get there.
      access.guards = threads.guardsOf(id, access.address);
      std::erase_if(access.guards, [](Term guard) { return guard.has(smt::kApproximate | smt::kData); });
      return access;
    };
    const std::array accesses{accessOf(a), accessOf(b)};
    if (llvm::any_of(accesses, [](const Access &access) {
          return access.address.has(smt::kApproximate | smt::kData) || !access.address.has(smt::kBlockIndex);
        }))
      return false;
    Samples samples(threads, solver);
    Witness unused;
    return Collision(threads, buffers, samples, solver, accesses[0], accesses[1])
               .find(
                   threads.terms.negate(threads.inSameBlock()), [] { return smt::kTrue; }, unused) ==
           smt::Answer::Unsat;
  };
  return !launches.empty() && llvm::all_of(launches, staysIn);
}

} // namespace warpcheck::pairs
