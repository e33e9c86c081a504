#include "tools/warpcheck/Runner.h"

#include "analyzer/command/Database.h"
#include "analyzer/command/DevicePass.h"
#include "analyzer/command/ProjectTree.h"
#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/FixCheck.h"
#include "analyzer/driver/Salvage.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"
#include "tools/warpcheck/Inputs.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include <sys/resource.h>

namespace warpcheck::cli {
namespace {

using command::Unit;
using report::UnitResult;

constexpr size_t kSlowestShown = 5;

/// A precompiled header would give an error another include stack than the user's own.
Unit withHeaders(Unit unit, const PrecompiledHeaders &headers, size_t index, bool hasErrors) {
  unit.precompiled = hasErrors ? headers.preludeOf(index) : headers.of(index);
  return unit;
}

UnitResult analyseUnit(const Unit &unit, const driver::Request &request, const PrecompiledHeaders &headers,
                       size_t index) {
  const Unit quick = withHeaders(unit, headers, index, /*hasErrors=*/false);
  UnitResult result = driver::analyzeFile(quick, request, driver::Fixes::Unchecked);
  if (Unit plain = withHeaders(unit, headers, index, /*hasErrors=*/true);
      !result.errors.empty() && plain.precompiled.size() < quick.precompiled.size()) {
    plain.repairs = result.repairs;
    const report::Timings spent = result.timings;
    result = driver::analyzeFile(plain, request, driver::Fixes::Unchecked);
    result.timings.add(spent);
  }
  result.inputs = headers.inputsOf(index, result.inputs);
  return result;
}

UnitResult resultOf(const Unit &unit, llvm::Expected<UnitResult> result, const driver::Salvage &salvage) {
  if (result)
    return std::move(*result);
  UnitResult saved = salvage.resultWith(unit.file + " was not analysed to its end: its worker " +
                                        llvm::toString(result.takeError()));
  report::canonicalizePaths(saved);
  return saved;
}

/// Keeps the kernels that lie in one of the headers or call into one, with their findings.
void keepWhatConcerns(const std::set<std::string> &headers, UnitResult &result) {
  std::erase_if(result.kernels, [&](const report::KernelVerdict &kernel) {
    return !headers.contains(kernel.location.file) &&
           llvm::none_of(kernel.spans, [&](const auto &span) { return headers.contains(span.file); });
  });
  std::erase_if(result.findings, [&](const report::Finding &finding) {
    return !headers.contains(finding.location.file) &&
           std::ranges::count(result.kernels, finding.kernelLocation, &report::KernelVerdict::location) == 0;
  });
}

std::string rootOf(const Unit &unit) {
  return command::projectRootOf(support::canonicalPath(unit.file, unit.directory));
}

double totalOf(const report::Timings &timings) {
  return timings.parse + timings.lower + timings.run + timings.solve;
}

} // namespace

Runner::Runner(const Arguments &arguments, const Options &options)
    : arguments(arguments), options(options),
      jobs(llvm::hardware_concurrency(arguments.jobs).compute_thread_count()) {
  const std::string folder =
      arguments.cacheFolder.empty() ? project::defaultCacheFolder() : arguments.cacheFolder;
  if (!arguments.cache || folder.empty())
    return;
  memo = project::KernelMemo(&cache.emplace(folder, project::runningBuild()));
  unitCache.emplace(*cache);
}

void Runner::run(const Inputs &inputs, Share share) {
  size_t turn = 0;
  const auto shareOf = [&](llvm::ArrayRef<Unit> units) {
    std::vector<Unit> own;
    for (const Unit &unit : units)
      if (turn++ % share.count == share.index)
        own.push_back(unit);
    return own;
  };
  analyse(shareOf(inputs.units));
  const size_t whole = results.size();
  analyse(shareOf(inputs.includers));
  for (UnitResult &result : llvm::drop_begin(results, whole))
    keepWhatConcerns(inputs.headers, result);
}

Harvest Runner::harvest() const {
  Harvest harvest{results};
  for (UnitResult &result : harvest.results)
    result.inputs.clear();
  for (const llvm::StringRef path : read.keys())
    if (llvm::sys::fs::exists(path))
      harvest.read.emplace(path);
  return harvest;
}

void Runner::resume(Harvest harvest) {
  results = std::move(harvest.results);
  files.resize(cached = results.size());
  read.insert_range(harvest.read);
}

UnitResult Runner::finish(const Inputs &inputs) {
  if (cache && cached < results.size())
    cache->prune();
  std::vector<UnitResult> all{{.errors = {inputs.errors.begin(), inputs.errors.end()}}};
  llvm::append_range(all, results);
  return report::merge(all);
}

/// The outermost files go first, since they may read the others.
void Runner::analyseUnread(std::vector<Included> pending) {
  while (!pending.empty()) {
    std::erase_if(pending,
                  [&](const Included &file) { return hasRead(support::canonicalPath(file.unit.file)); });
    llvm::StringSet<> waiting;
    for (const Included &file : pending)
      waiting.insert(file.unit.file);
    std::vector<Unit> outermost;
    for (const Included &file : pending)
      if (llvm::none_of(file.includers, [&](const std::string &path) { return waiting.contains(path); }))
        outermost.push_back(file.unit);
    // What is left includes itself in a ring.
    if (outermost.empty())
      llvm::append_range(outermost, llvm::map_range(pending, std::mem_fn(&Included::unit)));
    analyse(outermost);
  }
}

void Runner::noteWhatWasRead(const Unit &unit, const UnitResult &result) {
  for (const report::KernelVerdict &kernel : result.kernels)
    read.insert(kernel.location.file);
  if (command::isPython(unit.file))
    return;
  read.insert(support::canonicalPath(unit.file));
  for (const std::string &path : result.inputs)
    if (lookedUp.insert(path).second)
      read.insert(support::canonicalPath(path));
}

std::string Runner::requestOf(const Unit &unit) const {
  std::vector<std::string> words{unit.file};
  if (!command::isTriton(unit))
    words = llvm::expectedToOptional(command::devicePassCommand(unit)).value_or(words);
  llvm::append_range(words, unit.instantiations);
  words.push_back(rootOf(unit));
  words.push_back(project::describe(options));
  if (!arguments.revision.empty())
    words.emplace_back("with surroundings");
  return command::describeInvocation(std::move(words));
}

void Runner::analyse(llvm::ArrayRef<Unit> given) {
  std::vector<Unit> units;
  std::vector<size_t> slots;
  for (const Unit &unit : given) {
    std::optional<UnitResult> known =
        unitCache ? unitCache->find(requestOf(unit), rootOf(unit)) : std::nullopt;
    if (!known) {
      units.push_back(unit);
      slots.push_back(results.size());
    }
    cached += known.has_value();
    files.push_back(unit.file);
    results.push_back(std::move(known).value_or(UnitResult()));
  }
  showProgress(llvm::formatv("[0/{0}]", units.size()).str());
  const PrecompiledHeaders headers(arguments.precompile ? llvm::ArrayRef(units) : llvm::ArrayRef<Unit>(),
                                   cache ? &*cache : nullptr, jobs, arguments.limits);
  precompileSeconds += headers.seconds;
  size_t finished = 0;
  driver::Salvage salvage;
  auto job = [&](size_t index) {
    return memo.pack(analyseUnit(units[index],
                                 {.options = options,
                                  .memo = &memo,
                                  .processes = jobs / static_cast<unsigned>(units.size()),
                                  .findsSurroundings = !arguments.revision.empty()},
                                 headers, index));
  };
  auto done = [&](size_t index, llvm::Expected<std::string> output) {
    const Unit &unit = units[index];
    UnitResult &result = results[slots[index]] =
        resultOf(unit, memo.unpack(std::move(output)), std::exchange(salvage, {}));
    if (unitCache)
      unitCache->store(requestOf(unit), rootOf(unit), result);
    showProgress(
        llvm::formatv("[{0}/{1}] {2}", ++finished, units.size(), llvm::sys::path::filename(unit.file)).str());
  };
  support::runInWorkers(units.size(), jobs, arguments.limits, job, done,
                        [&](size_t, llvm::StringRef checkpoint) { salvage.add(checkpoint); });
  // Many units show the same overflow in a header, and only those are checked whose fixes will be in the
  // report.
  const auto fixing = [&] {
    return report::unitsWhoseFixesCount(llvm::ArrayRef(results).take_back(given.size()));
  };
  const std::vector<size_t> first = fixing().first;
  checkFixes(given, headers, slots, first);
  std::vector<size_t> rest = fixing().adding;
  std::erase_if(rest, [&](size_t index) { return llvm::is_contained(first, index); });
  checkFixes(given, headers, slots, rest);
  showProgress("");
  for (auto [unit, result] : llvm::zip(given, llvm::ArrayRef(results).take_back(given.size())))
    noteWhatWasRead(unit, result);
}

/// The last results are those of `given`, and `parsed` lists the ones that `headers` knows. `chosen` are
/// indices into `given`.
void Runner::checkFixes(llvm::ArrayRef<Unit> given, const PrecompiledHeaders &headers,
                        llvm::ArrayRef<size_t> parsed, llvm::ArrayRef<size_t> chosen) {
  const size_t first = results.size() - given.size();
  const auto checkedRequestOf = [&](size_t slot) { return requestOf(given[slot - first]) + " with fixes"; };
  std::vector<size_t> slots;
  for (const size_t index : chosen) {
    if (command::isPython(given[index].file) && command::isCuda(given[index]))
      continue;
    if (std::optional<UnitResult> known =
            unitCache ? unitCache->find(checkedRequestOf(first + index), rootOf(given[index]))
                      : std::nullopt) {
      known->timings = results[first + index].timings;
      results[first + index] = *std::move(known);
    } else {
      slots.push_back(first + index);
    }
  }
  const auto job = [&](size_t index) {
    UnitResult &result = results[slots[index]];
    const size_t known = llvm::find(parsed, slots[index]) - parsed.begin();
    driver::checkFixes(result,
                       withHeaders(given[slots[index] - first], headers, known, !result.errors.empty()),
                       {options, &memo});
    return memo.pack(result);
  };
  const auto done = [&](size_t index, llvm::Expected<std::string> output) {
    UnitResult &result = results[slots[index]];
    if (llvm::Error error = memo.unpack(std::move(output)).moveInto(result))
      driver::withdrawOverflowFixes(result, "the worker that checks it " + llvm::toString(std::move(error)));
    else if (unitCache)
      unitCache->store(checkedRequestOf(slots[index]), rootOf(given[slots[index] - first]), result);
  };
  showProgress("checking fixes");
  support::runInWorkers(slots.size(), jobs, arguments.limits, job, done);
}

void Runner::showProgress(llvm::StringRef text) const {
  if (llvm::errs().is_displayed() && results.size() > 1)
    llvm::errs() << "\r\x1b[K" << support::printable(text);
}

void Runner::printStatistics(llvm::raw_ostream &out) const {
  auto row = [&](const report::Timings &timings, llvm::StringRef name) {
    out << llvm::formatv("{0,8:f2}{1,8:f2}{2,8:f2}{3,8:f2}{4,8:f2}  {5}\n", timings.parse, timings.lower,
                         timings.run, timings.solve, totalOf(timings), support::printable(name));
  };
  out << "   parse   lower     run   solve   total  (CPU seconds)\n";
  auto order = llvm::to_vector(llvm::seq(results.size()));
  std::ranges::sort(order, std::greater(), [&](size_t index) { return totalOf(results[index].timings); });
  const size_t analysed = results.size() - cached;
  for (size_t index :
       llvm::ArrayRef(order).take_front(arguments.verbose ? analysed : std::min(kSlowestShown, analysed)))
    row(results[index].timings, llvm::sys::path::filename(files[index]));
  if (precompileSeconds > 0)
    row({.parse = precompileSeconds}, "precompiled headers");
  report::Timings total = report::merge(results).timings;
  total.parse += precompileSeconds;
  row(total, llvm::formatv("all {0} units, {1} from the cache", results.size(), cached).str());
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  out << "largest worker: " << usage.ru_maxrss / 1024 << " MiB\n";
}

} // namespace warpcheck::cli
