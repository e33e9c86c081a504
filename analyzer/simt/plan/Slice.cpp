// Finds the operations and branches that a run must evaluate.
#include "analyzer/simt/plan/Determinants.h"

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;
using model::Space;

/// The operands that are data, and so are needed only if the result, or the value stored, is.
bool isDataOperand(const Op &op, size_t index) {
  const Role role = op.is(model::kVariadic) ? Role::None : model::traitsOf(op.kind).roles[index];
  return llvm::is_contained({Role::Value, Role::Expected, Role::Lane, Role::Clamp}, role) ||
         (role == Role::Source && op.kind == OpKind::AsyncCopy);
}

class Slicer {
public:
  Slicer(Plan &plan, const llvm::DenseSet<OpId> &exactStores)
      : plan(plan), kernel(plan.kernel), exactStores(exactStores), executed(kernel.ops.size()),
        reached(kernel.blocks.size()) {}

  void run() {
    plan.needsResult.resize(kernel.ops.size());
    plan.needsStoredValue.resize(kernel.ops.size());
    plan.trackedObjects.resize(kernel.objects.size());
    plan.writtenArguments.resize(kernel.parameters.size());
    floatingPoint = spread([](const Op &op) { return op.has(model::kFloat); });
    for (const model::Block &block : kernel.blocks)
      llvm::copy_if(block.ops, std::back_inserter(writers),
                    [&](OpId id) { return kernel.ops[id].is(model::kWrites); });
    if (llvm::any_of(kernel.ops, [](const Op &op) { return op.kind == OpKind::MatrixRead; }))
      findFragments();
    for (const model::Block &block : kernel.blocks)
      for (const OpId id : block.ops)
        seed(id);
    drain();
    const llvm::BitVector loaded = spread([&](const Op &op) {
      return op.has(model::kFloat) || op.kind == OpKind::Atomic ||
             (op.kind == OpKind::Load && plan.pointsTo.mayBeGlobal(op.address()));
    });
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
      for (const OpId id : kernel.blocks[block].ops)
        if (kernel.ops[id].kind == OpKind::Assume && !loaded[id] && isReached(block))
          execute(id);
    drain();
    findDeterminants();
    fillBlocks();
  }

private:
  llvm::BitVector spread(llvm::function_ref<bool(const Op &)> source) const {
    return computedFrom(kernel,
                        [&](OpId id) { return kernel.ops[id].block != kNone && source(kernel.ops[id]); });
  }

  /// The results of products go through local arrays into the buffer that also holds a pipeline's state.
  /// Other floating-point values in locals, such as a factor that decides whether a tile is loaded at all,
  /// are few.
  void findFragments() {
    llvm::SmallBitVector arrays(kernel.objects.size());
    for (size_t known = SIZE_MAX; std::exchange(known, arrays.count()) != arrays.count();) {
      fragments = spread([&](const Op &op) {
        return op.kind == OpKind::MatrixRead || op.kind == OpKind::TensorAccess ||
               (op.kind == OpKind::Load && ((op.has(model::kFloat) && touchesShared(op)) ||
                                            plan.pointsTo.objects(op.address()).anyCommon(arrays)));
      });
      for (const OpId id : writers) {
        const Op &op = kernel.ops[id];
        const bool holdsFragment = op.has(Role::Source) ? plan.pointsTo.objects(op.source()).anyCommon(arrays)
                                                        : op.has(Role::Value) && fragments[op.value()];
        if (holdsFragment && plan.pointsTo.mayBeIn(op.address(), Space::Private))
          arrays |= plan.pointsTo.objects(op.address());
        else if (holdsFragment)
          floatingPoint.set(op.has(Role::Source) ? op.source() : op.value());
      }
    }
  }

  bool isFloatingPointWork(const Op &store) const {
    const llvm::BitVector &work = !fragments.empty() && !plan.pointsTo.mayBeIn(store.address(), Space::Shared)
                                      ? fragments
                                      : floatingPoint;
    return llvm::any_of(std::array{Role::Value, Role::Source},
                        [&](Role role) { return store.has(role) && work[store[role]]; });
  }

  void findDeterminants() {
    const Determinants determinants(plan);
    for (const OpId id : writers)
      if (const Op &op = kernel.ops[id];
          op.kind == OpKind::Store && op.has(Role::Value) && touchesShared(op) && !plan.needsStoredValue[id])
        if (std::optional<std::vector<OpId>> found = determinants.of(id))
          plan.determinants[id] = *std::move(found);
    for (const OpId id : writers)
      for (const OpId value : plan.determinants.lookup(id))
        need(value);
    drain();
  }

  bool isReached(BlockId block) const {
    return llvm::all_of(plan.controllers[block],
                        [&](BlockId branch) { return plan.blocks[branch].branch != BranchKind::Skipped; });
  }

  bool touchesShared(const Op &op) const {
    return llvm::any_of(op.accessedPointers(),
                        [&](OpId pointer) { return plan.pointsTo.mayBeIn(pointer, Space::Shared); });
  }

  void markWritten(OpId address) {
    if (!writtenPointers.insert(address).second)
      return;
    const Op &op = kernel.ops[address];
    if (op.kind == OpKind::Argument)
      plan.writtenArguments.set(op.immediate);
    else if (op.kind == OpKind::PointerAdd)
      markWritten(op.base());
    else if (op.kind == OpKind::Phi || op.kind == OpKind::Select)
      for (const OpId from : llvm::drop_begin(op.operands, op.kind == OpKind::Select ? 1 : 0))
        markWritten(from);
    else
      plan.writesOtherGlobals = true;
  }

