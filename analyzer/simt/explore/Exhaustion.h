#pragma once

#include "analyzer/model/Recorder.h"
#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::simt {

/// Records what every run fixes though hardware leaves it open, where the slice depends on it.
void recordSampledState(const Plan &plan, model::Recorder &ledger);

/// Whether nothing in the ledger of one launch and shape keeps its runs from being a proof.
bool mayBeExhaustive(const Plan &plan, const model::Ledger &ledger);

} // namespace warpcheck::simt
