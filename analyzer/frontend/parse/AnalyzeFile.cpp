#include "analyzer/frontend/Analyze.h"
#include "analyzer/frontend/parse/Parse.h"

namespace warpcheck::frontend {

report::UnitResult analyzeFile(const command::Unit &unit, const Options &options) {
  return parseUnit(unit, [&](clang::ASTContext &context, clang::Preprocessor &preprocessor) {
    return analyzeUnit(context, preprocessor, options);
  });
}

} // namespace warpcheck::frontend