  void seed(OpId id) {
    const Op &op = kernel.ops[id];
    if (op.is(model::kWrites) && plan.pointsTo.mayBeGlobal(op.address()))
      markWritten(op.address());
    if (op.is(model::kSynchronizes) || touchesShared(op) || op.kind == OpKind::AsyncCopy ||
        op.kind == OpKind::Unmodelled) {
      plan.hasWork = true;
      execute(id);
    }
    if (op.is(model::kSynchronizes))
      decide(op.block);
    if (op.kind == OpKind::WholeWarp)
      execute(id);
    const bool storesConstant = op.kind == OpKind::Store && op.has(Role::Value) &&
                                kernel.ops[op.value()].kind == OpKind::Constant && touchesShared(op);
    if ((exactStores.contains(id) && op.is(model::kWrites)) || storesConstant)
      store(id);
  }

  void decide(BlockId block) {
    for (const BlockId branch : plan.controllers[block])
      if (std::exchange(plan.blocks[branch].branch, BranchKind::Deciding) != BranchKind::Deciding) {
        need(kernel.blocks[branch].condition);
        decide(branch);
      }
  }

  void reach(BlockId block) {
    if (block == kNone || reached[block])
      return;
    reached.set(block);
    for (const BlockId branch : plan.controllers[block])
      needBranch(branch);
  }

  void needBranch(BlockId block) {
    if (kernel.blocks[block].successors.size() == 2 && plan.blocks[block].branch == BranchKind::Skipped) {
      plan.blocks[block].branch = BranchKind::Predicated;
      need(kernel.blocks[block].condition);
    }
    reach(block);
  }

  void need(OpId id) {
    if (id == kNone || plan.needsResult[id])
      return;
    plan.needsResult.set(id);
    work.push_back(id);
  }

  void execute(OpId id) {
    if (executed[id])
      return;
    executed.set(id);
    const Op &op = kernel.ops[id];
    reach(op.block);
    for (const auto [index, operand] : llvm::enumerate(op.operands))
      if (!isDataOperand(op, index))
        need(operand);
  }

  void store(OpId id) {
    execute(id);
    plan.needsStoredValue.set(id);
    for (const OpId operand : kernel.ops[id].operands)
      need(operand);
    if (kernel.ops[id].kind == OpKind::Copy)
      track(kernel.ops[id].source());
  }

  void track(OpId address) {
    for (const unsigned object : plan.pointsTo.objects(address).set_bits()) {
      const Space space = kernel.objects[object].space;
      if (plan.trackedObjects[object] || space == Space::Global || space == Space::Constant)
        continue;
      plan.trackedObjects.set(object);
      for (const OpId id : writers) {
        const Op &op = kernel.ops[id];
        const llvm::SmallBitVector &targets = plan.pointsTo.objects(op.address());
        if (object >= targets.size() || !targets[object])
          continue;
        // Floating-point work is most of a kernel and rarely bears on an address, so it waits until asked
        // for.
        if (isFloatingPointWork(op) && exactStores.empty())
          execute(id);
        else
          store(id);
      }
    }
  }

  void drain() {
    while (!work.empty()) {
      const OpId id = work.back();
      work.pop_back();
      const Op &op = kernel.ops[id];
      execute(id);
      for (const OpId operand : op.operands)
        need(operand);
      if (op.kind == OpKind::Load || op.kind == OpKind::Atomic)
        track(op.address());
      if (op.kind == OpKind::Phi)
        for (const BlockId from : kernel.blocks[op.block].predecessors)
          needBranch(from);
    }
  }

  void fillBlocks() {
    for (const auto [block, planned] : llvm::zip(kernel.blocks, plan.blocks))
      for (const OpId id : block.ops) {
        const OpKind kind = kernel.ops[id].kind;
        if (executed[id] || kind == OpKind::JumpMark || kind == OpKind::Fence)
          (kind == OpKind::Phi ? planned.phis : planned.ops).push_back(id);
      }
  }

  Plan &plan;
  const model::Kernel &kernel;
  const llvm::DenseSet<OpId> &exactStores;
  llvm::BitVector executed;
  llvm::BitVector reached;
  llvm::BitVector floatingPoint;
  llvm::BitVector fragments; ///< empty unless the kernel has products
  llvm::DenseSet<OpId> writtenPointers;
  std::vector<OpId> writers;
  std::vector<OpId> work;
};

} // namespace

void addWantedStores(const Plan &plan, const llvm::DenseSet<OpId> &wanted,
                     llvm::DenseSet<OpId> &exactStores) {
  exactStores.insert_range(wanted);
  const auto isStore = [&](OpId id) { return plan.kernel.ops[id].kind == OpKind::Store; };
  const auto targets = [&](OpId id) { return plan.pointsTo.objects(plan.kernel.ops[id].address()); };
  for (const BlockPlan &block : plan.blocks)
    for (const OpId id : llvm::make_filter_range(block.ops, isStore))
      if (llvm::any_of(wanted,
                       [&](OpId other) { return isStore(other) && targets(other).anyCommon(targets(id)); }))
        exactStores.insert(id);
}

void slice(Plan &plan, const llvm::DenseSet<OpId> &exactStores) { Slicer(plan, exactStores).run(); }

} // namespace warpcheck::simt
