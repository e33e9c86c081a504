#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/triton/Modules.h"

namespace warpcheck::embedded {

/// C++ text that is put together from Python strings, and knows where each of its bytes was written.
class Text {
public:
  /// Adds the value of a string literal. Returns false if a part of it is computed.
  bool appendLiteral(triton::Node string);
  /// Adds text that is written nowhere, and stands for this node.
  void appendFor(triton::Node node, llvm::StringRef text);

  const std::string &bytes() const { return contents; }

  /// The place in Python of a place in this text. A column past the line's end stands for that end.
  report::Location placeOf(uint32_t line, uint32_t column) const;
  /// Whether the Python string changes in the same way if the edit is made at placeOf().
  bool canTake(const report::Edit &edit) const;

private:
  struct Origin {
    const triton::Module *module = nullptr;
    uint32_t line = 0;
    uint32_t column = 0;
    bool verbatim = false;
    bool multiline = false; ///< between triple quotes
  };
  void append(char byte, Origin origin);
  size_t offsetOf(uint32_t line, uint32_t column) const;

  std::string contents;
  std::vector<Origin> origins;
  std::vector<size_t> lineStarts{0};
};

} // namespace warpcheck::embedded
