#pragma once

#include "analyzer/simt/exec/Machine.h"

#include <llvm/ADT/DenseSet.h>

#include <functional>
#include <map>

namespace warpcheck::simt {

/// The contents of shared and private objects, byte for byte.
class Memory {
public:
  /// An address in one block's, or one thread's, copy of an object.
  struct Place {
    uint32_t object;
    uint32_t owner;
    Term address;

    Place plus(int64_t bytes) const { return {object, owner, address.plus(bytes)}; }
  };
  /// Gives bytes that the run has not stored: arguments, tables, global memory, or leftovers.
  using Backing = std::function<Term(Term address, unsigned size)>;

  Memory(smt::Terms &terms, Machine &machine, Backing backing)
      : terms(terms), machine(machine), backing(std::move(backing)) {}

  /// At most 8 bytes, as a signed number.
  Term load(const Place &place, unsigned size);
  void store(const Place &place, unsigned size, Term value, Term guard);
  /// Makes `size` bytes read like the backing does at `origin`.
  void mirror(const Place &place, uint64_t size, Term origin, Term guard);
  void copy(const Place &to, const Place &from, uint64_t size, Term guard);
  bool isUntouched(uint32_t object) const { return !touched.contains(object); }
  /// Loads that cannot be resolved are equal between two calls of this.
  void startInterval() { ++interval; }

private:
  struct Cell {
    uint64_t size;
    Term value; ///< or the origin
    bool mirrors;
    uint64_t time;
  };
  /// Cells whose addresses differ by constants.
  struct Region {
    const smt::Node *base;
    smt::Range span;
    uint64_t time = 0;
    std::map<int64_t, Cell> cells;
  };
  struct Contents {
    std::vector<Region> regions;
    llvm::DenseMap<const smt::Node *, size_t> regionOf;
  };

  Cell part(const Cell &cell, uint64_t offset, uint64_t size);
  llvm::SmallVector<Cell, 2> pieces(const Contents &contents, Term address, uint64_t size);
  Term valueOf(const Cell &cell) { return cell.mirrors ? backing(cell.value, cell.size) : cell.value; }
  Term overlay(const Contents &contents, const Place &place, unsigned size, Term value, uint64_t since);
  void put(const Place &place, Cell cell);

  smt::Terms &terms;
  Machine &machine;
  Backing backing;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Contents> objects;
  llvm::DenseSet<uint32_t> touched;
  uint64_t time = 0;
  int64_t interval = 0;
};

} // namespace warpcheck::simt
