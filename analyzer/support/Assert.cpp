#include "analyzer/support/Assert.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace warpcheck::support {

void failAssertion(const char *invariant, std::source_location place) {
  llvm::errs() << "warpcheck: internal error at " << llvm::sys::path::filename(place.file_name()) << ':'
               << place.line() << ": expected that " << invariant << '\n';
  std::abort();
}

} // namespace warpcheck::support
