#include "analyzer/pairs/global/Accesses.h"

#include "analyzer/model/Operands.h"
#include "analyzer/pairs/global/Records.h"
#include "analyzer/smt/Variables.h"
#include "analyzer/support/Sorting.h"

namespace warpcheck::pairs {
namespace {

using model::Op;
using model::OpKind;
using model::Role;

constexpr int64_t kBufferDistance = int64_t{1} << 52;

/// A loaded number can be on either side of a threshold in any thread. One that is compared with an index, or
/// for equality with more than a constant, is how an author gives each thread its own part: that gives false.
bool noteUseOfData(TwoThreads &threads, Term guard, Access &access) {
  bool isFree = true;
  const auto isLoaded = [&](const Node *variable) { return threads.isLoaded(variable); };
  smt::walk(guard, [&](const Node &node) {
    if (node.kind != smt::Kind::AtMost && node.kind != smt::Kind::Equals)
      return !node.isVariable();
    std::vector<const Node *> variables = smt::variablesOf(node.operands[0]);
    if (node.kind == smt::Kind::AtMost)
      std::erase_if(variables, [&](const Node *variable) { return threads.isInput(variable); });
    if (variables.size() == 1 || llvm::none_of(variables, isLoaded))
      return true;
    if (llvm::all_of(llvm::make_filter_range(variables, isLoaded),
                     [&](const Node *variable) { return threads.isSameInBlock({variable, 0}); }))
      access.isBoundedByBlock = true;
    else if (node.kind == smt::Kind::AtMost && llvm::all_of(variables, isLoaded))
      access.comparesData = true;
    else
      isFree = false;
    return true;
  });
  return isFree;
}

/// No correct run goes through a null pointer, so a choice between null and an address is that address, under
/// the choice's condition. Left in, the choice would hide the dimensions, and its test make bounds of
/// strides.
void ruleOutNull(smt::Terms &terms, Access &access) {
  for (const Term addend : smt::addendsOf(access.address)) {
    const Node &choice = *addend.base;
    if (choice.kind != smt::Kind::Ite || (!choice.operands[1].is(0) && !choice.operands[2].is(0)))
      continue;
    const bool isNullFirst = choice.operands[1].is(0);
    const Term address = choice.operands[isNullFirst ? 2 : 1];
    if (llvm::none_of(smt::magnitudesOf(address),
                      [&](const Node *variable) { return llvm::is_contained(access.pointers, variable); }))
      continue;
    smt::Rewriter chosen(terms, true);
    chosen.replace(&choice, address);
    if (const Term isNull = terms.eq(address, {}); !isNull.isConstant())
      chosen.replace(isNull.base, smt::kFalse);
    access.guards.push_back(isNullFirst ? terms.negate(choice.operands[0]) : choice.operands[0]);
    access.address = chosen(access.address);
    for (Term &guard : access.guards)
      guard = chosen(guard);
    ruleOutNull(terms, access);
    return;
  }
}

class Finder {
public:
  Finder(TwoThreads &threads, Buffers &buffers, model::Recorder &ledger)
      : threads(threads), kernel(threads.kernel), buffers(buffers), ledger(ledger) {}

  std::vector<Access> run() {
    for (const bool writes : {true, false}) {
      firstOfKind = found.size();
      for (const model::Block &block : kernel.blocks)
        for (const OpId id : block.ops)
          consider(id, writes);
    }
    std::erase_if(found, [&](Access &access) { return !addGuards(access); });
    sortBy(found, [&](const Access &access) { return std::pair(kernel.ops[access.op].block, access.op); });
    return std::move(found);
  }

private:
  void consider(OpId id, bool writes) {
    const Op &op = kernel.ops[id];
    if (!op.is(writes ? model::kWrites : model::kReads) ||
        (op.kind != OpKind::Atomic && (writes ? op.ordering > model::Ordering::Relaxed : op.isStrong())) ||
        (op.kind == OpKind::Atomic && !writes) ||
        (op.kind == OpKind::Load && op.width != 0 && threads.flow.users(id).empty()))
      return;
    const OpId address = !writes && op.has(Role::Source) ? op.source() : op.address();
    if (!threads.flow.addressesGlobal(id, address) || (writes && writesBack(threads, op)))
      return;
    using enum Access::Kind;
    Access access{id, op.kind == OpKind::Atomic ? Atomic : writes ? Write : Read};
    buffers.trace(address, access);
    const auto isWritten = [&](const Access &other) {
      return other.kind != Read && buffers.overlap(access, other);
    };
    if (!writes && llvm::none_of(found, isWritten))
      return;
    if (!ledger.allows(model::limits::kGlobalAccesses, found.size() - firstOfKind))
      return;
    const Term bytes = op.has(Role::Bytes) ? threads.first.value(op[Role::Bytes]) : Term::constant(op.size);
    // An asynchronous copy is ordered by more than the place where it is issued.
    if (!op.is(model::kDirectAccess) || !bytes.isConstant() || access.pointers.empty()) {
      ledger.record(model::Reason::GlobalUnfollowed, op.site);
      return;
    }
    const smt::Range used = op.kind == OpKind::Copy && !writes ? bytesUsedOf(threads, op, bytes.offset)
                                                               : smt::Range{0, bytes.offset - 1};
    access.address = threads.first.value(address).plus(used.lo);
    access.size = used.hi - used.lo + 1;
    if (!found.empty() && op.has(model::kVectorPart) && extends(found.back(), access))
      found.back().size += access.size;
    else if (access.size > 0)
      found.push_back(std::move(access));
  }

