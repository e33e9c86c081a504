#include "analyzer/command/Architecture.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace warpcheck::command {
namespace {

/// An architecture, and the toolkits that build for it, by CUDA_VERSION.
struct Row {
  unsigned number;
  unsigned since = 0;
  unsigned droppedIn = ~0U;
};

constexpr auto kRows = std::to_array<Row>({
    {30, 0, 11000},      {32, 0, 11000}, {35, 0, 12000}, {37, 0, 12000}, {50, 0, 13000},
    {52, 0, 13000},      {53, 0, 13000}, {60, 0, 13000}, {61, 0, 13000}, {62, 0, 13000},
    {70, 0, 13000},      {72, 0, 13000}, {75},           {80, 11000},    {86, 11010},
    {87, 11040},         {88, 13000},    {89, 11080},    {90, 11080},    {100, 12080},
    {101, 12080, 13000}, {103, 12090},   {110, 13000},   {120, 12080},   {121, 12090},
});

/// New architectures are expected between these. Any other number that is not listed is a slip.
constexpr unsigned kFirstOpenNumber = 100;
constexpr unsigned kLastOpenNumber = 199;

} // namespace

std::optional<Architecture> Architecture::parse(llvm::StringRef text) {
  for (llvm::StringRef prefix : {"sm_", "compute_", "lto_"})
    text.consume_front(prefix);
  Architecture result;
  if (text.consume_back("a"))
    result.features = Features::Specific;
  else if (text.consume_back("f"))
    result.features = Features::Family;
  if (text.getAsInteger(10, result.number))
    return std::nullopt;
  return result;
}

std::vector<Architecture> Architecture::all(unsigned toolkitVersion, bool majorOnly) {
  std::vector<Architecture> built;
  for (const Row &row : kRows)
    if (row.since <= toolkitVersion && toolkitVersion < row.droppedIn &&
        (!majorOnly || built.empty() || row.number % 10 == 0))
      built.push_back({row.number});
  return built;
}

bool Architecture::known() const {
  unsigned oldest = features == Features::Family ? 100 : features == Features::Specific ? 90 : 0;
  return number >= oldest &&
         (nearestListed() == *this || (number >= kFirstOpenNumber && number <= kLastOpenNumber));
}

Architecture Architecture::nearestListed() const {
  const auto *above = std::ranges::upper_bound(kRows, number, {}, &Row::number);
  return {above == kRows.begin() ? above->number : std::prev(above)->number, features};
}

std::string Architecture::name() const {
  return "sm_" + std::to_string(number) +
         (features == Features::Family     ? "f"
          : features == Features::Specific ? "a"
                                           : "");
}

std::string Architecture::clangName() const {
  return Architecture{nearestListed().number, features == Features::Common ? features : Features::Specific}
      .name();
}

} // namespace warpcheck::command
