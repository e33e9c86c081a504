#include "analyzer/simt/plan/ShapeEvidence.h"

#include "analyzer/simt/plan/IndexForms.h"

#include <bitset>
#include <cmath>
#include <limits>
#include <utility>

namespace warpcheck::simt {
namespace {

using model::kMostThreads;
using model::Op;
using model::OpKind;
using model::Special;
using Axes = std::bitset<3>;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();
// Reads overlap on purpose in stencils, so less room than this says nothing of the block.
constexpr std::array<double, 3> kLeastRoom{8, 2, 2};
// A wider row outside shared memory is that of an image, which many blocks share.
constexpr double kWidestTileRow = 64;

bool isUsualSize(double size) {
  return size >= 1 && size == std::floor(size) && size <= kMostThreads &&
         (std::has_single_bit(static_cast<uint32_t>(size)) || std::fmod(size, model::kWarpSize) == 0);
}

/// The size that leaves a halo of `before` on each side, or some padding, in a row of `room` places.
double withoutMargins(double room, double before) {
  if (isUsualSize(room - (2 * before)))
    return room - (2 * before);
  const double size = std::floor(room - before);
  for (int margin = 0; margin <= size / 4; ++margin)
    if (isUsualSize(size - margin))
      return size - margin;
  return size;
}

double nextAbove(double step, llvm::ArrayRef<double> strides) {
  double next = kNoLimit;
  for (const double stride : strides)
    if (std::abs(stride) > step)
      next = std::min(next, std::abs(stride));
  return next;
}

class Survey {
public:
  explicit Survey(const Plan &plan)
      : plan(plan), kernel(plan.kernel), forms(indexFormsOf(kernel)), fromBlockIndex(from(Special::BlockX)),
        fromBlockSize(from(Special::BlockDimX)), selected(kernel.blocks.size()) {}

  ShapeEvidence run() && {
    for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
      for (const BlockId branch : plan.controllers[block])
        selected[block] |= selected[branch] | axesTestedBy(kernel.blocks[branch].condition);
      for (const OpId id : kernel.blocks[block].ops)
        read(id, ~selected[block]);
    }
    for (const auto [axis, room] : llvm::zip(evidence.axes, rooms))
      conclude(room, axis);
    auto &[x, y, z] = evidence.axes;
    // Code that reads all three axes and gives no row a size is mostly a library that flattens them.
    if (y.isToldApart && z.isToldApart && y.size == 0 && z.size == 0) {
      y.isToldApart = z.isToldApart = false;
      evidence.flattens = true;
    }
    const bool hasOwnWidth =
        x.isCorroborated && (kernel.maxThreads == 0 || x.size * y.size == kernel.maxThreads);
    evidence.rowsAreWarps = usesWarps && y.isToldApart && !evidence.flattens && !hasOwnWidth;
    if (evidence.rowsAreWarps)
      x.size = model::kWarpSize;
    return std::move(evidence);
  }

private:
  struct Room {
    double limit = kNoLimit;  ///< more threads would store outside their rows
    double filled = kNoLimit; ///< the same without halos and padding
    std::set<double> strides;
  };

  llvm::BitVector from(Special x) const {
    return model::computedFrom(kernel, [&](OpId id) { return kernel.ops[id].isSpecial(x); });
  }

  const Op &bare(OpId id) const { return kernel.ops[model::withoutCasts(kernel, id)]; }

  /// The axes along which `condition` picks some threads of every block.
  Axes axesTestedBy(OpId condition) const {
    Axes axes;
    if (condition == kNone)
      return axes;
    walkOperands(kernel, condition, [&](OpId id) {
      const Op &op = kernel.ops[id];
      if (op.width == 1)
        return op.kind != OpKind::InSpace;
      for (size_t axis = 0; axis < 3 && !fromBlockIndex[id] && op.kind != OpKind::Phi; ++axis)
        axes[axis] = axes[axis] || forms[id].perThread[axis] != 0;
      return false;
    });
    return axes;
  }

