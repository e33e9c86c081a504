#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace warpcheck::publication {

/// Equal for values that are computed in the same way.
using Number = uint32_t;

/// What a value varies with.
enum Dependence : uint8_t {
  kOnBlockAxes = 7, ///< a bit for each axis of the block index
  kOnTicket = 8,    ///< the result of an atomic, perhaps passed on through shared memory
  kOnThread = 16,
  kOnGridSize = 32,
  kOnIteration = 64, ///< or on anything else that changes while the thread runs
};

/// `root + offset`, plus each term times its coefficient. Integer conversions are taken to change nothing.
struct Address {
  Number root = model::kNone; ///< the pointer that names the allocation
  int64_t offset = 0;
  std::map<Number, int64_t> terms;

  bool operator==(const Address &) const = default;
};

/// Some bytes at an address.
struct Region {
  Address address;
  int64_t size = 0;
};

/// Compares the addresses that different blocks compute with the same code.
class Addresses {
public:
  explicit Addresses(const model::Kernel &kernel);

  Address of(model::OpId pointer) const;
  Number numberOf(model::OpId value) const { return numbers[value]; }
  uint8_t dependenceOf(model::OpId value) const { return dependences[numbers[value]]; }
  /// Whether both lie in the part of an array that belongs to the block that computes them.
  bool inOwnBlock(const Address &a, const Address &b) const;
  /// Whether both depend on the block in the same way, and do depend on it.
  bool followSameBlock(const Address &a, const Address &b) const;
  /// Whether they seem to lie in different arrays that were carved out of one allocation.
  bool areFarApart(const Address &a, const Address &b) const;
  /// As the source would name the allocation.
  std::string nameOf(const Address &address) const;

private:
  Number intern(std::vector<int64_t> key, uint8_t dependence, model::OpId example) const;
  void number(model::OpId id);
  Address decompose(model::OpId id, unsigned depth) const;
  Address decomposePhi(model::OpId id, unsigned depth) const;
  Address leaf(model::OpId id) const;
  std::map<Number, int64_t> blockTerms(const Address &address) const;

  const model::Kernel &kernel;
  std::vector<Number> numbers;
  uint8_t axesRead = 0;
  // Decomposing an address adds terms for iteration counts.
  mutable std::map<std::vector<int64_t>, Number> known;
  mutable std::vector<uint8_t> dependences;
  mutable std::vector<model::OpId> examples;
  mutable llvm::DenseMap<model::OpId, Address> decomposed;
};

/// Whether the regions can share a byte for some values of their terms: the same field of the same array.
bool mayOverlap(const Region &a, const Region &b);

} // namespace warpcheck::publication
