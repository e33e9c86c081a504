#include "analyzer/frontend/parse/LastingRepairs.h"

#include <nlohmann/json.hpp>

namespace warpcheck::frontend {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Placeholder, kind, scope, name, isMember, isStatic, standIn, parameters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Repair, kind, text, placeholder)

std::string packLastingRepairs(llvm::ArrayRef<Repair> repairs) {
  nlohmann::json lasting = nlohmann::json::array();
  for (const Repair &repair : repairs)
    if (repair.place.file.empty())
      lasting.push_back(repair);
  return lasting.dump();
}

std::vector<Repair> unpackRepairs(llvm::StringRef text) { return nlohmann::json::parse(text); }

} // namespace warpcheck::frontend
