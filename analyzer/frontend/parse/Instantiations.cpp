#include "analyzer/frontend/parse/Instantiations.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend {
namespace {

constexpr llvm::StringLiteral kHeading = "\n\n#line 1 \"<instantiate>\"\n";

constexpr std::array<unsigned, 5> kUnknownName{
    clang::diag::err_undeclared_var_use, clang::diag::err_undeclared_use, clang::diag::err_no_member,
    clang::diag::err_no_template, clang::diag::err_no_member_template};

} // namespace

Instantiations::Instantiations(clang::SourceManager &sources, llvm::ArrayRef<std::string> requests) {
  clang::OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID());
  if (requests.empty() || !main)
    return;
  std::string text = sources.getBufferData(sources.getMainFileID()).str() + kHeading.str();
  for (auto [index, request] : llvm::enumerate(requests)) {
    size_t begin = text.size();
    text += "void *const __warpcheck_instance" + std::to_string(index) + " = (void *)&";
    size_t nameEnd = text.size() + std::min(request.find('<'), request.size());
    text += request + ";\n";
    this->requests.push_back({begin, nameEnd, text.size()});
  }
  sources.overrideFileContents(*main, llvm::MemoryBuffer::getMemBufferCopy(text, main->getName()));
  sources.setMainFileID(sources.createFileID(*main, {}, clang::SrcMgr::C_User));
}

bool Instantiations::concernsAnotherUnit(const clang::Diagnostic &diagnostic) {
  if (requests.empty() || diagnostic.getLocation().isInvalid())
    return false;
  const clang::SourceManager &sources = diagnostic.getSourceManager();
  auto [file, offset] = sources.getDecomposedExpansionLoc(diagnostic.getLocation());
  if (file != sources.getMainFileID())
    return false;
  for (Request &request : requests) {
    if (offset < request.begin || offset >= request.end)
      continue;
    request.undeclared |= offset < request.nameEnd && llvm::is_contained(kUnknownName, diagnostic.getID());
    return request.undeclared;
  }
  return false;
}

llvm::StringRef withoutInstantiations(llvm::StringRef text) { return text.split(kHeading).first; }

} // namespace warpcheck::frontend
