#include "analyzer/report/Folding.h"

#include "analyzer/report/Merge.h"
#include "analyzer/support/Sorting.h"

#include <llvm/ADT/Sequence.h>

#include <map>
#include <set>

namespace warpcheck::report {
namespace {

/// Where a finding for one product came from.
struct Origin {
  size_t root = 0;
  size_t position = 0; ///< among the root's products
};

Finding findingFor(const Finding &root, const Product &product) {
  Finding finding{root.rule,   product.level, product.location,  product.message,
                  root.kernel, product.notes, product.callChains};
  llvm::append_range(finding.notes, root.notes);
  finding.rank = product.rank;
  finding.kernelLocation = root.kernelLocation;
  return finding;
}

/// The first products of all roots go before the others, so that they are the ones to use up a baseline's
/// entries.
std::vector<Origin> originsOf(llvm::ArrayRef<Finding> roots) {
  std::vector<Origin> origins;
  for (const auto [index, root] : llvm::enumerate(roots))
    for (const size_t position : llvm::seq(root.products.size()))
      origins.push_back({index, position});
  sortBy(origins, [](const Origin &origin) { return origin.position; });
  return origins;
}

/// Along each root, and then to other kernels that have the same product from a function that they share.
void spreadSuppression(llvm::MutableArrayRef<Finding> products, llvm::ArrayRef<Origin> origins) {
  std::map<size_t, Suppression> ofRoot;
  std::map<Location, Suppression> ofPlace;
  for (const auto [product, origin] : llvm::zip_equal(products, origins)) {
    if (product.suppression == Suppression::None)
      product.suppression = ofRoot[origin.root];
    if (product.suppression != Suppression::None)
      ofRoot[origin.root] = ofPlace[product.location] = product.suppression;
  }
  for (Finding &product : products)
    if (product.suppression == Suppression::None)
      product.suppression = ofPlace[product.location];
}

/// Of each root, the first fix that is permitted.
std::optional<Fix> unitedFix(llvm::ArrayRef<Finding> roots, const std::set<size_t> &chosen, bool unsafeToo) {
  std::optional<Fix> sum;
  bool isPartial = false;
  for (const size_t root : chosen) {
    const std::vector<Fix> &fixes = roots[root].fixes;
    const auto found = llvm::find_if(fixes, [&](const Fix &fix) { return fix.safe || unsafeToo; });
    isPartial |= found == fixes.end() || found->isPartial;
    if (found == fixes.end())
      continue;
    if (sum)
      unite(*sum, *found);
    else
      sum = *found;
  }
  if (sum && isPartial) {
    sum->isPartial = true;
    sum->description = "in part, " + sum->description;
  }
  return sum;
}

/// The fix of everything comes first; if that is unsafe, its safe part follows.
std::vector<Fix> fixesOf(llvm::ArrayRef<Finding> roots, const std::set<size_t> &chosen) {
  const std::optional<Fix> whole = unitedFix(roots, chosen, /*unsafeToo=*/true);
  if (!whole)
    return {};
  if (const std::optional<Fix> safe = unitedFix(roots, chosen, /*unsafeToo=*/false); safe && !whole->safe)
    return {*whole, *safe};
  return {*whole};
}

/// For each kernel that a macro defines, the start of that macro. Such a kernel's products are shown at the
/// macro's use, which is ahead of the kernel's name.
std::map<Location, Location> definingMacros(llvm::ArrayRef<Finding> products, llvm::ArrayRef<MacroUse> uses) {
  std::map<Location, Location> definitions;
  for (const MacroUse &use : uses)
    definitions[use.place] = {use.definition.file, use.definition.firstLine};
  std::map<Location, Location> macros;
  for (const Finding &product : products)
    if (const auto macro = definitions.find(product.location);
        macro != definitions.end() && product.location.file == product.kernelLocation.file &&
        product.location <= product.kernelLocation &&
        (product.callChains.empty() || product.location.line == product.kernelLocation.line))
      macros[product.kernelLocation] = macro->second;
  return macros;
}

struct Group {
  Finding finding;
  std::set<size_t> roots;
};

std::vector<Finding> gather(llvm::ArrayRef<Finding> products, llvm::ArrayRef<Origin> origins,
                            llvm::ArrayRef<Finding> roots, llvm::ArrayRef<MacroUse> macroUses) {
  const std::map<Location, Location> macros = definingMacros(products, macroUses);
  auto order = llvm::to_vector(llvm::seq(products.size()));
  sortBy(order, [&](size_t index) {
    const Finding &product = products[index];
    const bool isShown = product.suppression == Suppression::None;
    return std::tuple(isShown && product.level != Level::Warning, isShown ? -int64_t{product.rank} : 0);
  });
  std::map<std::tuple<Location, Suppression, size_t>, Group> groups;
  std::map<Location, Group *> owners;
  for (const size_t index : order) {
    const Finding &product = products[index];
    const size_t root = origins[index].root;
    Group *&owner = owners[product.location];
    if (owner == nullptr) {
      const bool isShown = product.suppression == Suppression::None;
      const auto macro = macros.find(product.kernelLocation);
      const Location &source = macro != macros.end() ? macro->second : product.kernelLocation;
      const auto [group, isNew] =
          groups.try_emplace({source, product.suppression, isShown ? 0 : root}, product);
      owner = &group->second;
      if (!isNew)
        owner->finding.notes.push_back({product.location, "likewise, " + product.message});
    }
    if (owner->roots.insert(root).second)
      for (const Note &note : roots[root].notes)
        if (std::ranges::count(owner->finding.notes, note.message, &Note::message) == 0)
          owner->finding.notes.push_back(note);
  }
  std::vector<Finding> findings;
  for (Group &group : llvm::make_second_range(groups)) {
    group.finding.fixes = fixesOf(roots, group.roots);
    findings.push_back(std::move(group.finding));
  }
  return findings;
}

} // namespace

void fold(UnitResult &result, llvm::function_ref<void(UnitResult &)> suppress) {
  std::vector<Finding> &findings = result.findings;
  const auto isRoot = [](const Finding &finding) { return !finding.products.empty(); };
  sortBy(findings, isRoot);
  const auto firstRoot = llvm::find_if(findings, isRoot);
  const std::vector<Finding> roots(firstRoot, findings.end());
  findings.erase(firstRoot, findings.end());
  const size_t others = findings.size();
  const std::vector<Origin> origins = originsOf(roots);
  for (const auto [root, position] : origins)
    findings.push_back(findingFor(roots[root], roots[root].products[position]));
  suppress(result);
  const auto products = llvm::MutableArrayRef(findings).drop_front(others);
  spreadSuppression(products, origins);
  std::vector<Finding> folded = gather(products, origins, roots, result.macroUses);
  findings.resize(others);
  llvm::move(folded, std::back_inserter(findings));
  sortBy(findings, identityOf);
}

} // namespace warpcheck::report
