#include "analyzer/frontend/ast/Places.h"

#include <clang/Basic/FileManager.h>
#include <llvm/ADT/Sequence.h>

namespace warpcheck::frontend {

// Clang's own search starts at the far end of the precompiled entries, and so loads all of the libraries'.
clang::FileID fileAt(const clang::SourceManager &sources, llvm::StringRef path) {
  const clang::OptionalFileEntryRef file = sources.getFileManager().getOptionalFileRef(path);
  const auto reads = [&](const clang::SrcMgr::SLocEntry &entry) {
    return entry.isFile() && entry.getFile().getContentCache().OrigEntry == file;
  };
  const auto idOf = [&](const clang::SrcMgr::SLocEntry &entry) {
    return sources.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset()));
  };
  if (!file)
    return {};
  if (sources.getFileEntryRefForID(sources.getMainFileID()) == file)
    return sources.getMainFileID();
  for (const unsigned index : llvm::seq(sources.local_sloc_entry_size()))
    if (const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index); reads(entry))
      return idOf(entry);
  for (const unsigned index : llvm::reverse(llvm::seq(sources.loaded_sloc_entry_size())))
    if (const clang::SrcMgr::SLocEntry &entry = sources.getLoadedSLocEntry(index); reads(entry))
      return idOf(entry);
  return {};
}

} // namespace warpcheck::frontend
