#pragma once

#include "analyzer/command/Unit.h"
#include "tools/warpcheck/Arguments.h"

#include <map>
#include <set>

namespace warpcheck::cli {

/// A file that is meant to be included. It is analysed alone only if no other unit turns out to read it.
struct Included {
  command::Unit unit;
  std::set<std::string> includers; ///< the files that may include it, and so are tried first
};

struct Inputs {
  std::vector<command::Unit> units;
  /// Units that are run only for `headers`. What they show of other files is left out.
  std::vector<command::Unit> includers;
  std::set<std::string> headers; ///< asked for, by canonical path
  std::vector<Included> included;
  /// Files with kernels, each with why it would be passed over. That is said if the run does not come upon
  /// it.
  std::map<std::string, std::string> leftOut;
  std::vector<std::string> errors;
  std::set<std::string> notes; ///< what was approximated or passed over
};

/// The units that the paths and the compile database stand for, one for each architecture.
llvm::Expected<Inputs> findInputs(const Arguments &arguments, const project::Settings &settings);

} // namespace warpcheck::cli
