#pragma once

#include <clang/Basic/Diagnostic.h>

namespace warpcheck::frontend {

/// Instantiates kernel templates on request, by taking their addresses after the end of the main file.
class Instantiations {
public:
  /// Must be made before the main file is entered.
  Instantiations(clang::SourceManager &sources, llvm::ArrayRef<std::string> requests);

  /// Requests are made for a whole project, so it is no error that this unit lacks one of the templates.
  bool concernsAnotherUnit(const clang::Diagnostic &diagnostic);

private:
  /// Offsets in the main file.
  struct Request {
    size_t begin = 0;
    size_t nameEnd = 0;
    size_t end = 0;
    bool undeclared = false;
  };
  std::vector<Request> requests;
};

/// The main file's text as it was written.
llvm::StringRef withoutInstantiations(llvm::StringRef text);

} // namespace warpcheck::frontend
