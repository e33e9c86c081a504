#pragma once

#include <string_view>

namespace warpcheck::report {

/// Every front door shows a rule's id with this in front.
inline constexpr std::string_view kRulePrefix = "warpcheck-";

struct Rule {
  std::string_view id; ///< without the prefix
  std::string_view summary;
  std::string_view page; ///< docs/checks/<id>.md
};

} // namespace warpcheck::report
