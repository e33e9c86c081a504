#include "analyzer/driver/FixCheck.h"

#include "analyzer/project/Patch.h"
#include "analyzer/report/KernelsByPlace.h"
#include "analyzer/report/Serialize.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Workers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace warpcheck::driver {
namespace {

using project::Patch;
using report::Finding;
using report::Location;

/// Enough for a fix that does not compile, the next fix, and two extensions of that.
constexpr unsigned kMostRounds = 4;
/// Each round compiles the kernel again, which for one built from a template library takes many seconds.
constexpr size_t kMostFunctions = 300;

/// A finding's first fix, while it is being checked.
struct Trial {
  Finding *finding = nullptr;
  Patch patch;
  std::set<std::string> kernels; ///< that it was made for, or whose code it edits
  bool passed = false;
  /// The fix as it was when it mended its own finding and uncovered others, in case those cannot be mended.
  std::optional<report::Fix> part;

  /// A fix without edits is advice.
  bool isLive() const { return !finding->fixes.empty() && !finding->fixes.front().edits.empty(); }
};
using Trials = std::vector<Trial *>;

std::set<std::string> analysedIn(const report::UnitResult &unit) {
  std::set<std::string> names;
  for (const report::KernelVerdict &kernel : unit.kernels)
    if (kernel.instantiationsRun > 0)
      names.insert(kernel.name);
  return names;
}

/// The places that the compiler's errors and their notes name.
std::vector<Location> placesOfErrors(const report::UnitResult &result) {
  static const llvm::Regex diagnostic("^(.+):([0-9]+):([0-9]+): (error|note): ");
  std::vector<llvm::StringRef> texts(result.remarks.begin(), result.remarks.end());
  for (const report::Error &error : result.errors)
    texts.emplace_back(error.text);
  std::vector<Location> places;
  for (const llvm::StringRef text : texts)
    for (const llvm::StringRef line : llvm::split(text, '\n')) {
      llvm::SmallVector<llvm::StringRef> parts;
      Location place;
      if (!diagnostic.match(line, &parts) || !llvm::to_integer(parts[2], place.line) ||
          !llvm::to_integer(parts[3], place.column))
        continue;
      place.file = support::canonicalPath(parts[1]);
      places.push_back(std::move(place));
    }
  return places;
}

class Checker {
public:
  Checker(report::UnitResult &result, support::Sources &sources, Reanalysis reanalyse)
      : result(result), sources(sources), reanalyse(reanalyse), kernels(result.kernels) {
    for (Finding &finding : result.findings)
      if (!finding.culprits.empty())
        trials.push_back({&finding});
    for (Trial &trial : trials)
      load(trial);
  }

  void run() {
    for (const report::KernelVerdict &kernel : result.kernels)
      while (kernel.spans.size() > kMostFunctions && !concerning(kernel.name).empty())
        reject(concerning(kernel.name), "the kernel calls too many functions for one to be checked");

    for (unsigned round = 0; round < kMostRounds && !open().empty(); ++round)
      tryAll();
    withdrawOpen("the fix that was tried could not be made to work");
  }

private:
  Trials select(llvm::function_ref<bool(const Trial &)> accepts) {
    Trials chosen;
    for (Trial &trial : trials)
      if (trial.isLive() && accepts(trial))
        chosen.push_back(&trial);
    return chosen;
  }
  Trials open() {
    return select([](const Trial &trial) { return !trial.passed; });
  }

  Trials concerning(const std::string &name) {
    const std::set<Trial *> &found = byKernel[name];
    return {found.begin(), found.end()};
  }

  void load(Trial &trial) {
    trial.passed = false;
    for (const std::string &name : std::exchange(trial.kernels, {}))
      byKernel[name].erase(&trial);
    if (!trial.isLive())
      return;
    std::optional<Patch> patch = Patch::of(trial.finding->fixes.front(), sources);
    if (!patch) {
      drop(trial, "the file has changed since it was read");
      return;
    }
    trial.patch = *std::move(patch);
    trial.kernels = {trial.finding->kernel};
    for (const report::Edit &edit : trial.finding->fixes.front().edits)
      trial.kernels.merge(kernels.namesAt(edit.location));
    for (const std::string &name : trial.kernels)
      byKernel[name].insert(&trial);
  }

