#include "analyzer/driver/Conclude.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/project/Baseline.h"
#include "analyzer/project/Changes.h"
#include "analyzer/project/Exclude.h"
#include "analyzer/project/Fixes.h"
#include "analyzer/project/NoLint.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Diff.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"
#include "tools/warpcheck/Commands.h"
#include "tools/warpcheck/Outputs.h"
#include "tools/warpcheck/Reports.h"
#include "tools/warpcheck/Runner.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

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

Error checkOutputs(const Arguments &arguments, const Inputs &inputs) {
  std::set<std::string> taken;
  for (const Report &report : arguments.reports()) {
    if (!taken.insert(report.isFile() ? support::canonicalPath(report.path) : "").second)
      return support::failure("two reports cannot both go to " +
                              (report.isFile() ? report.path : "standard output"));
    if (Error error = checkOutput(report.path, OutputKind::Report, inputs))
      return error;
  }
  if (!arguments.newBaseline.empty() && taken.contains(support::canonicalPath(arguments.newBaseline)))
    return support::failure("the report and the baseline cannot both go to " + arguments.newBaseline);
  return checkOutput(arguments.newBaseline, OutputKind::Baseline, inputs);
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
    if (Error error = gatherInputs())
      return error;
    if (!arguments.revision.empty())
      if (Error error = project::Changes::since(arguments.revision, repositoryOfInputs()).moveInto(changes))
        return error;
    return checkOutputs(arguments, inputs);
  }

  Exit run() {
    if (arguments.action != Arguments::Action::Merge)
      runner.run(inputs, arguments.shard.value_or(Share()));
    if (!arguments.shard)
      runner.analyseUnread(inputs.included);
    const std::string shard =
        arguments.shard ? packShard(*arguments.shard, inputs, runner.harvest(), rootFolder(arguments)) : "";
    result = runner.finish(inputs);
    if (!arguments.shard) {
      checkRequestedKernels();
      warnOfUnusedAssumptions();
    }
    project::dropExcluded(result, settings);
    const auto suppress = [&](UnitResult &unfolded) {
      project::applyNoLint(unfolded, sources);
      if (!arguments.newBaseline.empty())
        writeBaseline();
      const std::vector<report::Note> unusedEntries = baseline.apply(unfolded, sources);
      if (arguments.listUnusedSuppressions)
        listUnused(unusedEntries, unfolded);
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
    note(writeReports(result, arguments, shard));
    if (arguments.showFixes)
      showFixes();
    else if (arguments.fix || arguments.unsafeFixes)
      fix();
    if (arguments.stats)
      runner.printStatistics(llvm::errs());
    return outcome();
  }

private:
  Error gatherInputs() {
    if (arguments.action != Arguments::Action::Merge)
      return findInputs(arguments, settings).moveInto(inputs);
    llvm::Expected<Harvest> harvest = readShards(arguments.paths, rootFolder(arguments), inputs);
    if (harvest)
      runner.resume(std::move(*harvest));
    return harvest.takeError();
  }

  /// A build folder may lie outside it.
  std::string repositoryOfInputs() const {
    std::string root = rootFolder(arguments);
    if (inputs.units.empty())
      return root;
    const std::string first = support::canonicalPath(inputs.units.front().file);
    return first.starts_with(root + "/") && fs::exists(root + "/.git")
               ? root
               : llvm::sys::path::parent_path(first).str();
  }

  /// They join the remarks, which SARIF carries.
  void sayNotes() {
    for (const auto &[path, reason] : inputs.leftOut)
      if (!runner.hasRead(path) && !arguments.shard)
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

  /// An entry for a file that this run did not read may still be of use.
  void listUnused(llvm::ArrayRef<report::Note> entries, const UnitResult &unfolded) {
    std::set<std::string> files;
    for (const report::KernelVerdict &kernel : unfolded.kernels)
      for (const report::KernelVerdict::Span &span : kernel.spans)
        files.insert(span.file);
    std::vector<report::Note> unused = project::unusedNoLint(unfolded, files, sources);
    llvm::copy_if(entries, std::back_inserter(unused), [&](const report::Note &entry) {
      return runner.hasRead(entry.location.file) || !fs::exists(entry.location.file);
    });
    for (const auto &[place, message] : unused)
      llvm::errs() << support::printable(support::relativeTo(place.file, here))
                   << (place.line == 0 ? "" : ":" + std::to_string(place.line))
                   << ": note: " << support::printable(message) << '\n';
  }

  void showFixes() {
    llvm::outs() << report::diffOf(
        project::chooseFixes(result.findings, arguments.unsafeFixes, sources).edits, here, sources);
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
