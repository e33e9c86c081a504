#include "analyzer/report/Coverage.h"

#include "analyzer/model/Reasons.h"
#include "analyzer/report/Merge.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <map>

namespace warpcheck::report {
namespace {

using model::Weight;

constexpr size_t kGapsShown = 3;

/// Entries that differ only in their place.
struct Group {
  const model::Entry *first;
  size_t places;
};

std::vector<Group> groupsOf(const KernelVerdict &kernel, Weight weight) {
  std::vector<Group> groups;
  for (const model::Entry &entry : kernel.coverage) {
    if (model::traitsOf(entry.reason).weight != weight)
      continue;
    if (groups.empty() || groups.back().first->reason != entry.reason ||
        groups.back().first->detail != entry.detail)
      groups.push_back({&entry, 0});
    ++groups.back().places;
  }
  return groups;
}

bool isMissingHeader(const Group &gap) { return gap.first->reason == model::Reason::MissingHeader; }

std::vector<Group> firstGapsOf(const KernelVerdict &kernel) {
  std::vector<Group> gaps = groupsOf(kernel, Weight::Gap);
  // A report names those once for all kernels.
  if (!llvm::all_of(gaps, isMissingHeader))
    std::erase_if(gaps, isMissingHeader);
  gaps.resize(std::min(gaps.size(), kGapsShown));
  return gaps;
}

std::string spell(const Group &group) {
  const Location &place = group.first->place;
  if (place.line == 0)
    return model::messageOf(*group.first);
  return llvm::formatv("{0} ({1}:{2}{3})", model::messageOf(*group.first),
                       llvm::sys::path::filename(place.file), place.line,
                       group.places > 1 ? " and " + std::to_string(group.places - 1) + " more" : "");
}

} // namespace

std::string reasonOf(const KernelVerdict &kernel) {
  const std::vector<Group> gaps = firstGapsOf(kernel);
  return llvm::join(llvm::map_range(gaps, spell), "; ");
}

std::vector<std::string> adviceFor(const KernelVerdict &kernel) {
  std::vector<std::string> advice;
  for (const Group &gap : firstGapsOf(kernel))
    if (const std::string text(model::traitsOf(gap.first->reason).explanation);
        !llvm::is_contained(advice, text))
      advice.push_back(text);
  return advice;
}

std::string describeCoverage(const KernelVerdict &kernel) {
  std::vector<std::string> parts;
  for (const Weight weight : {Weight::Gap, Weight::Bound, Weight::Assumption})
    for (const Group &group : groupsOf(kernel, weight))
      parts.push_back(spell(group));
  return llvm::join(parts, "; ");
}

std::string describeProofs(const KernelVerdict &kernel) {
  std::vector<Group> assumptions = groupsOf(kernel, Weight::Assumption);
  // These are of checks that prove nothing.
  std::erase_if(assumptions, [](const Group &group) {
    using enum model::Reason;
    return llvm::is_contained(
        {SmallOffset, UnknownPredecessor, HandedOver, DistinctIndices, OwnRow, LargeStride},
        group.first->reason);
  });
  return "proved free of " + llvm::join(kernel.proved, ", ") +
         ", given that: " + llvm::join(llvm::map_range(assumptions, spell), "; ");
}

std::string describe(const KernelVerdict &kernel) {
  return "kernel '" + kernel.name + "' is " + nameOf(kernel.status) + ": " + reasonOf(kernel);
}

bool isUnusedLibraryTemplate(const KernelVerdict &kernel) {
  return kernel.inHeader && kernel.coverage.has(model::Reason::NeverInstantiated);
}

bool onlyLacksHeaders(const KernelVerdict &kernel) {
  return llvm::all_of(groupsOf(kernel, Weight::Gap), isMissingHeader);
}

std::vector<std::string> describeMissingHeaders(llvm::ArrayRef<KernelVerdict> kernels) {
  std::map<std::string, std::pair<size_t, size_t>> costs; // kernels that were analysed, and that were not
  for (const KernelVerdict &kernel : kernels)
    for (const Group &gap : groupsOf(kernel, Weight::Gap))
      if (isMissingHeader(gap) && !isUnusedLibraryTemplate(kernel))
        ++(kernel.instantiationsRun > 0 ? costs[gap.first->detail].first : costs[gap.first->detail].second);
  std::vector<std::string> lines;
  lines.reserve(costs.size());
  for (const auto &[header, cost] : costs)
    lines.push_back(
        llvm::formatv("'{0}' was not found: of the kernels in its units, {1} analysed without it and {2} not",
                      header, cost.first, cost.second));
  return lines;
}

bool anyWasAnalysed(llvm::ArrayRef<KernelVerdict> kernels) {
  return llvm::any_of(kernels, [](const KernelVerdict &kernel) { return kernel.instantiationsRun > 0; });
}

} // namespace warpcheck::report
