#include "analyzer/ranges/Spills.h"

#include "analyzer/model/Operands.h"

#include <map>

namespace warpcheck::ranges {

using model::Op;
using model::OpId;
using model::OpKind;

namespace {

/// Where in its object an access lies.
struct Place {
  int64_t member = 0;  ///< the constant part of the offset
  bool varies = false; ///< so it may be any element from there on
};

Place placeOf(const model::Kernel &kernel, OpId access) {
  Place place;
  for (const Op *op = &kernel.ops[kernel.ops[access].address()]; op->kind == OpKind::PointerAdd;
       op = &kernel.ops[op->base()]) {
    const Op &index = kernel.ops[op->index()];
    place.varies |= index.kind != OpKind::Constant;
    place.member += index.kind == OpKind::Constant ? index.immediate * op->immediate : 0;
  }
  return place;
}

struct Store {
  OpId op;
  Place place;
  bool grows;
};

OpId likeliest(llvm::ArrayRef<Store> stores, Place load) {
  return llvm::max_element(stores,
                           [&](const Store &a, const Store &b) {
                             const auto merit = [&](const Store &store) {
                               const bool mayMeet =
                                   store.place.member == load.member ||
                                   (load.varies && !store.place.varies && store.place.member > load.member);
                               return std::tuple(mayMeet, load.varies && store.grows, &store);
                             };
                             return merit(a) < merit(b);
                           })
      ->op;
}

} // namespace

std::vector<std::pair<OpId, OpId>> pairLoadsWithStores(const model::Kernel &kernel,
                                                       const model::PointsTo &pointsTo) {
  const llvm::BitVector growing = model::computedFrom(kernel, [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.isSpecial(model::Special::BlockX) ||
           (op.kind == OpKind::Load && pointsTo.mayBeGlobal(op.address()));
  });
  std::map<std::pair<int, unsigned>, std::vector<Store>> stores; // by object and width
  std::vector<std::pair<OpId, OpId>> pairs;
  for (const model::Block &block : kernel.blocks) {
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      const bool isStore = op.kind == OpKind::Store && op.has(model::Role::Value);
      if (!isStore && op.kind != OpKind::Load)
        continue;
      const Op &value = isStore ? kernel.ops[op.value()] : op;
      const int object = pointsTo.objects(op.address()).find_first();
      if (object < 0 || value.width < 32 || value.has(model::kFloat) || value.kind == OpKind::Constant ||
          pointsTo.mayBeGlobal(op.address()))
        continue;
      std::vector<Store> &earlier = stores[{object, value.width}];
      if (isStore)
        earlier.push_back({id, placeOf(kernel, id), growing[op.value()]});
      else if (!earlier.empty())
        pairs.emplace_back(id, likeliest(earlier, placeOf(kernel, id)));
    }
  }
  return pairs;
}

} // namespace warpcheck::ranges
