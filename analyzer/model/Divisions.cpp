#include "analyzer/model/Divisions.h"

#include "analyzer/model/Operands.h"
#include "analyzer/model/Recorder.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <utility>

namespace warpcheck::model {
namespace {

struct Quotient {
  OpId dividend;
  Slot multiplier;
};

class Restorer {
public:
  explicit Restorer(Kernel &kernel) : kernel(kernel) {}

  void run() {
    forEachOp([&](OpId id) {
      if (const std::optional<Quotient> quotient = matchQuotient(kernel.ops[id]))
        quotients.insert({id, *quotient});
    });
    if (quotients.empty())
      return;
    forEachOp([&](OpId id) { matchRemainder(id); });
    for (const auto &[id, quotient] : quotients)
      if (const std::optional<Slot> divisor = divisorOf(id))
        replace(id, OpKind::UDiv, quotient.dividend, *divisor);
    for (const auto &[id, quotient] : remainders)
      replace(id, OpKind::URem, quotient.dividend, divisors.at(quotient.multiplier));
  }

private:
  void forEachOp(llvm::function_ref<void(OpId)> visit) const {
    for (const Block &block : kernel.blocks)
      llvm::for_each(block.ops, visit);
  }

  const Op &uncast(OpId id) const { return kernel.ops[withoutCasts(kernel, id)]; }

  bool isSame(OpId a, OpId b) const {
    return withoutCasts(kernel, a) == withoutCasts(kernel, b) ||
           (slotOf(kernel, a) && slotOf(kernel, a) == slotOf(kernel, b));
  }

  /// The upper half of a product of 32-bit numbers, as an instruction or through 64 bits.
  const Op *matchHighHalf(const Op &op) const {
    if (op.kind == OpKind::MulHighUnsigned)
      return op.width == 32 ? &op : nullptr;
    if (op.kind != OpKind::LShr || op.width != 64 || kernel.ops[op.right()].kind != OpKind::Constant ||
        kernel.ops[op.right()].immediate != 32)
      return nullptr;
    const Op &product = kernel.ops[op.left()];
    return product.kind == OpKind::Mul ? &product : nullptr;
  }

  /// Whether `addend` is the dividend, or the dividend times a flag that says whether to add it.
  bool addsDividend(OpId addend, OpId dividend) const {
    const Op &op = uncast(addend);
    return isSame(addend, dividend) ||
           (op.kind == OpKind::Mul && llvm::any_of(std::array{0, 1}, [&](size_t side) {
              return isSame(op.operands[side], dividend) && slotOf(kernel, op.operands[1 - side]);
            }));
  }

  std::optional<Quotient> matchQuotient(const Op &shift) const {
    if (shift.kind != OpKind::LShr || shift.width != 32 || !slotOf(kernel, shift.right()))
      return std::nullopt;
    const Op &shifted = uncast(shift.left());
    const bool adds = shifted.kind == OpKind::Add;
    for (const size_t high : {0, 1}) {
      const Op *product = matchHighHalf(adds ? uncast(shifted.operands[high]) : shifted);
      for (size_t side = 0; product && side < 2; ++side) {
        OpId dividend = product->operands[side];
        if (kernel.ops[dividend].width != 32)
          dividend = withoutCasts(kernel, dividend);
        const std::optional<Slot> multiplier = slotOf(kernel, product->operands[1 - side]);
        if (multiplier && kernel.ops[dividend].width == 32 &&
            (!adds || addsDividend(shifted.operands[1 - high], dividend)))
          return Quotient{dividend, *multiplier};
      }
    }
    return std::nullopt;
  }

  /// A divisor of 1 often gets a branch of its own, whose quotient is the dividend.
  const Quotient *quotientBehind(OpId value) const {
    llvm::ArrayRef<OpId> choices(value);
    if (const Op &op = kernel.ops[value]; op.kind == OpKind::Phi || op.kind == OpKind::Select)
      choices = llvm::ArrayRef(op.operands).drop_front(op.kind == OpKind::Select ? 1 : 0);
    for (const OpId choice : choices)
      if (const auto *found = quotients.find(choice); found != quotients.end()) {
        const bool rest = llvm::all_of(
            choices, [&](OpId other) { return other == choice || isSame(other, found->second.dividend); });
        return rest ? &found->second : nullptr;
      }
    return nullptr;
  }

