#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace warpcheck::support {

/// An error whose message is ready for the user.
inline llvm::Error failure(const llvm::Twine &message) { return llvm::createStringError(message); }

inline constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// The bytes of a text file. UTF-16 and binary files are errors that name the cause.
llvm::Expected<std::string> readSource(llvm::StringRef path);

/// The same, without a leading byte order mark.
llvm::Expected<std::string> readText(llvm::StringRef path);

/// Replaces the file in one step, through symbolic links and keeping its permissions.
llvm::Error writeAtomically(llvm::StringRef path, llvm::StringRef contents);

/// An absolute path without dots or symbolic links. `directory` defaults to the current one.
std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory = {});

/// `path` as seen from `directory` if it lies inside, or else unchanged. Both are canonical.
llvm::StringRef relativeTo(llvm::StringRef path, llvm::StringRef directory);

/// The path of `name` in `directory` or in the nearest folder above it that has one; empty if none does.
std::string findUpwards(llvm::StringRef directory, llvm::StringRef name);

} // namespace warpcheck::support