  /// Whether `user` joins y or z with `other` as in `(z * blockDim.y + y) * blockDim.x + x`.
  bool onlyFlattens(const Op &user, OpId other) const {
    if (!fromBlockSize[other] || fromBlockIndex[other])
      return false;
    return user.kind == OpKind::Mul ||
           (user.kind == OpKind::Add &&
            llvm::any_of(bare(other).operands, [&](OpId id) { return forms[id].perThread[2] != 0; }));
  }

  void readSpecials(const Op &user) {
    for (const auto [position, operand] : llvm::enumerate(user.operands)) {
      const Op &op = bare(operand);
      evidence.adapts |= op.isSpecial(Special::BlockDimX);
      if (!op.isSpecial(Special::ThreadX))
        continue;
      const size_t axis = model::axisOf(op.as<Special>());
      const bool flattens =
          axis != 0 && user.operands.size() == 2 && onlyFlattens(user, user.operands[1 - position]);
      (flattens ? evidence.flattens : evidence.axes[axis].isToldApart) = true;
    }
  }

  void readComparison(const Op &op) {
    for (const size_t side : {0, 1}) {
      const Op &bound = bare(op.operands[1 - side]);
      const OpId tested = op.operands[side];
      if (bound.kind != OpKind::Constant || bound.immediate < 1 ||
          std::cmp_greater(bound.immediate, kMostThreads))
        continue;
      if (const Op &size = bare(tested);
          size.kind == OpKind::Special && size.as<Special>() == Special::BlockDimX)
        evidence.thresholds.insert(bound.immediate);
      if (const Op &index = bare(tested); index.isSpecial(Special::ThreadX)) {
        uint32_t &atLeast = evidence.axes[model::axisOf(index.as<Special>())].atLeast;
        atLeast = std::max<uint32_t>(atLeast, bound.immediate);
      }
    }
  }

  void readStrides(OpId id, Axes everyThread) {
    const IndexForm &form = forms[id];
    for (size_t axis = 0; axis < 3; ++axis) {
      const double step = std::abs(form.perThread[axis]);
      // With `blockDim` in it, an index runs over the grid.
      if (step == 0 || !everyThread[axis] || fromBlockSize[id])
        continue;
      const double row = nextAbove(form.step(axis), form.perThread) / step;
      const double room = std::min(row, nextAbove(form.step(axis), form.strides) / step);
      if (room >= kLeastRoom[axis] && room <= (room == row ? kWidestTileRow : kMostThreads) &&
          room == std::floor(room))
        rooms[axis].strides.insert(room);
    }
  }

  void readNamedBarrier(const Op &op) {
    const Op &threads = bare(op[Role::Threads]);
    if (threads.kind != OpKind::Constant || threads.immediate <= 0 ||
        std::cmp_greater(threads.immediate, kMostThreads))
      return;
    // A barrier that the thread's index picks is one of several.
    const auto count = static_cast<uint32_t>(threads.immediate);
    uint32_t &atLeast = evidence.axes[0].atLeast;
    atLeast = std::max(atLeast, forms[op.operands.front()].followsThread() ? 2 * count : count);
    evidence.countsThreads = true;
  }

  /// One at which every thread arrives counts the block.
  void readMbarrier(const Op &op, Axes everyThread) {
    const IndexForm &form = forms[op[Role::Mbarrier]];
    const Op &count = bare(op[Role::Count]);
    if (form.followsThread())
      readSharedStore(op[Role::Mbarrier], everyThread);
    else if (op.kind == OpKind::MbarrierInit && count.kind == OpKind::Constant &&
             std::cmp_greater_equal(count.immediate, model::kWarpSize))
      mbarrierCounts[op[Role::Mbarrier]] = count.immediate;
    else if (const auto known = mbarrierCounts.find(op[Role::Mbarrier]);
             known != mbarrierCounts.end() && plan.controllers[op.block].empty() && count.immediate == 1)
      rooms[0].strides.insert(static_cast<double>(known->second));
  }

