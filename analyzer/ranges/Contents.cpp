#include "analyzer/ranges/Contents.h"

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Products.h"

#include <llvm/ADT/SetVector.h>

#include <bit>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

bool isWord(const Op &op) { return op.width >= 32 && !op.has(model::kFloat) && !op.has(model::kPointer); }

bool isCopy(const Op &op) {
  return op.is(model::kCasts) ||
         llvm::is_contained({OpKind::Phi, OpKind::Select, OpKind::Shuffle, OpKind::Load}, op.kind);
}

/// Hashes and random numbers need operations on bits, and are no counting.
bool isCounting(const Op &op) {
  using enum OpKind;
  return isCopy(op) ||
         llvm::is_contained({Add, Sub, Mul, SDiv, UDiv, SRem, URem, SMin, SMax, UMin, UMax}, op.kind);
}

bool isShift(const Op &op) {
  return isCopy(op) || llvm::is_contained({OpKind::Shl, OpKind::LShr, OpKind::AShr}, op.kind);
}

class Reader {
public:
  explicit Reader(const Dataflow &flow) : flow(flow), kernel(flow.kernel) {}

  Contents shownBy(OpId access) const {
    const Op &op = kernel.ops[access];
    if (op.kind == OpKind::Store && op.has(model::Role::Value))
      return isCounted(op.value()) ? Contents::Indices : Contents::Data;
    if (op.kind != OpKind::Load || !isWord(op))
      return Contents::Data;
    if (reaches(access, isCounting, &Reader::picksBy))
      return Contents::Indices;
    return op.size >= 4 && reaches(access, isShift, &Reader::takesField) ? Contents::PackedWords
                                                                         : Contents::Data;
  }

private:
  /// Whether `start` comes to a use that `isEnd` accepts, through words that `passes` accepts.
  bool reaches(OpId start, bool (*passes)(const Op &), bool (Reader::*isEnd)(const Op &, OpId) const) const {
    llvm::SmallSetVector<OpId, 16> reached;
    reached.insert(start);
    for (size_t next = 0; next < reached.size(); ++next) {
      const OpId value = reached[next];
      for (const OpId user : flow.users(value)) {
        if ((this->*isEnd)(kernel.ops[user], value))
          return true;
        if (isWord(kernel.ops[user]) && passes(kernel.ops[user]))
          reached.insert(user);
      }
    }
    return false;
  }

  /// An index goes into an address, or is matched with the place of a block, a lane or an iteration.
  bool picksBy(const Op &user, OpId value) const {
    if (user.kind != OpKind::Eq && user.kind != OpKind::Ne)
      return user.kind == OpKind::PointerAdd && user.index() == value;
    const OpId other = otherOperand(user, value);
    return flow.has(other, kBlock | kLane | kCounter) && !flow.has(other, kLoadedIndex);
  }

  /// A single bit is more often the sign of a float, or its rounding.
  bool takesField(const Op &user, OpId value) const {
    if (user.kind != OpKind::And)
      return false;
    const auto mask = static_cast<uint64_t>(constantOf(kernel, otherOperand(user, value)).value_or(0));
    const int bits = mask == 0 ? 0 : std::countr_one(mask >> std::countr_zero(mask));
    return bits > 1 && bits < 8;
  }

  /// Whether `value` is counted out from places in the grid, tickets and sizes, with no data in it.
  bool isCounted(OpId value) const {
    llvm::SmallSetVector<OpId, 16> parts;
    parts.insert(value);
    for (size_t next = 0; next < parts.size(); ++next) {
      const OpId id = parts[next];
      const Op &op = kernel.ops[id];
      if (op.width == 1 || op.kind == OpKind::Atomic || op.kind == OpKind::Special)
        continue;
      if (!isWord(op))
        return false;
      if (const OpId store = flow.storeFeeding(id); store != kNone)
        parts.insert(kernel.ops[store].value());
      else if (op.kind != OpKind::Load && (op.is(model::kLeaf) || isCounting(op)))
        parts.insert_range(op.operands);
      else if (op.kind != OpKind::Load || !flow.has(id, kExtent) || flow.has(id, kLoadedIndex))
        return false;
    }
    return flow.has(value, kGrowing | kLane);
  }

  const Dataflow &flow;
  const model::Kernel &kernel;
};

} // namespace

Contents contentsShownBy(const Dataflow &flow, OpId access) { return Reader(flow).shownBy(access); }

} // namespace warpcheck::ranges
