#include "analyzer/driver/Conclude.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/project/Baseline.h"
#include "analyzer/project/Changes.h"
#include "analyzer/project/Exclude.h"
#include "analyzer/project/Fixes.h"
#include "analyzer/project/NoLint.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Sarif.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"
#include "checkers/Registry.h"
#include "tools/warpcheck/Commands.h"
#include "tools/warpcheck/Outputs.h"
#include "tools/warpcheck/Runner.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace warpcheck::cli {
namespace {

namespace fs = llvm::sys::fs;
using llvm::Error;
using llvm::StringRef;
using report::UnitResult;

constexpr size_t kMostNotesShown = 20;

/// Fails before the analysis, not after it.
Error checkOutput(const std::string &path, OutputKind kind, const Inputs &inputs) {
  if (path.empty() || path == "-")
    return Error::success();
  const auto isIt = [&](const command::Unit &unit) { return fs::equivalent(unit.file, path); };
  if (llvm::any_of(inputs.units, isIt) ||
      llvm::any_of(inputs.included, [&](const Included &file) { return isIt(file.unit); }))
    return support::failure("cannot write " + path + ": it is an input");
  if (Error error = checkReplaceable(path, kind))
    return error;
  return checkWritable(path);
}

class Session {
public:
  Session(const Arguments &arguments, project::Settings settings)
      : arguments(arguments), settings(std::move(settings)), runner(arguments, this->settings.options) {}

  /// Reads everything that can be wrong before any time is spent.
  Error prepare() {
    if (!settings.baseline.empty() && arguments.newBaseline.empty())
      if (Error error = project::Baseline::read(settings.baseline).moveInto(baseline))
        return error;
    if (Error error = findInputs(arguments, settings).moveInto(inputs))
      return error;
    if (!arguments.revision.empty()) {
      std::string folder = inputs.units.empty()
                               ? startingFolder(arguments)
                               : llvm::sys::path::parent_path(inputs.units.front().file).str();
      if (Error error = project::Changes::since(arguments.revision, folder).moveInto(changes))
        return error;
    }
    if (!arguments.output.empty() && !arguments.newBaseline.empty() &&
        support::canonicalPath(arguments.output) == support::canonicalPath(arguments.newBaseline))
      return support::failure("the report and the baseline cannot both go to " + arguments.output);
    return llvm::joinErrors(checkOutput(arguments.output, OutputKind::Report, inputs),
                            checkOutput(arguments.newBaseline, OutputKind::Baseline, inputs));
  }

  Exit run() {
    result = runner.run(inputs);
    checkRequestedKernels();
    warnOfUnusedAssumptions();
    project::dropExcluded(result, settings);
    const auto suppress = [&](UnitResult &unfolded) {
      project::applyNoLint(unfolded, sources);
      if (!arguments.newBaseline.empty())
        writeBaseline();
      baseline.apply(unfolded, sources);
    };
    driver::conclude(result, suppress, settings.leastRank);
    if (changes)
      changes->keepTouched(result);
    for (const std::string &remark : result.remarks)
      llvm::errs() << support::printable(remark) << '\n';
    if (!result.remarks.empty())
      llvm::errs() << "warpcheck: note: the errors above cost no kernel, so the analysis went on\n";
    sayNotes();
    for (const report::Error &error : result.errors)
      printError(error);
    failed = !result.errors.empty();
    note(writeReport());
    if (arguments.fix || arguments.unsafeFixes)
      fix();
    if (arguments.stats)
      runner.printStatistics(llvm::errs());
    return outcome();
  }

private:
  /// They join the remarks, which SARIF carries.
  void sayNotes() {
    for (const auto &[path, reason] : inputs.leftOut)
      if (!runner.hasRead(path))
        inputs.notes.insert(
            (support::relativeTo(path, here) + " has kernels and was passed over: " + reason).str());
    for (auto [index, text] : llvm::enumerate(inputs.notes)) {
      result.remarks.push_back(text);
      if (index < kMostNotesShown || arguments.verbose)
        llvm::errs() << "warpcheck: note: " << support::printable(text) << '\n';
    }
    if (inputs.notes.size() > kMostNotesShown && !arguments.verbose)
      llvm::errs() << "warpcheck: note: and " << inputs.notes.size() - kMostNotesShown
                   << " more; --verbose lists them\n";
  }

  /// The configuration speaks for the whole project, but a kernel named on the command line should be here.
  void checkRequestedKernels() {
    for (const auto &[setting, value] : arguments.settings) {
      if (setting->name != "instantiate" && (setting->name != "block" || !StringRef(value).contains('=')))
        continue;
      StringRef name = StringRef(value).substr(0, value.find_first_of("<=")).trim();
      name = name.substr(name.rfind(':') + 1);
      if (result.errors.empty() && llvm::none_of(result.kernels, [&](const report::KernelVerdict &kernel) {
            return kernel.name == name && (kernel.instantiations > 0 || setting->name == "block");
          }))
        result.errors.emplace_back(("--" + setting->name + " '" + value + "' matches no kernel").str());
    }
  }

