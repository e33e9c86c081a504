#include "analyzer/support/Files.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace warpcheck::support {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeTo(llvm::raw_fd_ostream &out, llvm::StringRef contents) {
  out << contents;
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error;
}

/// For a pipe or a device, which cannot be replaced.
std::error_code writeInPlace(llvm::StringRef path, llvm::StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  return error ? error : writeTo(out, contents);
}

std::error_code replace(const std::string &path, llvm::StringRef contents) {
  auto temporary = fs::TempFile::create(path + ".tmp-%%%%%%%%");
  if (!temporary)
    return llvm::errorToErrorCode(temporary.takeError());
  llvm::raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
  std::error_code error = writeTo(out, contents);
  if (auto permissions = fs::getPermissions(path); permissions && !error)
    error = fs::setPermissions(temporary->FD, *permissions);
  if (!error)
    return llvm::errorToErrorCode(temporary->keep(path));
  llvm::consumeError(temporary->discard());
  return error;
}

} // namespace

llvm::Expected<std::string> readSource(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return failure("cannot read " + path + ": " + buffer.getError().message());
  llvm::StringRef bytes = (*buffer)->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    return failure(path + " is saved as UTF-16; save it as UTF-8");
  if (bytes.contains('\0'))
    return failure(path + " holds NUL bytes: it is a binary file, or UTF-16 that must be saved as UTF-8");
  return bytes.str();
}

llvm::Expected<std::string> readText(llvm::StringRef path) {
  auto text = readSource(path);
  if (text && text->starts_with(kByteOrderMark))
    text->erase(0, kByteOrderMark.size());
  return text;
}

llvm::Error writeAtomically(llvm::StringRef path, llvm::StringRef contents) {
  bool special = fs::exists(path) && !fs::is_regular_file(path);
  if (std::error_code error = special ? writeInPlace(path, contents) : replace(canonicalPath(path), contents))
    return failure("cannot write " + path + ": " + error.message());
  return llvm::Error::success();
}

std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory) {
  llvm::SmallString<256> absolute(path);
  if (!directory.empty())
    llvm::sys::path::make_absolute(directory, absolute);
  if (fs::make_absolute(absolute))
    return path.str();
  if (llvm::SmallString<256> real; !fs::real_path(absolute, real))
    return real.str().str();
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

llvm::StringRef relativeTo(llvm::StringRef path, llvm::StringRef directory) {
  llvm::StringRef rest = path;
  return !directory.empty() && rest.consume_front(directory.rtrim('/')) && rest.consume_front("/") ? rest
                                                                                                   : path;
}

std::string findUpwards(llvm::StringRef directory, llvm::StringRef name) {
  for (; !directory.empty(); directory = llvm::sys::path::parent_path(directory)) {
    llvm::SmallString<256> candidate(directory);
    llvm::sys::path::append(candidate, name);
    if (fs::exists(candidate))
      return candidate.str().str();
  }
  return {};
}

} // namespace warpcheck::support
