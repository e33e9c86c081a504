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
  /// By file and line, the variable that holds the lambda which starts there; empty if there are several.
  std::map<report::Location, std::string> lambdas;
  llvm::StringSet<> localNames;
  llvm::StringSet<> libraryFiles;
};

} // namespace warpcheck::ir
