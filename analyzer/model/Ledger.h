#pragma once

#include "analyzer/model/Location.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>

namespace warpcheck::model {

enum class Reason : uint8_t; // in Reasons.h, so that a new one does not rebuild the front ends
class Limit;

struct Entry {
  Reason reason{};
  std::string detail;
  Location place; ///< empty if it concerns the whole kernel

  auto operator<=>(const Entry &) const = default;
};

/// All that was assumed, bounded or dropped in the analysis of a kernel. A verdict is drawn from this alone.
class Ledger {
public:
  using Place = llvm::function_ref<Location()>;

  void record(Reason reason, Location place = {}, std::string detail = {});
  /// Whether more may be done after `used`. If not, the limit goes into the ledger, at `place` if there is
  /// one.
  bool allows(const Limit &limit, double used, Place place = {});

  void merge(const Ledger &other) { entries.insert(other.entries.begin(), other.entries.end()); }

  bool has(Reason reason) const;
  bool hasGap() const;
  bool hasOnlyAssumptions() const;
  void updatePlaces(llvm::function_ref<void(Location &)> update);

  auto begin() const { return entries.begin(); }
  auto end() const { return entries.end(); }

private:
  std::set<Entry> entries;
};

} // namespace warpcheck::model
