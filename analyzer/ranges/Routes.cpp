#include "analyzer/ranges/Routes.h"

#include "analyzer/model/Hashes.h"
#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Products.h"

#include <llvm/ADT/SetVector.h>

#include <cmath>
#include <deque>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

constexpr unsigned kMaxCopies = 4;
constexpr double kUsualTile = 64;
constexpr int64_t kWidestAlignment = 4096;

/// Half of an unsigned number fits a signed one.
bool isHalved(const Route &route) { return route.dividedUnsigned && route.bytes > 0 && route.bytes <= 0.5; }

class Tracer {
public:
  Tracer(const Dataflow &flow, Layout &layout) : flow(flow), kernel(flow.kernel), layout(layout) {}

  std::vector<Route> from(OpId start, Route route, model::Recorder &ledger) {
    const model::SiteId site = kernel.ops[start].site;
    std::vector<Route> routes;
    llvm::DenseSet<OpId> seen{start};
    std::deque<std::pair<OpId, Route>> pending{{start, std::move(route)}};
    for (; !pending.empty() && ledger.allows(model::limits::kRoutes, routes.size(), site);
         pending.pop_front()) {
      const auto &[value, sofar] = pending.front();
      for (const OpId user : flow.users(value)) {
        Route next = sofar;
        if (flow.addressesGlobal(user, value) || flow.handsOn(user, value)) {
          next.access = user;
          next.address = value;
          next.contents = layout.accessAt(user, value).contents;
          const auto same = [&](const Route &known) {
            return kernel.ops[known.access].block == kernel.ops[user].block && known.bytes == next.bytes &&
                   known.contents == next.contents &&
                   layout.expand(known.address).size() == layout.expand(next.address).size();
          };
          if (readsRowNumber(user))
            ledger.record(model::Reason::SmallOffset, site);
          else if (llvm::none_of(routes, same))
            routes.push_back(std::move(next));
        } else if (!seen.contains(user) && pass(user, value, next)) {
          seen.insert(user);
          pending.emplace_back(user, std::move(next));
        }
      }
    }
    return routes;
  }

private:
  /// Whether `route` goes on from `value` through a product. If that is a 32-bit one, it is judged in its own
  /// right; if its factor is an extent, `value` counts rows, and no tensor has 2^31 of them.
  bool passProduct(OpId user, OpId value, Route &route) const {
    const Op &op = kernel.ops[user];
    const OpId other = otherOperand(op, value);
    const auto constant = constantOf(kernel, other);
    if (op.kind == OpKind::Mul && isStrideOfFlatView(kernel, other))
      return true;
    if ((op.kind == OpKind::Shl && op.left() != value) || (!route.divided && (op.width == 32 || !constant)))
      return false;
    if (constant && model::isHashFactor(*constant))
      return false;
    if (constant)
      route.bytes *= op.kind == OpKind::Shl ? std::exp2(*constant) : std::abs(static_cast<double>(*constant));
    return true;
  }

  bool passQuotient(OpId user, OpId value, Route &route) const {
    const Op &op = kernel.ops[user];
    // A count of tiles is multiplied by their size again, so what was divided counts rows as it did before.
    if (const Op &divisor = kernel.ops[op.right()];
        divisor.kind == OpKind::Argument && kernel.parameters[divisor.immediate].isTile) {
      route.bytes /= kUsualTile;
      return op.left() == value;
    }
    const auto constant = static_cast<double>(constantOf(kernel, op.right()).value_or(0));
    const bool shifts = op.kind == OpKind::LShr || op.kind == OpKind::AShr;
    route.bytes = constant <= 0 ? 0 : route.bytes / (shifts ? std::exp2(constant) : constant);
    if (!std::exchange(route.divided, true))
      route.dividedUnsigned = op.kind == OpKind::UDiv || op.kind == OpKind::LShr;
    return op.left() == value;
  }

  /// A 64-bit twin on the other side shows that the author chooses the width by the size.
  bool passChoice(OpId user, OpId value, Route &route) {
    const Op &op = kernel.ops[user];
    const size_t first = op.kind == OpKind::Select ? 1 : 0;
    const auto sides = llvm::ArrayRef(op.operands).drop_front(first);
    const auto *position = llvm::find(sides, value);
    if (position == sides.end())
      return false;
    if (flow.isLoopVariable(user))
      return true;
    route.choices.emplace_back(user, first + (position - sides.begin()));
    const auto isTwin = [&](OpId other) {
      return other != value && wideProductIn(flow, other) != kNone &&
             layout.valueOf(other) == layout.valueOf(value);
    };
    return !route.widened || llvm::none_of(sides, isTwin);
  }

