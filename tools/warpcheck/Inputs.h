#pragma once

#include "analyzer/command/Unit.h"
#include "tools/warpcheck/Arguments.h"

#include <set>

namespace warpcheck::cli {

struct Inputs {
  std::vector<command::Unit> units;
  /// Headers with kernels that were found in folders. Each is analysed alone only if no unit includes it.
  std::vector<command::Unit> headers;
  std::vector<std::string> errors;
  std::set<std::string> notes; ///< what was approximated or passed over
};

/// The units that the paths and the compile database stand for, one for each architecture.
llvm::Expected<Inputs> findInputs(const Arguments &arguments, const project::Settings &settings);

} // namespace warpcheck::cli
