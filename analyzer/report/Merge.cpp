#include "analyzer/report/Merge.h"

#include "analyzer/support/Files.h"
#include "analyzer/support/Sorting.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace warpcheck::report {
namespace {

bool isGraver(const auto &one, const auto &other) {
  return std::tie(one.level, one.rank) > std::tie(other.level, other.rank);
}

template <class Message>
void appendNew(std::vector<Message> &known, const std::vector<Message> &messages) {
  for (const Message &message : messages)
    if (!llvm::is_contained(known, message))
      known.push_back(message);
}

void combine(KernelVerdict &kept, const KernelVerdict &other) {
  kept.coverage.merge(other.coverage);
  if (other.instantiationsRun > 0)
    restrictProofs(kept, other.proved);
  kept.inHeader &= other.inHeader;
  kept.instantiationsTrapping += other.instantiationsTrapping;
  kept.instantiations += other.instantiations;
  kept.instantiationsRun += other.instantiationsRun;
  appendNew(kept.spans, other.spans);
  llvm::append_range(kept.surroundings, other.surroundings);
  llvm::sort(kept.surroundings);
  kept.surroundings.erase(llvm::unique(kept.surroundings), kept.surroundings.end());
}

} // namespace

void restrictProofs(KernelVerdict &kernel, const std::set<std::string> &proved) {
  if (kernel.instantiationsRun == 0)
    kernel.proved = proved;
  else
    std::erase_if(kernel.proved, [&](const std::string &rule) { return !proved.contains(rule); });
}

Identity identityOf(const Finding &finding) {
  return {finding.location, finding.rule, finding.products.empty() ? Location() : finding.kernelLocation};
}

void absorb(Finding &kept, const Finding &other) {
  if (kept.products.empty()) {
    if (isGraver(other, kept))
      kept = other;
    return;
  }
  for (const Product &product : other.products) {
    const auto known = std::ranges::find(kept.products, product.location, &Product::location);
    if (known == kept.products.end())
      kept.products.push_back(product);
    else if (isGraver(product, *known))
      *known = product;
  }
  const size_t blamed = kept.culprits.size();
  appendNew(kept.culprits, other.culprits);
  if (kept.culprits.size() > blamed && !kept.fixes.empty() && !other.fixes.empty())
    unite(kept.fixes.front(), other.fixes.front());
}

void unite(Fix &fix, const Fix &other) {
  fix.safe &= other.safe;
  fix.isPartial |= other.isPartial;
  llvm::append_range(fix.edits, other.edits);
  llvm::sort(fix.edits);
  fix.edits.erase(llvm::unique(fix.edits), fix.edits.end());
}

void forEachLocation(Finding &finding, llvm::function_ref<void(Location &)> visit) {
  const auto visitWitness = [&](auto &place) {
    visit(place.location);
    for (Note &note : place.notes)
      visit(note.location);
    for (std::vector<Note> &chain : place.callChains)
      for (Note &call : chain)
        visit(call.location);
  };
  visitWitness(finding);
  llvm::for_each(finding.products, visitWitness);
  visit(finding.kernelLocation);
  for (Fix &fix : finding.fixes)
    for (Edit &edit : fix.edits)
      visit(edit.location);
  for (Culprit &culprit : finding.culprits)
    visit(culprit.location);
  for (Picture::Event &event : finding.picture.events)
    visit(event.location);
}

UnitResult merge(llvm::ArrayRef<UnitResult> units) {
  UnitResult merged;
  std::map<Identity, Finding> findings;
  std::map<std::pair<Location, std::string>, KernelVerdict> kernels;
  for (const UnitResult &unit : units) {
    for (const Finding &finding : unit.findings)
      if (auto [kept, isNew] = findings.try_emplace(identityOf(finding), finding); !isNew)
        absorb(kept->second, finding);
    for (const KernelVerdict &kernel : unit.kernels)
      if (auto [kept, isNew] = kernels.try_emplace({kernel.location, kernel.name}, kernel); !isNew)
        combine(kept->second, kernel);
    appendNew(merged.errors, unit.errors);
    appendNew(merged.remarks, unit.remarks);
    appendNew(merged.macroUses, unit.macroUses);
    merged.dump += unit.dump;
    merged.timings.add(unit.timings);
  }
  llvm::append_range(merged.findings, llvm::make_second_range(findings));
  llvm::append_range(merged.kernels, llvm::make_second_range(kernels));
  return merged;
}

FixingUnits unitsWhoseFixesCount(llvm::ArrayRef<UnitResult> units) {
  struct Kept {
    bool hasFix;
    std::vector<Culprit> culprits;
  };
  FixingUnits counting;
  std::map<Identity, Kept> findings;
  for (const auto [index, unit] : llvm::enumerate(units)) {
    bool isFirst = false;
    bool adds = false;
    for (const Finding &finding : unit.findings) {
      const auto [entry, isNew] = findings.try_emplace(identityOf(finding), !finding.fixes.empty());
      Kept &kept = entry->second;
      const size_t before = kept.culprits.size();
      appendNew(kept.culprits, finding.culprits);
      (isNew ? isFirst : adds) |= kept.culprits.size() > before && kept.hasFix && !finding.fixes.empty();
    }
    if (isFirst || adds)
      (isFirst ? counting.first : counting.adding).push_back(index);
  }
  return counting;
}

void forEachLine(UnitResult &result, llvm::function_ref<void(std::string &file, uint32_t &line)> visit) {
  const auto visitPlace = [&](Location &place) { visit(place.file, place.line); };
  const auto visitSpan = [&](KernelVerdict::Span &span) {
    visit(span.file, span.firstLine);
    visit(span.file, span.lastLine);
  };
  for (MacroUse &use : result.macroUses) {
    visitPlace(use.place);
    visitSpan(use.definition);
  }
  for (Finding &finding : result.findings)
    forEachLocation(finding, visitPlace);
  for (KernelVerdict &kernel : result.kernels) {
    visitPlace(kernel.location);
    kernel.coverage.updatePlaces(visitPlace);
    llvm::for_each(llvm::concat<KernelVerdict::Span>(kernel.spans, kernel.surroundings), visitSpan);
  }
}

void canonicalizePaths(UnitResult &result, llvm::StringRef directory) {
  std::map<std::string, std::string> known{{"", ""}};
  forEachLine(result, [&](std::string &path, uint32_t) {
    auto [entry, isNew] = known.try_emplace(path);
    if (isNew)
      entry->second = support::canonicalPath(path, directory);
    path = entry->second;
  });
}

std::vector<const Finding *> byUrgency(llvm::ArrayRef<Finding> findings) {
  std::vector<const Finding *> order;
  llvm::append_range(order, llvm::make_pointer_range(findings));
  sortBy(order, [](const Finding *finding) {
    return std::tuple(isSuppressed(*finding), finding->level != Level::Warning, -int64_t{finding->rank});
  });
  return order;
}

const char *nameOf(Status status) {
  switch (status) {
  case Status::Checked: return "checked";
  case Status::Partial: return "partial";
  case Status::Skipped: return "skipped";
  }
  return "";
}

} // namespace warpcheck::report
