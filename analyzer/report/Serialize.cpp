#include "analyzer/report/Serialize.h"

#include "analyzer/report/Json.h"
#include "analyzer/support/Files.h"

namespace warpcheck::report {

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
