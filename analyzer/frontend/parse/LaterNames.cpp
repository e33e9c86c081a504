#include "analyzer/frontend/parse/LaterNames.h"

#include "analyzer/frontend/parse/Spot.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/TargetOptions.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::frontend {
namespace {

struct LaterName {
  llvm::StringLiteral prefix;
  unsigned architecture;
};

constexpr std::array kLaterNames{
    LaterName{"this_cluster", 90},  LaterName{"cluster_group", 90},     LaterName{"__cluster", 90},
    LaterName{"cp_async_bulk", 90}, LaterName{"fence_proxy_async", 90},
};

} // namespace

std::string adviceOnArchitecture(const clang::Diagnostic &error, const clang::Sema &sema) {
  namespace diag = clang::diag;
  const llvm::StringRef target = sema.getASTContext().getTargetInfo().getTargetOpts().CPU;
  llvm::StringRef digits = target.substr(llvm::StringRef("sm_").size());
  unsigned architecture = 0;
  if (!llvm::is_contained<std::initializer_list<unsigned>>(
          {diag::err_undeclared_var_use, diag::err_no_member, diag::err_typename_nested_not_found},
          error.getID()) ||
      error.getLocation().isInvalid() || digits.consumeInteger(10, architecture))
    return "";
  const Spot spot(error.getLocation(), sema.getSourceManager());
  for (const LaterName &name : kLaterNames)
    if (architecture < name.architecture && spot.from.starts_with(name.prefix))
      return llvm::formatv("note: {0} lacks this name; give --arch sm_{1}\n", target, name.architecture);
  return "";
}

} // namespace warpcheck::frontend
