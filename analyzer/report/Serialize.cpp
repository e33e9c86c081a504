#include "analyzer/report/Serialize.h"

#include "analyzer/support/Files.h"

#include <nlohmann/json.hpp>

namespace warpcheck::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, location, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Edit, location, length, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fix, description, safe, edits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, rule, level, location, message, kernel, notes, callChains, fixes,
                                   rank, suppression)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelVerdict::Span, file, firstLine, lastLine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelVerdict, name, location, status, reason, instantiations,
                                   instantiationsRun, spans)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timings, parse, lower, run, solve)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnitResult, findings, kernels, errors, remarks, inputs, dump, timings)

// CBOR, unlike JSON, keeps paths and source text that are not UTF-8.
std::string serialize(const UnitResult &result) {
  std::string bytes;
  nlohmann::json::to_cbor(result, bytes);
  return bytes;
}

llvm::Expected<UnitResult> deserialize(llvm::StringRef bytes) {
  try {
    return nlohmann::json::from_cbor(bytes.begin(), bytes.end()).get<UnitResult>();
  } catch (const nlohmann::json::exception &) {
    return support::failure("gave an unreadable result");
  }
}

} // namespace warpcheck::report
