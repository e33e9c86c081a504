#include "BuildSettings.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"
#include "checkers/Registry.h"
#include "tools/warpcheck/Commands.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Format.h>

namespace warpcheck::cli {
namespace {

void listChecks() {
  size_t longest = 0;
  for (const report::Rule &rule : checkers::rules())
    longest = std::max(longest, rule.id.size());
  for (const report::Rule &rule : checkers::rules())
    llvm::outs() << report::kRulePrefix << llvm::left_justify(rule.id, longest + 2) << rule.summary << '\n';
}

llvm::Expected<Exit> explain(const std::string &id) {
  const report::Rule *rule = checkers::findRule(id);
  if (!rule)
    return support::failure("no check is called '" + id + "'" + checkers::adviceOnRule(id));
  llvm::outs() << rule->page;
  return Exit::Clean;
}

llvm::Expected<Exit> run(int argc, char **argv) {
  auto arguments = parseArguments(argc, argv);
  if (!arguments)
    return arguments.takeError();
  switch (arguments->action) {
  case Arguments::Action::Analyse:
  case Arguments::Action::Merge: return analyse(*arguments);
  case Arguments::Action::ExportDatabase: return exportDatabase(*arguments);
  case Arguments::Action::Explain: return explain(arguments->rule);
  case Arguments::Action::ListChecks: listChecks(); break;
  case Arguments::Action::Version:
    llvm::outs() << "warpcheck " << kVersion << " (LLVM " LLVM_VERSION_STRING ")\n";
    break;
  case Arguments::Action::Help: printHelp(llvm::outs()); break;
  }
  return Exit::Clean;
}

} // namespace

void printError(const report::Error &error) {
  llvm::errs() << (error.isDiagnostic ? "" : "warpcheck: error: ") << support::printable(error.text) << '\n';
}

} // namespace warpcheck::cli

int main(int argc, char **argv) {
  using namespace warpcheck::cli;
  llvm::Expected<Exit> outcome = run(argc, argv);
  llvm::outs().flush();
  Exit status = outcome ? *outcome : Exit::Trouble;
  if (!outcome)
    printError(llvm::toString(outcome.takeError()));
  if (std::error_code error = llvm::outs().error()) {
    printError("cannot write to standard output: " + error.message());
    llvm::outs().clear_error();
    status = Exit::Trouble;
  }
  return static_cast<int>(status);
}
