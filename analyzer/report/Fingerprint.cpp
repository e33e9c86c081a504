#include "analyzer/report/Fingerprint.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::report {

std::string fingerprintOf(const Finding &finding, support::Sources &sources) {
  llvm::StringRef line = sources.line(finding.location.file, finding.location.line);
  line.consume_front(support::kByteOrderMark);
  // In Python, `//` divides.
  line = line.split(llvm::sys::path::extension(finding.location.file) == ".py" ? "#" : "//").first;
  std::string key = finding.rule + '\n' + finding.kernel + '\n';
  llvm::copy_if(line, std::back_inserter(key), [](char byte) { return !llvm::isSpace(byte); });
  return llvm::utohexstr(llvm::xxh3_64bits(key), /*LowerCase=*/true, /*Width=*/16);
}

} // namespace warpcheck::report
