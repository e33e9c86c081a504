#include "tools/clangd/Preamble.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTReader.h>

namespace warpcheck::clangd {

bool hasStalePreamble(const clang::Preprocessor &preprocessor) {
  auto *reader = static_cast<clang::ASTReader *>(preprocessor.getExternalSource());
  if (reader == nullptr)
    return false;
  bool isStale = false;
  const auto compare = [&](const clang::serialization::InputFileInfo &input, bool) {
    if (input.Overridden || input.Transient || isStale)
      return;
    // clangd answers status() from what it saw with the preamble.
    auto file = preprocessor.getFileManager().getVirtualFileSystem().openFileForRead(
        input.UnresolvedImportedFilename);
    const llvm::ErrorOr<llvm::vfs::Status> now = file ? (*file)->status() : file.getError();
    isStale =
        !now || std::cmp_not_equal(now->getSize(), input.StoredSize) ||
        (input.StoredTime != 0 && llvm::sys::toTimeT(now->getLastModificationTime()) != input.StoredTime);
  };
  reader->visitInputFileInfos(reader->getModuleManager().getPrimaryModule(), /*IncludeSystem=*/false,
                              compare);
  return isStale;
}

} // namespace warpcheck::clangd