  void drop(Trial &trial, const llvm::Twine &reason) {
    Finding &finding = *trial.finding;
    finding.fixes.erase(finding.fixes.begin());
    const bool fallsBack = finding.fixes.empty() && trial.part;
    if (fallsBack) {
      finding.fixes.push_back(*std::exchange(trial.part, {}));
      finding.notes.push_back(
          {finding.location, ("another offset then wraps, and has no fix: " + reason).str()});
    } else if (finding.fixes.empty()) {
      finding.notes.push_back({finding.location, ("no fix is offered: " + reason).str()});
    }
    load(trial);
    trial.passed = fallsBack;
  }

  /// With every trial that has the same edits.
  void reject(const Trials &failed, const llvm::Twine &reason) {
    for (Trial *trial : select([&](const Trial &one) {
           return llvm::any_of(failed, [&](const Trial *other) { return other->patch == one.patch; });
         }))
      drop(*trial, reason);
  }

  void withdrawOpen(const llvm::Twine &reason) {
    for (Trials rest = open(); !rest.empty(); rest = open())
      reject(rest, reason);
  }

  void tryAll() {
    applied = {};
    for (Trial &trial : trials) {
      while (trial.isLive() && applied.clashesWith(trial.patch))
        drop(trial, "it would overlap another fix");
      if (trial.isLive())
        applied.add(trial.patch);
    }
    std::set<std::string> names;
    for (const report::KernelVerdict &kernel : result.kernels)
      if (!llvm::all_of(concerning(kernel.name), std::mem_fn(&Trial::passed)))
        names.insert(kernel.name);
    const std::map<std::string, std::string> texts = applied.apply(sources);
    edited = {};
    for (const auto &[path, text] : texts)
      edited.set(path, text);
    support::runInWorkers(
        1, 1, support::limitsLeft(), [&](size_t) { return report::serialize(reanalyse(texts, names)); },
        [&](size_t, llvm::Expected<std::string> output) {
          llvm::Expected<report::UnitResult> after =
              output ? report::deserialize(*output) : output.takeError();
          if (after)
            judge(*after, names);
          else
            withdrawOpen("the worker that checks it " + llvm::toString(after.takeError()));
        });
  }

  void judge(const report::UnitResult &after, const std::set<std::string> &names) {
    result.timings.add(after.timings);
    if (after.errors.size() + after.remarks.size() > result.errors.size() + result.remarks.size()) {
      reject(blamedForErrors(after), "the fix that was tried does not compile");
      return;
    }
    for (Trial *trial : open())
      trial->passed = true;
    // Before any trial changes, since what is expected to be left depends on which were applied.
    std::map<std::string, std::vector<const Finding *>> left;
    for (const Finding &finding : after.findings)
      if (!hadNoFix(finding) && !staysBesidePart(finding))
        left[finding.kernel].push_back(&finding);
    const std::set<std::string> analysedBefore = analysedIn(result);
    const std::set<std::string> analysedAfter = analysedIn(after);
    for (const std::string &name : names) {
      if (analysedBefore.contains(name) && !analysedAfter.contains(name))
        reject(tried(concerning(name)), "the kernel cannot be analysed with the fix that was tried");
      else if (const auto found = left.find(name);
               found != left.end() && !extend(concerning(name), found->second))
        reject(blamedForWraps(tried(concerning(name)), found->second),
               "an offset would still wrap with the fix that was tried");
    }
  }

  /// Leaves out those that have changed since the reanalysis.
  static Trials tried(Trials some) {
    std::erase_if(some, [](const Trial *trial) { return !trial->passed; });
    return some;
  }

  /// Whether `later`, a finding in the edited text, is about the same code.
  bool repeats(const Finding &later, const Finding &earlier) {
    return applied.origin(later.location, sources, edited) == earlier.location ||
           llvm::any_of(later.culprits, [&](report::Culprit culprit) {
             culprit.location = applied.origin(culprit.location, sources, edited);
             return llvm::is_contained(earlier.culprits, culprit);
           });
  }

  bool hadNoFix(const Finding &later) {
    return llvm::any_of(
        trials, [&](const Trial &trial) { return !trial.isLive() && repeats(later, *trial.finding); });
  }

  /// A fix that is in part cannot grow, so the other fixes of the kernel that still wraps are in part too.
  bool staysBesidePart(const Finding &later) {
    const Trials near = concerning(later.kernel);
    if (llvm::none_of(near, [](const Trial *trial) { return trial->finding->fixes.front().isPartial; }))
      return false;
    for (Trial *trial : near)
      trial->finding->fixes.front().isPartial |= trial->finding->kernel == later.kernel;
    return true;
  }

