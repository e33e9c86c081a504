#include "analyzer/simt/exec/Backing.h"

#include "analyzer/smt/Integers.h"

#include <llvm/Support/xxhash.h>

namespace warpcheck::simt {

using model::Space;

namespace {

// Of a constant table that the inputs index.
constexpr int64_t kMostTableEntries = 32;
// The buffer from which unknown contents are read; no kernel has this many arguments.
constexpr unsigned kUnknownBuffer = 1 << 16;
constexpr int64_t kUnevaluatedBit = int64_t{1} << 61;

Term readTable(smt::Terms &terms, Machine &machine, llvm::ArrayRef<uint8_t> table, Term offset,
               unsigned size) {
  const auto entry = [&](int64_t at) {
    uint64_t bits = 0;
    std::memcpy(&bits, &table[at], size);
    return Term::constant(llvm::SignExtend64(bits, 8 * size));
  };
  const smt::Range inside = smt::meet(offset.range(), {0, static_cast<int64_t>(table.size()) - size});
  if (offset.isConstant() && !smt::isEmpty(inside))
    return entry(offset.offset);
  const Term identity = Term::constant(static_cast<int64_t>(
      llvm::xxh3_64bits(table.take_front(kMostTableEntries * Backing::kWidestValue)) >> 2));
  if (smt::isEmpty(inside) || inside.hi - inside.lo >= kMostTableEntries * size)
    return machine.approximation(smt::kTrue, {offset, identity}, Machine::rangeOf(8 * size));
  llvm::SmallVector<Term> picked;
  const int64_t first = llvm::alignTo(inside.lo, size);
  for (int64_t at = first; at <= inside.hi; at += size)
    picked.push_back(terms.eq(offset, Term::constant(at)));
  Term value =
      machine.approximation(terms.negate(terms.any(picked)), {offset, identity}, Machine::rangeOf(8 * size));
  for (const auto [index, condition] : llvm::enumerate(picked))
    value = terms.ite(condition, entry(first + (index * size)), value);
  return value;
}

} // namespace

Term Backing::read(Term address, unsigned size) {
  const unsigned width = 8 * size;
  if (address.offset >= kUnevaluatedBit && address.offset < 2 * kUnevaluatedBit && address.isConstant())
    return machine.data(address, width, smt::kUnevaluated);
  const std::optional<uint32_t> index = addresses.objectAt(address.offset);
  const model::MemoryObject *object = index ? &kernel.objects[*index] : nullptr;
  const int64_t offset = index ? address.offset - addresses.addressOf(*index, 0) : 0;
  if (object && object->reserved)
    return {};
  if (object && object->space == Space::Parameter && address.isConstant()) {
    const auto parameter = std::ranges::find(kernel.parameters, *index, &model::Parameter::object);
    return scenario.bytesOfStruct(parameter - kernel.parameters.begin(), offset, size);
  }
  // A table that data indexes gives data. An entry of a table is approximate outside it, and is no such data.
  if (object && !object->contents.empty() && (!address.has(smt::kData) || address.has(smt::kApproximate)))
    return readTable(terms, machine, object->contents, address.plus(offset - address.offset), size);
  if (!object || object->space == Space::Global)
    ledger.record(Reason::SteadyGlobal);
  // What the kernel may write is read anew after each barrier. Within one interval all threads see the same.
  const int64_t buffer = AddressMap::bufferOf(address.offset);
  const bool isArgument = buffer >= 1 && std::cmp_less_equal(buffer, plan.writtenArguments.size());
  const bool changes = isArgument ? plan.writtenArguments[buffer - 1]
                                  : plan.writesOtherGlobals && std::cmp_less(buffer, kUnknownBuffer) &&
                                        (!object || object->space == Space::Global);
  const uint64_t version = changes ? trace.blockBarriers.size() / scenario.blocks() : 0;
  const auto table =
      static_cast<int64_t>(smt::mix(smt::mix(buffer, index.value_or(kNone)), (version << 4) + size) >> 2);
  return terms.load(table, address, Machine::rangeOf(width));
}

Term Backing::unevaluatedOrigin(unsigned lane) const { return unknownOrigin(lane).plus(kUnevaluatedBit); }

Term Backing::unknownOrigin(unsigned lane) const {
  constexpr unsigned kBytesPerOrigin = 18;
  return Term::constant(AddressMap::bufferAddress(kUnknownBuffer) +
                        (((int64_t{trace.now} * kWarpSize) + lane) << kBytesPerOrigin));
}

} // namespace warpcheck::simt
