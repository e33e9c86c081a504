#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/Limits.h"
#include "analyzer/model/Source.h"

#include <llvm/ADT/DenseSet.h>

namespace warpcheck::model {

/// Writes into a ledger for an analysis that knows places as sites. Every warp passes a site, so repeats are
/// cheap.
class Recorder {
public:
  Recorder(const Kernel &kernel, Ledger &ledger) : kernel(kernel), ledger(ledger) {}

  void record(Reason reason, SiteId site = kNone) {
    if (seen.insert({static_cast<uint32_t>(reason), site}).second)
      ledger.record(reason, placeOf(site));
  }
  void record(Reason reason, SiteId site, std::string detail) {
    ledger.record(reason, placeOf(site), std::move(detail));
  }
  bool allows(const Limit &limit, uint64_t used, SiteId site = kNone) {
    return ledger.allows(limit, static_cast<double>(used), [&] { return placeOf(site); });
  }

private:
  Location placeOf(SiteId site) const {
    return site == kNone ? Location() : locationOf(kernel, userSite(kernel, site));
  }

  const Kernel &kernel;
  Ledger &ledger;
  llvm::DenseSet<std::pair<uint32_t, SiteId>> seen;
};

} // namespace warpcheck::model