  /// A misspelt name would otherwise change nothing, and say nothing.
  void warnOfUnusedAssumptions() const {
    for (const std::string &fact : settings.options.assumptions) {
      const auto applies = [&](const report::KernelVerdict &kernel) {
        return llvm::is_contained(kernel.coverage, model::Entry{model::Reason::GivenFact, fact});
      };
      if (llvm::none_of(result.kernels, applies))
        llvm::errs()
            << "warpcheck: warning: no kernel that was analysed has the parameters of the assumption '"
            << support::printable(fact) << "'\n";
    }
  }

  void writeBaseline() {
    if (!llvm::all_of(result.errors, std::mem_fn(&report::Error::followsMissingHeader))) {
      result.errors.emplace_back(arguments.newBaseline +
                                 " was not written, since some input was not analysed");
      return;
    }
    Error error = project::Baseline::write(arguments.newBaseline, result, sources);
    if (!error)
      error = project::Baseline::read(arguments.newBaseline).moveInto(baseline);
    if (error)
      result.errors.emplace_back(llvm::toString(std::move(error)));
  }

  /// SARIF paths are relative to the repository, wherever in it the tool runs.
  std::string sarifRoot() const {
    for (const std::string &folder : {startingFolder(arguments), here})
      if (std::string marker = support::findUpwards(folder, ".git"); !marker.empty())
        return llvm::sys::path::parent_path(marker).str();
    return here;
  }

  Error writeReport() {
    (arguments.sarif ? llvm::errs() : llvm::outs()) << result.dump;
    bool toFile = !arguments.output.empty() && arguments.output != "-";
    std::string text;
    if (arguments.sarif) {
      text = report::toSarif(result, checkers::rules(), sarifRoot());
    } else {
      llvm::raw_string_ostream out(text);
      bool terminal = !toFile && llvm::outs().has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR");
      out.enable_colors(arguments.colour.value_or(terminal));
      report::printText(result, here, out, arguments.verbose);
    }
    if (!toFile) {
      (llvm::outs() << text).flush();
      return Error::success();
    }
    if (failed && fs::is_regular_file(arguments.output) && !report::anyWasAnalysed(result.kernels))
      return support::failure("nothing was analysed, so " + arguments.output + " is left as it was");
    return support::writeAtomically(arguments.output, text);
  }

  void fix() {
    for (const report::Finding &finding : result.findings)
      for (const report::Fix &proposal : finding.fixes)
        for (const report::Edit &edit : proposal.edits)
          if (project::modifiedSince(edit.location.file, started)) {
            note(support::failure("no fix was applied: " + edit.location.file + " changed during the run"));
            return;
          }
    project::FixOutcome fixed = project::applyFixes(result.findings, arguments.unsafeFixes, sources);
    for (const std::string &message : fixed.leftAlone)
      llvm::errs() << support::printable(support::relativeTo(message, here)) << '\n';
    for (const std::string &error : fixed.errors)
      note(support::failure(error));
    if (fixed.errors.empty())
      llvm::errs() << "warpcheck: fixed " << fixed.applied << " of " << fixed.applied + fixed.leftAlone.size()
                   << " findings\n";
  }

  void note(Error error) {
    if (!error)
      return;
    failed = true;
    printError(llvm::toString(std::move(error)));
  }

  bool anyKernelIs(report::Status status) const {
    return llvm::any_of(result.kernels,
                        [&](const report::KernelVerdict &kernel) { return kernel.status == status; });
  }

  Exit outcome() const {
    if (failed)
      return Exit::Trouble;
    bool warned = llvm::any_of(result.findings, report::isActiveWarning);
    bool fellShort = anyKernelIs(report::Status::Partial) ||
                     (!result.kernels.empty() && !report::anyWasAnalysed(result.kernels));
    return warned || (settings.failOnPartial && fellShort) ? Exit::Findings : Exit::Clean;
  }

  const Arguments &arguments;
  project::Settings settings;
  llvm::sys::TimePoint<> started = std::chrono::system_clock::now();
  std::string here = support::canonicalPath(".");
  Runner runner;
  Inputs inputs;
  project::Baseline baseline;
  std::optional<project::Changes> changes;
  support::Sources sources;
  UnitResult result;
  bool failed = false;
};

} // namespace

llvm::Expected<Exit> analyse(const Arguments &arguments) {
  auto settings = loadSettings(arguments);
  if (!settings)
    return settings.takeError();
  Session session(arguments, std::move(*settings));
  if (Error error = session.prepare())
    return error;
  return session.run();
}

} // namespace warpcheck::cli
