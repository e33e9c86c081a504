#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

namespace warpcheck::report {

/// Identifies a finding by its rule, its kernel and the text of its line, so that it survives moved lines,
/// new indentation and reworded messages.
std::string fingerprintOf(const Finding &finding, support::Sources &sources);

} // namespace warpcheck::report
