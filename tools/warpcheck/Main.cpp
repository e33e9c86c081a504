#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Sarif.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"
#include "checkers/Registry.h"

using namespace warpcheck;

int main(int argc, char **argv) {
  command::Unit unit;
  Options options;
  bool sarif = false;
  for (llvm::ArrayRef<char *> words(argv + 1, argv + argc); !words.empty();) {
    llvm::StringRef word = words.consume_front();
    if (word == "--") {
      unit.flags.assign(words.begin(), words.end());
      break;
    }
    if (!word.starts_with("-")) {
      unit.file = word;
      continue;
    }
    llvm::StringRef value = words.empty() ? "" : words.consume_front();
    if (word == "--format")
      sarif = value == "sarif";
    else if (word == "--arch")
      unit.architecture = value;
    else if (word == "--dump")
      options.dumpModel = true;
    else {
      llvm::errs() << "unknown option " << word << '\n';
      return 2;
    }
  }
  report::UnitResult result =
      report::merge(frontend::analyzeFile(unit, options));
  std::string here = support::canonicalPath(".");
  llvm::outs() << result.dump;
  if (sarif)
    llvm::outs() << report::toSarif(result, checkers::rules(), here);
  else
    report::printText(result, here, llvm::outs());
  for (const std::string &error : result.remarks)
    llvm::errs() << "REMARK " << error << "\n";
  for (const std::string &error : result.errors)
    llvm::errs() << error << '\n';
  return result.errors.empty() ? llvm::any_of(result.findings, report::isActiveWarning) : 2;
}