  /// As `& ~15` does, which keeps the high bits.
  bool onlyAligns(const Op &mask, OpId value) const {
    const int64_t bits = constantOf(kernel, otherOperand(mask, value)).value_or(0);
    return bits < 0 && bits >= -kWidestAlignment && llvm::isPowerOf2_64(-bits);
  }

  /// As `^ 1` does, which picks a neighbour.
  bool onlyFlipsLowBits(const Op &flip, OpId value) const {
    const int64_t bits = constantOf(kernel, otherOperand(flip, value)).value_or(0);
    return bits > 0 && bits < kWidestAlignment;
  }

  /// What a remainder subtracts is a product, so subtracting this makes none.
  bool isQuotient(OpId value) const {
    return llvm::is_contained({OpKind::SDiv, OpKind::UDiv, OpKind::LShr, OpKind::AShr},
                              kernel.ops[model::withoutCasts(kernel, value)].kind);
  }

  /// Other masks and exclusive ors, remainders and subtractions from an index end a route: they make hashes
  /// and remainders.
  bool pass(OpId user, OpId value, Route &route) {
    const Op &op = kernel.ops[user];
    switch (op.kind) {
    case OpKind::ZExt:
    case OpKind::SExt:
      route.zeroExtended |= !route.widened && (op.kind == OpKind::ZExt || isHalved(route));
      route.widened = true;
      return true;
    case OpKind::Trunc: return op.width >= 32;
    case OpKind::PointerAdd:
      if (op.index() == value && !std::exchange(route.scaled, true))
        route.bytes *= static_cast<double>(flow.elementBytes(op));
      return true;
    case OpKind::Add:
    case OpKind::Or:
    case OpKind::SMin:
    case OpKind::SMax:
    case OpKind::UMin:
    case OpKind::UMax: return true;
    case OpKind::And: return onlyAligns(op, value);
    case OpKind::Xor: return onlyFlipsLowBits(op, value);
    case OpKind::Sub:
      return op.left() == value || isQuotient(value) ||
             (route.widened && !flow.has(op.left(), kGrowing | kLane));
    case OpKind::Shuffle: return op.value() == value;
    case OpKind::Load: return flow.storeFeeding(user) != kNone && op.address() != value;
    case OpKind::Mul:
    case OpKind::Shl: return passProduct(user, value, route);
    case OpKind::SDiv:
    case OpKind::UDiv:
    case OpKind::LShr:
    case OpKind::AShr: return passQuotient(user, value, route);
    case OpKind::Phi:
    case OpKind::Select: return passChoice(user, value, route);
    default: return false;
    }
  }

  /// Whether `value` picks a row of a tensor, or a block.
  bool isRowNumber(OpId value, unsigned depth = 0) {
    return llvm::any_of(flow.users(value), [&](OpId user) {
      const Op &op = kernel.ops[user];
      if (op.kind == OpKind::Eq || op.kind == OpKind::Ne)
        return flow.has(otherOperand(op, value), kBlock) && !flow.has(otherOperand(op, value), kLane);
      if (op.kind == OpKind::Mul)
        return flow.has(otherOperand(op, value), kExtent) &&
               !flow.has(otherOperand(op, value), kGrowing | kLane) && reachesAddress(user);
      const bool copies =
          (op.is(model::kCasts) && op.width >= 32) || op.kind == OpKind::Phi || op.kind == OpKind::Select;
      return copies && depth < kMaxCopies && isRowNumber(user, depth + 1);
    });
  }

  bool reachesAddress(OpId start) {
    llvm::SmallSetVector<OpId, 16> reached;
    reached.insert(start);
    for (size_t next = 0; next < reached.size(); ++next) {
      const OpId value = reached[next];
      for (const OpId user : flow.users(value)) {
        if (flow.addressesGlobal(user, value))
          return true;
        if (Route route; pass(user, value, route))
          reached.insert(user);
      }
    }
    return false;
  }

  /// Each entry of a table of row numbers stands for a row elsewhere, so the table is never the large tensor.
  bool readsRowNumber(OpId access) {
    const Op &op = kernel.ops[access];
    return op.kind == OpKind::Load && op.width >= 32 && !op.has(model::kFloat) && isRowNumber(access);
  }

  const Dataflow &flow;
  const model::Kernel &kernel;
  Layout &layout;
};

} // namespace

std::vector<Route> routesFrom(const Dataflow &flow, Layout &layout, OpId start, Route route,
                              model::Recorder &ledger) {
  return Tracer(flow, layout).from(start, std::move(route), ledger);
}

} // namespace warpcheck::ranges
