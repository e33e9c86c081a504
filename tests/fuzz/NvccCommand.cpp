#include "analyzer/command/Flags.h"

#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>

/// The input is a command, and also the text of the response file /r. Whatever it says, no flag that loads
/// code or writes a file may come out.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace warpcheck::command;
  const std::string text(data, data + size);
  llvm::vfs::InMemoryFileSystem files;
  files.addFile("/r", 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  auto flags = llvm::expectedToOptional(translateFlags(splitWords(text), "/", files));
  if (!flags)
    return 0;
  for (llvm::StringRef flag : flags->clang)
    if (!flag.starts_with("-") || flag.starts_with("-o") || flag.starts_with("-fplugin") || flag == "-Xclang")
      std::abort();
  return 0;
}
