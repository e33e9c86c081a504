#include "analyzer/command/Architecture.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace warpcheck::command {
namespace {

constexpr std::array kNumbers{30U, 32U, 35U, 37U, 50U, 52U, 53U,  60U,  61U,  62U,  70U,  72U, 75U,
                              80U, 86U, 87U, 88U, 89U, 90U, 100U, 101U, 103U, 110U, 120U, 121U};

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

bool Architecture::known() const {
  unsigned oldest = features == Features::Family ? 100 : features == Features::Specific ? 90 : 0;
  return number >= oldest && llvm::is_contained(kNumbers, number);
}

std::string Architecture::clangName() const {
  return "sm_" + std::to_string(number) + (features == Features::Common ? "" : "a");
}

} // namespace warpcheck::command
