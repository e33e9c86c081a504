#include "analyzer/report/Surroundings.h"

#include "analyzer/support/Sources.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

namespace warpcheck::report {

using Kind = Declaration::Kind;

Surroundings::Surroundings(llvm::ArrayRef<Declaration> declarations)
    : all(declarations.vec()), named(all.size()), namers(all.size()) {
  llvm::StringMap<std::vector<size_t>> byName;
  for (const auto [index, declaration] : llvm::enumerate(all))
    for (const std::string &name : declaration.names)
      byName[name].push_back(index);
  for (size_t index = 0; index < all.size(); ++index)
    support::forEachWord(std::exchange(all[index].text, ""), [&](llvm::StringRef word) {
      for (const size_t other : byName.lookup(word))
        if (namers[other].empty() || namers[other].back() != index) {
          namers[other].push_back(index);
          named[index].push_back(other);
        }
    });
}

std::vector<KernelVerdict::Span> Surroundings::of(const KernelVerdict &kernel) const {
  using Indices = llvm::SetVector<size_t>;
  const auto spread = [&](Indices &found, const std::vector<std::vector<size_t>> &edges, auto admits) {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t next = 0; next < found.size(); ++next)
      found.insert_range(llvm::make_filter_range(edges[found[next]], admits));
  };
  const auto isNoKernel = [&](size_t index) { return all[index].kind != Kind::Kernel; };
  Indices near;
  for (const auto [index, declaration] : llvm::enumerate(all))
    if (const KernelVerdict::Span &span = declaration.span; span.file == kernel.location.file &&
                                                            span.firstLine <= kernel.location.line &&
                                                            kernel.location.line <= span.lastLine)
      near.insert(index);
  Indices callers;
  for (const size_t own : near)
    callers.insert_range(llvm::make_filter_range(namers[own], isNoKernel));
  near.insert_range(callers);
  spread(near, named, isNoKernel);
  // A function far up, such as `main`, names everything, so only its constants count.
  spread(callers, namers, isNoKernel);
  spread(callers, named, [&](size_t index) { return all[index].kind == Kind::Other; });
  near.insert_range(callers);
  std::vector<KernelVerdict::Span> spans;
  for (const size_t index : near)
    spans.push_back(all[index].span);
  return spans;
}

} // namespace warpcheck::report
