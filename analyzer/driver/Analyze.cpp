#include "analyzer/driver/Analyze.h"

#include "analyzer/frontend/LowerUnit.h"
#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/report/Merge.h"
#include "analyzer/triton/LowerFile.h"

namespace warpcheck::driver {
namespace {

report::UnitResult drive(const Request &request,
                         llvm::function_ref<report::UnitResult(intake::KernelSink &)> frontEnd) {
  Driver driver(request);
  report::UnitResult result = frontEnd(driver);
  std::move(driver).addTo(result);
  return result;
}

auto cudaVisitor(const Request &request) {
  return [&request](clang::ASTContext &context, clang::Preprocessor &preprocessor) {
    return drive(request, [&](intake::KernelSink &sink) {
      return frontend::lowerUnit(context, preprocessor, request.options, sink);
    });
  };
}

} // namespace

report::UnitResult analyzeFile(const command::Unit &unit, const Request &request) {
  if (!command::isPython(unit.file))
    return frontend::parseUnit(unit, cudaVisitor(request));
  report::UnitResult result =
      drive(request, [&](intake::KernelSink &sink) { return triton::lowerFile(unit.file, sink); });
  report::canonicalizePaths(result);
  return result;
}

report::UnitResult analyzeParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                     const Request &request) {
  return frontend::visitParsedUnit(context, preprocessor, cudaVisitor(request));
}

} // namespace warpcheck::driver
