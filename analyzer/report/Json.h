#pragma once

#include "analyzer/report/Finding.h"

#include <nlohmann/json.hpp>

namespace warpcheck::model {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, reason, detail, place)

// NOLINTBEGIN(readability-identifier-naming): the library finds these by their names.
inline void to_json(nlohmann::json &json, const Ledger &ledger) {
  json = std::vector(ledger.begin(), ledger.end());
}
inline void from_json(const nlohmann::json &json, Ledger &ledger) {
  for (const Entry &entry : json.get<std::vector<Entry>>())
    ledger.record(entry.reason, entry.place, entry.detail);
}
// NOLINTEND(readability-identifier-naming)

} // namespace warpcheck::model

namespace warpcheck::report {

// NOLINTBEGIN(readability-identifier-naming): the library finds these by their names.
inline void to_json(nlohmann::json &json, const Culprit &culprit) {
  const auto &[location, narrows, parameter, fieldOffset, sizesGrid] = culprit;
  json = {location.file,         location.line,         location.column, narrows,
          parameter.has_value(), parameter.value_or(0), fieldOffset,     sizesGrid};
}

inline void from_json(const nlohmann::json &json, Culprit &culprit) {
  culprit = {{json.at(0), json.at(1), json.at(2)}, json.at(3), std::nullopt, json.at(6), json.at(7)};
  if (json.at(4))
    culprit.parameter = json.at(5).get<unsigned>();
}
// NOLINTEND(readability-identifier-naming)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Error, text, isDiagnostic, followsMissingHeader)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, location, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Edit, location, length, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fix, description, safe, edits, isPartial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Product, location, message, notes, callChains, level, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Event, kind, thread, location, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Counts, phase, arrivals, expectedArrivals, bytes, expectedBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture, threads, events, element, counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, rule, level, location, message, kernel, notes, callChains, fixes,
                                   culprits, rank, suppression, products, kernelLocation, picture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelVerdict::Span, file, firstLine, lastLine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelVerdict, name, location, status, coverage, proved, instantiations,
                                   instantiationsRun, instantiationsTrapping, inHeader, spans, surroundings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MacroUse, place, definition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timings, parse, lower, run, solve)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnitResult, findings, kernels, errors, remarks, inputs, dump, timings,
                                   repairs, macroUses)

} // namespace warpcheck::report