  void matchRemainder(OpId id) {
    const Op &op = kernel.ops[id];
    if (op.kind != OpKind::Sub || op.width != 32 || kernel.ops[op.right()].kind != OpKind::Mul)
      return;
    const Op &product = kernel.ops[op.right()];
    for (const size_t side : {0, 1}) {
      const Quotient *quotient = quotientBehind(product.operands[side]);
      const std::optional<Slot> divisor = slotOf(kernel, product.operands[1 - side]);
      if (quotient && divisor && isSame(op.left(), quotient->dividend) &&
          divisors.try_emplace(quotient->multiplier, *divisor).first->second == *divisor)
        remainders.emplace_back(id, Quotient{op.left(), quotient->multiplier});
    }
  }

  bool comeFromOneLine(OpId a, OpId b) const {
    const Site &first = kernel.sites[kernel.ops[a].site];
    const Site &second = kernel.sites[kernel.ops[b].site];
    return first.file == second.file && first.line == second.line && first.column == second.column;
  }

  /// Without a remainder of its own, a struct is laid out like another that the same helper divides by.
  std::optional<Slot> divisorOf(OpId id) const {
    const Slot multiplier = quotients.find(id)->second.multiplier;
    if (const auto known = divisors.find(multiplier); known != divisors.end())
      return known->second;
    for (const auto &[otherId, other] : quotients) {
      const auto known = divisors.find(other.multiplier);
      if (known == divisors.end() || known->second.first != other.multiplier.first ||
          !comeFromOneLine(id, otherId))
        continue;
      const Slot slot{multiplier.first, multiplier.second + known->second.second - other.multiplier.second};
      if (fieldAt(kernel.parameters[slot.first], slot.second))
        return slot;
    }
    return std::nullopt;
  }

  OpId append(Op op) {
    kernel.ops.push_back(std::move(op));
    return kernel.ops.size() - 1;
  }

  /// Reads the slot at the kernel's entry, which comes before every use.
  OpId read(Slot slot) {
    if (const auto known = reads.find(slot); known != reads.end())
      return known->second;
    std::vector<OpId> added;
    const auto atEntry = [&](Op op) {
      op.block = 0;
      op.site = kernel.site;
      return added.emplace_back(append(std::move(op)));
    };
    const Parameter &parameter = kernel.parameters[slot.first];
    OpId value = kNone;
    if (parameter.object == kNone) {
      value = llvm::find_if(kernel.ops,
                            [&](const Op &op) {
                              return op.kind == OpKind::Argument && std::cmp_equal(op.immediate, slot.first);
                            }) -
              kernel.ops.begin();
      if (parameter.width != 32)
        value = atEntry(
            {.kind = parameter.width > 32 ? OpKind::Trunc : OpKind::ZExt, .width = 32, .operands = {value}});
    } else {
      const OpId base = append(
          {.kind = OpKind::ObjectAddress, .width = 64, .flags = kPointer, .immediate = parameter.object});
      const OpId offset =
          append({.kind = OpKind::Constant, .width = 64, .immediate = static_cast<int64_t>(slot.second)});
      const OpId address = atEntry({.kind = OpKind::PointerAdd,
                                    .width = 64,
                                    .flags = kPointer,
                                    .immediate = 1,
                                    .operands = {base, offset}});
      value = atEntry({.kind = OpKind::Load, .width = 32, .size = 4, .operands = {address}});
    }
    std::vector<OpId> &entry = kernel.blocks[0].ops;
    entry.insert(entry.begin(), added.begin(), added.end());
    return reads[slot] = value;
  }

  void replace(OpId id, OpKind kind, OpId dividend, Slot divisor) {
    const OpId by = read(divisor);
    Recorder(kernel, kernel.ledger).record(Reason::ExactDivision);
    Op &op = kernel.ops[id];
    op.kind = kind;
    op.flags = 0;
    op.operands = {dividend, by};
  }

  Kernel &kernel;
  llvm::MapVector<OpId, Quotient> quotients;
  std::vector<std::pair<OpId, Quotient>> remainders;
  std::map<Slot, Slot> divisors; ///< by multiplier
  std::map<Slot, OpId> reads;
};

} // namespace

void restoreDivisions(Kernel &kernel) { Restorer(kernel).run(); }

} // namespace warpcheck::model
