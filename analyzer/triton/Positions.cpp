#include "analyzer/triton/Positions.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {
namespace {

/// How many arguments a launch with these keywords passes by position. Nothing if a default or a dictionary
/// out of sight leaves that open.
std::optional<size_t> positionalCountOf(const Function &kernel, const Object &keywords) {
  const auto parameters = parametersOf(kernel.definition);
  const auto isNamed = [&](const Parameter &parameter) {
    return keywords.members.contains(parameter.name.str());
  };
  const auto unnamed = llvm::ArrayRef(parameters).take_until(isNamed);
  // A decorator can supply a constexpr.
  const auto mayBeLeftOut = [&](const Parameter &parameter) {
    return parameter.fallback ||
           (kernel.decorators.size() > 1 && parameter.annotation.text().contains("constexpr"));
  };
  return keywords.isWhole && llvm::none_of(unnamed, mayBeLeftOut) ? std::optional(unnamed.size())
                                                                  : std::nullopt;
}

} // namespace

std::vector<Object *> positionsOf(Objects &objects, llvm::ArrayRef<Passed> arguments, const Function &kernel,
                                  const Object &keywords) {
  std::vector<Object *> values;
  std::vector<Object *> behind;
  std::vector<Object *> open;
  for (const auto [value, isUnpacked] : arguments) {
    if (const auto items = isUnpacked ? objects.itemsOf(value) : std::vector{value}) {
      llvm::append_range(open.empty() ? values : behind, *items);
    } else {
      open.push_back(value);
      behind.clear();
    }
  }
  const size_t count = positionalCountOf(kernel, keywords).value_or(0);
  if (open.empty() || count <= values.size() + behind.size())
    return values;
  const size_t hidden = count - values.size() - behind.size();
  if (const auto items = open.size() == 1 ? objects.itemsOf(open[0], hidden) : std::nullopt)
    llvm::append_range(values, *items);
  values.resize(count - behind.size());
  llvm::append_range(values, behind);
  return values;
}

} // namespace warpcheck::triton
