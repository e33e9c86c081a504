#include "analyzer/frontend/parse/Spot.h"

#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend {

TokenPlace TokenPlace::of(clang::SourceLocation location, const clang::SourceManager &sources) {
  const clang::SourceLocation spelling = sources.getSpellingLoc(location);
  return {sources.getFilename(spelling).str(), sources.getFileOffset(spelling),
          location.isMacroID() ? sources.getDecomposedExpansionLoc(location).second : 0};
}

Spot::Spot(clang::SourceLocation location, const clang::SourceManager &sources)
    : place(TokenPlace::of(location, sources)) {
  const llvm::StringRef text = sources.getBufferData(sources.getDecomposedSpellingLoc(location).first);
  before = text.take_front(place.offset).rtrim();
  from = text.substr(place.offset);
}

} // namespace warpcheck::frontend
