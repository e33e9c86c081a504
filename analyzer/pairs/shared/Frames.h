#pragma once

#include "analyzer/pairs/shared/Inputs.h"

#include <deque>

namespace warpcheck::proof {

/// One iteration of a loop, within one iteration of each loop around it; or the kernel's body. It is a place
/// in time, and belongs to no thread.
struct Frame {
  const Frame *parent = nullptr;
  uint32_t loop = kNone;
  Term iteration;
  Term key; ///< tells it from every other in the identity of an unknown
  /// It stands for all iterations at once, to show what the loop does to its variables.
  bool isProbe = false;

  bool liesInProbe() const { return isProbe || (parent != nullptr && parent->liesInProbe()); }
};

/// Functions of the opaque terms that a proof makes. The run, which shares the factory, uses small numbers.
enum Function : uint16_t { kFrame = 1000, kProbed, kUnknown, kLastIteration, kFunction };

/// Makes each frame once, so that frames compare by address.
class Frames {
public:
  /// No loop runs this long.
  static constexpr int64_t kMostIterations = int64_t{1} << 40;

  explicit Frames(smt::Terms &terms) : terms(terms) {}

  const Frame &body() const { return root; }

  const Frame &at(uint32_t loop, const Frame &parent, Term iteration, bool isProbe = false) {
    const Term key = terms.opaque(kFrame, {parent.key, Term::constant(loop), iteration}, {});
    const Frame *&known = byKey[key];
    if (known == nullptr)
      known = &all.emplace_back(Frame{&parent, loop, iteration, key, isProbe});
    return *known;
  }

  const Frame &next(const Frame &frame, int64_t distance = 1) {
    return at(frame.loop, *frame.parent, frame.iteration.plus(distance));
  }

  /// The iterations that one query may hold side by side.
  enum class Use : uint8_t { Probe, Unbounded, First, Later, Earlier };

  /// Any iteration up to `last`. One use of one loop always gets the same symbol, so that terms repeat.
  const Frame &any(uint32_t loop, const Frame &parent, Use use, int64_t last = kMostIterations) {
    const auto [symbol, isNew] = symbols.try_emplace({loop, use, last});
    if (isNew && last > 0)
      symbol->second = terms.symbol("iteration", {0, last});
    return at(loop, parent, symbol->second, use == Use::Probe);
  }

private:
  smt::Terms &terms;
  Frame root;
  std::deque<Frame> all;
  llvm::DenseMap<Term, const Frame *> byKey;
  llvm::DenseMap<std::tuple<uint32_t, Use, int64_t>, Term> symbols;
};

/// Also through the identity of an unknown.
inline bool dependsOn(Term term, Term symbol) {
  bool depends = false;
  if (!symbol.isConstant())
    smt::walk(term, [&](const smt::Node &node) {
      depends |= &node == symbol.base;
      return !depends && node.id > symbol.base->id;
    });
  return depends;
}

} // namespace warpcheck::proof
