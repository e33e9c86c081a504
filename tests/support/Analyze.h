#pragma once

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Conclude.h"
#include "analyzer/report/Coverage.h"
#include "checkers/Registry.h"

namespace warpcheck::report {

inline void PrintTo(const Error &error, std::ostream *out) { *out << error.text; }

} // namespace warpcheck::report

namespace warpcheck::tests {

/// One file's result with its verdicts, as a front door would give it with nothing suppressed.
inline report::UnitResult analyzeFile(const command::Unit &unit, const Options &options) {
  report::UnitResult result = driver::analyzeFile(unit, {options});
  driver::conclude(result);
  return result;
}

/// Options under which only `rules` are looked for.
inline Options only(std::initializer_list<std::string_view> rules) {
  Options options;
  for (const report::Rule &rule : checkers::rules())
    if (!llvm::is_contained(rules, rule.id))
      options.disabledRules.emplace(rule.id);
  return options;
}

inline std::vector<std::string> errorsOf(const report::UnitResult &result) {
  std::vector<std::string> texts;
  texts.reserve(result.errors.size());
  for (const report::Error &error : result.errors)
    texts.push_back(error.text);
  return texts;
}

} // namespace warpcheck::tests
