#include "analyzer/support/Uri.h"

#include <llvm/ADT/StringExtras.h>

namespace warpcheck::support {

std::string percentEncoded(llvm::StringRef path) {
  std::string uri;
  for (char byte : path) {
    if (llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte))
      uri += byte;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return uri;
}

std::string pathOfUri(llvm::StringRef uri) {
  std::string path;
  if (!uri.consume_front("file:"))
    return path;
  if (uri.consume_front("//"))
    uri = uri.substr(uri.find('/'));
  for (std::string byte; !uri.empty();) {
    const bool isEscape =
        uri.starts_with("%") && uri.size() >= 3 && llvm::tryGetFromHex(uri.substr(1, 2), byte);
    path += isEscape ? byte.front() : uri.front();
    uri = uri.drop_front(isEscape ? 3 : 1);
  }
  return path;
}

} // namespace warpcheck::support
