#include "analyzer/support/Json.h"

#include "analyzer/support/Files.h"

namespace warpcheck::support {
namespace {

/// LLVM's parser recurses once for each level, with no limit of its own.
constexpr int kDeepestNesting = 256;

bool nestsTooDeeply(llvm::StringRef text) {
  int depth = 0;
  bool quoted = false;
  for (size_t index = 0; index < text.size() && depth <= kDeepestNesting; ++index) {
    const char byte = text[index];
    if (byte == '\\')
      ++index;
    else if (byte == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += static_cast<int>(byte == '[' || byte == '{') - static_cast<int>(byte == ']' || byte == '}');
  }
  return depth > kDeepestNesting;
}

} // namespace

llvm::Expected<llvm::json::Value> readJson(llvm::StringRef path) {
  auto text = readText(path);
  if (!text)
    return text.takeError();
  if (nestsTooDeeply(*text))
    return failure(path + " is nested too deeply");
  auto value = llvm::json::parse(asUtf8(*text));
  if (!value)
    return failure(path + " is not valid JSON: " + llvm::toString(value.takeError()));
  return value;
}

} // namespace warpcheck::support
