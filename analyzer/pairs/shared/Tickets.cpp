#include "analyzer/pairs/shared/Tickets.h"

#include "analyzer/model/ControlFlow.h"

namespace warpcheck::proof {
namespace {

using model::Op;
using model::OpKind;

struct Ticket {
  Term counter;
  Term first;
  int64_t count;
};

/// What `op` adds, if that is a positive constant; otherwise 0.
int64_t incrementOf(const model::Kernel &kernel, const Op &op) {
  if (op.kind != OpKind::Atomic || op.as<model::AtomicOp>() != model::AtomicOp::Add ||
      op.has(model::kFloat) || kernel.ops[op.value()].kind != OpKind::Constant)
    return 0;
  return std::max<int64_t>(kernel.ops[op.value()].immediate, 0);
}

/// Whether every write that may come unordered between two such additions is one too.
bool onlyRises(const Outline &outline, const Op &addition) {
  const llvm::SmallBitVector &counters = outline.pointsTo.objects(addition.address());
  return !outline.mayLieElsewhere(addition.address()) && llvm::all_of(outline.kernel.ops, [&](const Op &op) {
    return op.block == kNone || !op.is(model::kWrites) || (op.kind != OpKind::Atomic && !op.isStrong()) ||
           !outline.pointsTo.objects(op.address()).anyCommon(counters) ||
           (incrementOf(outline.kernel, op) > 0 && op.size == addition.size);
  });
}

bool mayPassBarrier(const Outline &outline, OpId from, OpId to) {
  const model::Kernel &kernel = outline.kernel;
  const BlockId start = kernel.ops[from].block;
  const uint32_t inner = outline.loopWithin(kernel.blocks[start].loop, kernel.ops[to].block);
  const BlockId end = inner == kNone ? kernel.ops[to].block : kernel.loops[inner].last;
  bool hasStarted = false;
  for (BlockId block = start; block <= end; ++block)
    for (const Event &event : outline.events[block]) {
      if (event.op == to && inner == kNone)
        return false;
      if (hasStarted && event.kind != Event::Kind::Access)
        return true;
      hasStarted |= event.op == from;
    }
  return false;
}

llvm::SmallVector<Ticket, 1> ticketsOf(Thread &thread, Site access) {
  const Outline &outline = thread.team.outline;
  llvm::SmallVector<Ticket, 1> tickets;
  if (!outline.kernel.ops[access.op()].is(model::kDirectAccess))
    return tickets;
  smt::walk(Footprint(thread, access).address, [&](const smt::Node &node) {
    if (node.kind != smt::Kind::Opaque || node.value != kUnknown)
      return !node.isVariable();
    const auto id = static_cast<OpId>(node.operands[0].offset);
    const Op &op = outline.kernel.ops[id];
    const int64_t count = incrementOf(outline.kernel, op);
    for (const Frame *frame = access.frame; count > 0 && frame != nullptr; frame = frame->parent)
      if (frame->key == node.operands[1] && thread.valueOf(id, *frame).base == &node &&
          dominates(outline.kernel, op.block, outline.kernel.ops[access.op()].block) &&
          onlyRises(outline, op) && !mayPassBarrier(outline, id, access.op()))
        tickets.push_back({thread.valueOf(op.address(), *frame), {&node, 0}, count});
    return false;
  });
  return tickets;
}

} // namespace

Term ticketsDiffer(Thread &one, Site ofOne, Thread &other, Site ofOther) {
  smt::Terms &terms = one.team.terms;
  Term all = smt::kTrue;
  for (const Ticket &a : ticketsOf(one, ofOne))
    for (const Ticket &b : ticketsOf(other, ofOther)) {
      one.team.trustsCounters = true;
      all =
          terms.both(all, terms.any({terms.ne(a.counter, b.counter), terms.le(a.first.plus(a.count), b.first),
                                     terms.le(b.first.plus(b.count), a.first)}));
    }
  return all;
}

} // namespace warpcheck::proof
