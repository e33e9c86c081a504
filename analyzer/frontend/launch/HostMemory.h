#pragma once

#include "analyzer/smt/Terms.h"

#include <llvm/ADT/DenseSet.h>

#include <memory>

namespace warpcheck::frontend::launch {

using smt::Term;

/// Where a value that was never computed comes from.
enum class Origin : uint8_t {
  Local,       ///< not yet written
  Zero,        ///< zero-filled
  Input,       ///< the program's input: any non-negative value can occur
  Environment, ///< fixed by another unit
  Machine,     ///< describes the device or the program's surroundings
  Unknown,     ///< lost by the interpreter
};

struct Scalar {
  uint8_t bits = 64; ///< 1 for bool
  bool isSigned = false;
  bool isPointer = false;

  int64_t size() const { return (bits + 7) / 8; }
  smt::Range range() const { return isSigned ? smt::Range::ofSigned(bits) : smt::Range::ofUnsigned(bits); }
  bool operator==(const Scalar &) const = default;
};
inline constexpr Scalar kBool{1};
inline constexpr Scalar kInt{32, true};
inline constexpr Scalar kUnsigned{32};
inline constexpr Scalar kSize{};
inline constexpr Scalar kPointer{64, false, true};

/// Bytes of an object. With a type it holds `value`; without, the byte at offset n is the untouched byte at
/// the address `value` + n, which is how unknown structs are copied without being read.
struct Cell {
  int64_t offset = 0;
  int64_t size = 0;
  Term value;
  std::optional<Scalar> type;

  int64_t end() const { return offset + size; }
  bool operator==(const Cell &) const = default;
};
using Cells = llvm::SmallVector<Cell, 2>; ///< sorted and disjoint

/// All the paths that reach one point of the host code.
struct State {
  bool alive = false;
  std::vector<Term> path;                                            ///< conjuncts
  llvm::DenseMap<uint32_t, std::shared_ptr<const Cells>> objects{0}; ///< by region
  std::vector<Term> nonNull;  ///< true of the pointers that all these paths have read through
  std::vector<Term> sizesFit; ///< that what these paths have kept in 32 bits is within its type
  Term result;                ///< what the construct that is being left evaluates to
};

/// Symbolic host memory. An address is a region's symbol plus a byte offset, or a choice between addresses.
class HostMemory {
public:
  using Name = llvm::function_ref<std::string()>;
  static constexpr unsigned kManyFunctions = 256;
  static constexpr int64_t kWhole = int64_t{1} << 40; ///< a size that reaches past any object's end

  explicit HostMemory(smt::Terms &terms) : terms(terms), zeros(newObject(Origin::Zero)) {}

  /// The address of an object whose contents come from `origin`.
  Term newObject(Origin origin) { return newRegion(origin, smt::kTrue); }
  Term fresh(Scalar type, Origin origin, llvm::StringRef name);
  Term nonNull(Term pointer);
  void takeAsMachineValue(const smt::Node &symbol) { machineValues.insert(&symbol); }
  bool describesMachine(const smt::Node &symbol) const { return machineValues.contains(&symbol); }
  /// Calls `visit` with each address that `pointer` can be, and the condition for it. Past `limit` choices,
  /// an address may still be a choice.
  void alternatives(Term pointer, llvm::function_ref<void(Term address, Term condition)> visit,
                    unsigned limit = 8);

  void declare(State &state, Term object) const;
  void forget(State &state, Term object) const;
  Term load(const State &state, Term address, Scalar type, Name name);
  /// The program itself reads there, which it does through no null pointer.
  void noteRead(State &state, Term address) const;
  void store(State &state, Term address, Scalar type, Term value);
  void copy(State &state, Term to, Term from, int64_t size);
  void clobber(State &state, Term address, int64_t size, Origin origin);
  void clobberAll(State &state);
  /// Loses the local objects that the object at `address` points to.
  void clobberPointees(State &state, Term address);
  /// The cells of the object at `address`, with offsets from there; none if that is a choice.
  Cells cellsFrom(const State &state, Term address) const;
  /// Tells apart the contents that the object at `address` has at different times.
  int64_t version(const State &state, Term address) const;

  void assume(State &state, Term condition);
  /// `condition`, or its value if the path settles it.
  Term decide(const State &state, Term condition);
  /// Joins two states whose paths exclude each other.
  State merge(State a, State b);

  /// The bytes already given up at the head of a loop, by region.
  using Widened = std::vector<std::pair<uint32_t, Cell>>;
  /// Loses, in `head`, whatever one iteration changed. Returns whether that was anything new.
  /// Objects from number `objects` on are passed over.
  bool widen(State &head, const State &after, Widened &widened, size_t objects = SIZE_MAX);
  size_t objectCount() const { return regions.size(); }

private:
  struct Region {
    Term address;
    Origin origin;
    Term nonNull;
  };

  Term newRegion(Origin origin, Term nonNull);
  std::optional<uint32_t> regionOf(Term address) const;
  std::optional<uint32_t> regionIndexedBy(Term address) const;
  Term loadWithin(const State &state, Term address, Scalar type, Name name, unsigned depth);
  Term read(const Cells &cells, uint32_t region, int64_t offset, Scalar type, Name name);
  Term readUntouched(Term address, Scalar type, Name name, unsigned depth = 0);
  Term sourceAt(const Cells &cells, uint32_t region, int64_t offset) const;
  bool isUnwritten(const Cells &cells, uint32_t region, int64_t offset) const;
  void write(State &state, uint32_t region, const Cell &cell);
  void clobberAnyIn(State &state, Term address);
  Cells mergeCells(uint32_t region, Term selector, const Cells &a, const Cells &b);

  smt::Terms &terms;
  std::vector<Region> regions;
  llvm::DenseMap<const smt::Node *, uint32_t> regionNumbers;
  llvm::DenseMap<std::pair<Term, unsigned>, Term> untouched; ///< by address and bits; pointers have 0 bits
  llvm::DenseSet<const smt::Node *> machineValues;
  Term zeros;
};

} // namespace warpcheck::frontend::launch