  bool extends(const Access &last, const Access &next) const {
    return last.kind == next.kind && kernel.ops[last.op].block == kernel.ops[next.op].block &&
           last.address.plus(last.size) == next.address;
  }

  bool addGuards(Access &access) {
    const model::SiteId site = kernel.ops[access.op].site;
    const auto isFollowed = [&](Term term) { return threads.first.canBeExact(term); };
    if (isFollowed(access.address))
      access.guards = threads.guardsOf(access.op, access.address);
    if (!isFollowed(access.address) || !llvm::all_of(access.guards, isFollowed)) {
      ledger.record(model::Reason::GlobalUnfollowed, site);
      return false;
    }
    ruleOutNull(threads.terms, access);
    std::vector<Term> exact = threads.first.exactness(access.address);
    bool isFree = true;
    for (const Term guard : access.guards) {
      llvm::append_range(exact, threads.first.exactness(guard));
      isFree &= noteUseOfData(threads, guard, access);
    }
    if (!isFree)
      ledger.record(model::Reason::DistinctIndices, site);
    if (!exact.empty())
      ledger.record(model::Reason::GlobalUnfollowed, site);
    llvm::append_range(access.guards, exact);
    return isFree && llvm::none_of(access.guards, std::mem_fn(&Term::isFalse));
  }

  TwoThreads &threads;
  const model::Kernel &kernel;
  Buffers &buffers;
  model::Recorder &ledger;
  std::vector<Access> found;
  size_t firstOfKind = 0; ///< where the writes begin in it, or the reads
};

} // namespace

int64_t Buffers::startOf(OpId pointer) {
  const auto fresh = static_cast<int64_t>(starts.size() + 1) * kBufferDistance;
  const std::optional<model::Slot> slot = model::slotOf(threads.kernel, pointer);
  if (!slot || threads.launch == nullptr)
    return fresh;
  for (const model::Launch::Argument &given : threads.launch->arguments)
    if (given.isPointer && model::Slot(given.parameter, given.offset) == *slot &&
        (given.value.is(0) || given.buffer != 0))
      return given.value.is(0) ? 0 : startOfBuffer.try_emplace(given.buffer, fresh).first->second;
  return fresh;
}

void Buffers::trace(OpId address, Access &access) {
  model::walkOperands(threads.kernel, address, [&](OpId id) {
    const Op &op = threads.kernel.ops[id];
    const bool isOrigin =
        op.kind == OpKind::Argument || op.kind == OpKind::ObjectAddress || op.kind == OpKind::Load;
    if (const Node *pointer = isOrigin && op.has(model::kPointer) ? threads.first.value(id).base : nullptr) {
      if (!starts.contains(pointer))
        starts.try_emplace(pointer, startOf(id));
      access.origin = std::min(access.origin, id);
      access.pointers.push_back(pointer);
    }
    return !isOrigin && op.width == 64;
  });
}

bool Buffers::overlap(const Access &a, const Access &b) const {
  return llvm::any_of(a.pointers, [&](const Node *one) {
    return starts.lookup(one) != 0 && llvm::any_of(b.pointers, [&](const Node *other) {
             return starts.lookup(one) == starts.lookup(other);
           });
  });
}

void Buffers::place(smt::Rewriter &rewriter) const {
  for (const auto [pointer, start] : starts)
    if (threads.isInput(pointer))
      rewriter.replace(pointer, Term::constant(start));
}

std::vector<Access> findGlobalAccesses(TwoThreads &threads, Buffers &buffers, model::Recorder &ledger) {
  return Finder(threads, buffers, ledger).run();
}

} // namespace warpcheck::pairs
