#pragma once

#include "checkers/sync/Phrases.h"

/// Each check turns what the classifier gave it into a finding, in the file of its name.
namespace warpcheck::checkers::sync {

report::Finding describeSharedRace(const Phrases &phrases, const Bug &bug);
report::Finding describeSkippedBarrier(const Phrases &phrases, const Bug &bug);
report::Finding describeDivergentJump(const Phrases &phrases, const simt::Divergence &divergence);
report::Finding describeDivergence(const Phrases &phrases, const simt::Divergence &divergence);
report::Finding describeScratchAliasing(const Phrases &phrases, const Bug &bug);
report::Finding describeScratchReuse(const Phrases &phrases, const Bug &bug);
std::vector<report::Finding> describeOutOfBounds(const Phrases &phrases, const simt::Hazards &hazards);
std::vector<report::Finding> describeAccumulators(const Phrases &phrases);
report::Finding describeProtocolError(const Phrases &phrases, const simt::ProtocolError &error);

} // namespace warpcheck::checkers::sync
