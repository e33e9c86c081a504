#include "analyzer/simt/judge/LoadedIndices.h"

namespace warpcheck::simt {
namespace {

using model::OpKind;

/// An index as it lies in memory, or a choice of such, which at most a conversion has touched.
bool isLoaded(const smt::Node &node) {
  if (node.kind == smt::Kind::Ite)
    return llvm::all_of(node.operands.drop_front(), [](Term choice) {
      return choice.base && choice.offset == 0 && isLoaded(*choice.base);
    });
  if (node.kind != smt::Kind::Mod)
    return node.kind == smt::Kind::Load;
  const Term value = node.operands[0];
  return !value.isConstant() && value.offset == 0 && value.base->kind == smt::Kind::Load &&
         node.operands[1].is(value.range().hi - value.range().lo + 1);
}

/// An index of unsigned type wraps, which one within its array does not.
Term unwrapped(smt::Terms &terms, Term address) {
  for (const Term addend : smt::addendsOf(address))
    if (const smt::Node &node = *addend.base;
        node.kind == smt::Kind::Mod && node.operands[1].is(int64_t{1} << 32))
      address = terms.add(address, terms.scale(terms.sub(node.operands[0], {&node, 0}), addend.offset));
  return address;
}

/// The one addend of `address` that comes from memory, if it is a loaded index: `offset` is its coefficient.
std::optional<Term> loadedIndexIn(Term address) {
  llvm::SmallVector<Term, 8> addends = smt::addendsOf(address);
  llvm::erase_if(addends, [](Term addend) { return !addend.has(smt::kData); });
  if (addends.size() != 1 || !isLoaded(*addends[0].base) || addends[0].offset <= 0)
    return std::nullopt;
  return addends[0];
}

Term bytesOf(smt::Terms &terms, Term addend) { return terms.scale({addend.base, 0}, addend.offset); }

/// What is left of an address without its loaded index, if it has one.
std::optional<Term> startOf(smt::Terms &terms, Term address) {
  address = unwrapped(terms, address);
  const std::optional<Term> index = loadedIndexIn(address);
  return index ? std::optional(terms.sub(address, bytesOf(terms, *index))) : std::nullopt;
}

bool addsAConstant(const model::Kernel &kernel, const model::Op &store) {
  if (!store.has(Role::Value))
    return false;
  const model::Op &value = kernel.ops[model::withoutCasts(kernel, store.value())];
  return (value.kind == OpKind::Add || value.kind == OpKind::Sub) &&
         kernel.ops[value.right()].kind == OpKind::Constant;
}

} // namespace

Term staysInOwnRow(const Context &context, Touch touch) {
  smt::Terms &terms = context.terms;
  const Access &access = *touch.access;
  const unsigned neighbour = touch.lane ^ 1U;
  if (!touch.address().has(smt::kData) || !hasLane(access.lanes, neighbour))
    return smt::kTrue;
  const Term address = unwrapped(terms, touch.address());
  const std::optional<Term> own = loadedIndexIn(address);
  const std::optional<Term> next = startOf(terms, access.address[neighbour]);
  if (!own || !next)
    return smt::kTrue;
  const Term bytes = bytesOf(terms, *own);
  const Term apart = terms.sub(*next, terms.sub(address, bytes));
  const Term row = neighbour > touch.lane ? apart : terms.scale(apart, -1);
  if (row.range().lo < 0 || row.range().hi <= own->offset)
    return smt::kTrue;
  context.ledger.record(Reason::OwnRow, context.kernel.ops[access.op].site);
  return terms.all({terms.le({}, bytes), terms.lt(bytes, row),
                    terms.le(row, Term::constant(kLargestDynamicShared)),
                    terms.eq(address, touch.address())});
}

bool indexOtherParts(const Context &context, Touch a, Touch b) {
  const std::optional<Term> first = startOf(context.terms, a.address());
  const std::optional<Term> second = startOf(context.terms, b.address());
  return context.kernel.objects[a.access->object].dynamic && first && second && *first != *second;
}

bool mayBeAPermutation(const Context &context, const Trace &trace, Touch a, Touch b) {
  const Touch write = a.access->writes ? a : b;
  const Touch read = a.access->writes ? b : a;
  const model::MemoryObject &object = context.kernel.objects[write.access->object];
  if (!startOf(context.terms, a.address()) || !startOf(context.terms, b.address()) ||
      a.address().base == b.address().base ||
      (!object.dynamic && object.size / write.access->size < context.scenario.threads()) ||
      addsAConstant(context.kernel, context.kernel.ops[write.access->op]))
    return false;
  return llvm::any_of(trace.accesses, [&](const Access &own) {
    return own.op == write.access->op && own.firstThread == read.access->firstThread &&
           hasLane(own.lanes, read.lane) && own.address[read.lane].base == read.address().base;
  });
}

} // namespace warpcheck::simt
