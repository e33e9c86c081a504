#include "analyzer/model/Assumptions.h"

#include <cstdlib>

/// What the validator accepts gives exactly one truth value.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace warpcheck;
  const std::string text(data, data + size);
  if (llvm::errorToBool(model::validateAssumption(text)))
    return 0;
  smt::Terms terms;
  const auto facts = model::assumedFacts(
      text, terms, [&](llvm::StringRef name) { return std::optional(terms.symbol(name, {})); });
  if (facts.size() != 1 || !facts[0].range().within({0, 1}))
    std::abort();
  return 0;
}
