#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/report/Finding.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <map>

namespace warpcheck::ir {

/// What the AST knows and the IR does not. Files are spelled as in debug locations.
struct SourceFacts {
  struct Jump {
    model::Jump kind;
    bool inMacro;
  };
  struct Variable {
    std::string name;
    report::Location location;
  };

  std::map<report::Location, Jump> jumps; ///< the `continue` and `break` statements of loops
  llvm::StringMap<Variable> globals;      ///< by symbol
  llvm::StringSet<> localNames;
  llvm::StringSet<> libraryFiles;
};

} // namespace warpcheck::ir