  void readSharedStore(OpId address, Axes everyThread) {
    const IndexForm &form = forms[address];
    if (form.object == kNone || kernel.objects[form.object].space != model::Space::Shared ||
        kernel.ops[address].kind == OpKind::Phi)
      return;
    const model::MemoryObject &object = kernel.objects[form.object];
    llvm::SmallVector<double> strides(form.perThread.begin(), form.perThread.end());
    llvm::append_range(strides, form.strides);
    double pitch = object.elementSize;
    for (const uint64_t extent : llvm::reverse(object.extents))
      strides.push_back(pitch *= static_cast<double>(extent));
    if (!object.dynamic)
      strides.push_back(static_cast<double>(object.size));
    // Stores that were unrolled by hand.
    std::vector<double> &starts = startsOfStores[{form.object, form.perThread}];
    for (const double start : starts)
      if (const double distance = std::abs(start - form.constant);
          distance >= kLeastRoom[0] * object.elementSize && llvm::any_of(form.perThread, [&](double step) {
            return step != 0 && isUsualSize(distance / step);
          }))
        strides.push_back(distance);
    if (everyThread.all() && !llvm::is_contained(starts, form.constant))
      starts.push_back(form.constant);
    for (size_t axis = 0; axis < 3; ++axis) {
      const double step = form.perThread[axis];
      const double row = nextAbove(form.step(axis), strides);
      if (step <= 0 || !everyThread[axis] || row == kNoLimit || form.constant < 0)
        continue;
      const double before = std::floor(std::fmod(form.constant, row) / step);
      rooms[axis].limit = std::min(rooms[axis].limit, std::floor(row / step) - before);
      rooms[axis].filled = std::min(rooms[axis].filled, withoutMargins(std::floor(row / step), before));
    }
  }

  void read(OpId id, Axes everyThread) {
    const Op &op = kernel.ops[id];
    if (!op.is(model::kCasts))
      readSpecials(op);
    usesWarps |= op.is(model::kWarpCollective) || op.kind == OpKind::WholeWarp;
    if (op.is(model::kCompares))
      readComparison(op);
    if (op.kind == OpKind::Phi)
      readStrides(id, everyThread);
    else if (!forms[id].isSum)
      for (const OpId operand : op.operands)
        if (const uint32_t object = forms[operand].object;
            kernel.ops[operand].kind != OpKind::Phi && object == kNone)
          readStrides(operand, everyThread);
    if (op.kind == OpKind::Barrier)
      readNamedBarrier(op);
    else if (op.kind == OpKind::MbarrierInit || op.kind == OpKind::MbarrierArrive)
      readMbarrier(op, everyThread);
    else if (op.is(model::kWrites) && op.has(Role::Address) && op.kind != OpKind::Atomic)
      readSharedStore(op.address(), everyThread);
  }

  static void conclude(const Room &room, ShapeEvidence::Axis &axis) {
    // Tiles that overlap by a halo have an unusual stride, which is less than the block.
    const auto stride = llvm::find_if(room.strides, [&](double size) {
      return size <= room.limit && (isUsualSize(size) || size == room.limit || room.filled > kMostThreads);
    });
    const double size = stride == room.strides.end() ? room.filled : *stride;
    if (size >= 1 && size <= kMostThreads)
      axis.size = static_cast<uint32_t>(size);
    axis.isCorroborated = stride != room.strides.end() && *stride == room.filled;
  }

  const Plan &plan;
  const model::Kernel &kernel;
  std::vector<IndexForm> forms;
  llvm::BitVector fromBlockIndex;
  llvm::BitVector fromBlockSize;
  std::vector<Axes> selected; ///< by block: the axes along which only some threads get there
  std::map<std::pair<uint32_t, std::array<double, 3>>, std::vector<double>> startsOfStores;
  std::array<Room, 3> rooms;
  std::map<OpId, int64_t> mbarrierCounts;
  bool usesWarps = false;
  ShapeEvidence evidence;
};

} // namespace

ShapeEvidence findShapeEvidence(const Plan &plan) { return Survey(plan).run(); }

} // namespace warpcheck::simt
