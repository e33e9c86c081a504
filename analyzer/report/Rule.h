#pragma once

#include <string>
#include <string_view>

namespace warpcheck::report {

/// Every front door shows a rule's id with this in front.
inline constexpr std::string_view kRulePrefix = "warpcheck-";

inline std::string withRulePrefix(std::string_view id) { return std::string(kRulePrefix).append(id); }

struct Rule {
  std::string_view id; ///< without the prefix
  std::string_view summary;
  std::string_view page; ///< docs/checks/<id>.md
};

} // namespace warpcheck::report
