#include "tools/warpcheck/Reports.h"

#include "analyzer/report/Annotations.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Html.h"
#include "analyzer/report/JsonReport.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Sarif.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"
#include "checkers/Registry.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace warpcheck::cli {
namespace {

std::string textOf(const Report &report, const report::UnitResult &result, const Arguments &arguments,
                   llvm::StringRef shard) {
  switch (report.format) {
  case Format::Sarif: return report::toSarif(result, checkers::rules(), rootFolder(arguments), shard);
  case Format::Json: return report::toJsonReport(result, rootFolder(arguments), shard);
  case Format::Github: return report::toAnnotations(result, rootFolder(arguments));
  case Format::Html: return report::toHtml(result, rootFolder(arguments));
  case Format::Text:
  case Format::Concise: break;
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  const bool isTerminal =
      !report.isFile() && llvm::outs().has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR");
  out.enable_colors(arguments.colour.value_or(isTerminal));
  report::printText(result, support::canonicalPath("."), out,
                    {.isConcise = report.format == Format::Concise,
                     .isVerbose = arguments.verbose,
                     .countsRules = arguments.countRules});
  return text;
}

} // namespace

llvm::Error writeReports(report::UnitResult result, const Arguments &arguments, llvm::StringRef shard) {
  if (arguments.omitSuppressed)
    std::erase_if(result.findings, report::isSuppressed);
  (arguments.format == Format::Text ? llvm::outs() : llvm::errs()) << result.dump;
  llvm::Error errors = llvm::Error::success();
  for (const Report &report : arguments.reports()) {
    if (!report.isFile() && arguments.showFixes)
      continue;
    const std::string text = textOf(report, result, arguments, shard);
    if (!report.isFile())
      (llvm::outs() << text).flush();
    else if (!result.errors.empty() && llvm::sys::fs::is_regular_file(report.path) &&
             !report::anyWasAnalysed(result.kernels))
      errors = llvm::joinErrors(std::move(errors), support::failure("nothing was analysed, so " +
                                                                    report.path + " is left as it was"));
    else
      errors = llvm::joinErrors(std::move(errors), support::writeAtomically(report.path, text));
  }
  return errors;
}

} // namespace warpcheck::cli