  static Trials narrowed(const Trials &suspects, llvm::function_ref<bool(const Trial *)> isLikely) {
    Trials likely;
    llvm::copy_if(suspects, std::back_inserter(likely), isLikely);
    return likely.empty() ? suspects : likely;
  }

  Trials blamedForWraps(const Trials &suspects, llvm::ArrayRef<const Finding *> left) {
    return narrowed(suspects, [&](const Trial *trial) {
      return llvm::any_of(left, [&](const Finding *later) { return repeats(*later, *trial->finding); });
    });
  }

  /// An unsafe fix is the likelier one, as it reaches beyond its own function.
  Trials blamedForErrors(const report::UnitResult &after) {
    const std::vector<Location> known = placesOfErrors(result);
    std::set<const Trial *> nearby;
    for (const Location &place : placesOfErrors(after)) {
      const Location origin = applied.origin(place, sources, edited);
      if (!llvm::is_contained(known, origin))
        for (const std::string &name : kernels.namesAt(origin))
          for (const Trial *trial : concerning(name))
            nearby.insert(trial);
    }
    return narrowed(narrowed(open(), [&](const Trial *trial) { return nearby.contains(trial); }),
                    [](const Trial *trial) { return !trial->finding->fixes.front().safe; });
  }

  /// Makes one fix of those of a kernel and those for the wraps that they left.
  bool extend(const Trials &parts, llvm::ArrayRef<const Finding *> left) {
    // Some have changed already, for a kernel that shares code with this one. The next round tells.
    if (tried(parts).size() < parts.size()) {
      for (Trial *trial : parts)
        trial->passed = false;
      return true;
    }
    Patch whole;
    Patch later;
    std::vector<report::Fix> fixes;
    for (Trial *trial : parts) {
      whole.add(trial->patch);
      fixes.push_back(trial->finding->fixes.front());
      if (llvm::none_of(left, [&](const Finding *other) { return repeats(*other, *trial->finding); }))
        trial->part.emplace(fixes.back()).isPartial = true;
    }
    for (const Finding *finding : left) {
      const std::optional<Patch> patch =
          finding->fixes.empty() ? std::nullopt : Patch::of(finding->fixes.front(), edited);
      if (!patch)
        return false;
      later.add(*patch);
      fixes.push_back(finding->fixes.front());
    }
    const std::optional<Patch> extended = applied.extend(std::move(whole), later);
    if (!extended)
      return false;
    report::Fix fix = *std::ranges::min_element(fixes, {}, &report::Fix::safe);
    fix.edits = extended->edits(sources);
    for (Trial *trial : parts) {
      trial->finding->fixes.front() = fix;
      load(*trial);
    }
    return true;
  }

  report::UnitResult &result;
  support::Sources &sources;
  Reanalysis reanalyse;
  report::KernelsByPlace kernels;
  std::vector<Trial> trials;
  std::map<std::string, std::set<Trial *>> byKernel; ///< the live ones, in the order of `trials`
  Patch applied;                                     ///< in the current round
  support::Sources edited;
};

} // namespace

void withdrawOverflowFixes(report::UnitResult &result, const std::string &reason) {
  for (Finding &finding : result.findings)
    if (!finding.culprits.empty() && !std::exchange(finding.fixes, {}).empty())
      finding.notes.push_back({finding.location, "no fix is offered: " + reason});
}

void checkOverflowFixes(report::UnitResult &result, support::Sources &sources, Reanalysis reanalyse) {
  Checker(result, sources, reanalyse).run();
  const auto hasSafeAlternative = [](const Finding &finding) {
    return !finding.culprits.empty() && !finding.fixes.empty() && !finding.fixes.front().safe &&
           llvm::any_of(finding.fixes, std::mem_fn(&report::Fix::safe));
  };
  report::UnitResult safeOnly;
  if (llvm::any_of(result.findings, hasSafeAlternative)) {
    safeOnly = result;
    for (Finding &finding : safeOnly.findings)
      std::erase_if(finding.fixes, std::not_fn(&report::Fix::safe));
    Checker(safeOnly, sources, reanalyse).run();
    result.timings = safeOnly.timings;
  }
  for (const auto [index, finding] : llvm::enumerate(result.findings)) {
    const bool keepsAlternative = hasSafeAlternative(finding) && !safeOnly.findings[index].fixes.empty();
    if (!finding.culprits.empty() && !finding.fixes.empty())
      finding.fixes.resize(1);
    if (keepsAlternative)
      finding.fixes.push_back(safeOnly.findings[index].fixes.front());
  }
}

} // namespace warpcheck::driver
