#include "analyzer/frontend/Analyze.h"
#include "analyzer/frontend/parse/Parse.h"

namespace warpcheck::frontend {

report::UnitResult analyzeFile(const command::Unit &unit, const Options &options, project::KernelMemo *memo) {
  return parseUnit(unit, [&](clang::ASTContext &context, clang::Preprocessor &preprocessor) {
    return analyzeUnit(context, preprocessor, options, memo);
  });
}

} // namespace warpcheck::frontend
