#include "analyzer/embedded/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::embedded {
namespace {

using llvm::StringRef;

/// Takes the escape that `rest` begins with, and gives its value. Those by number are left to C++, which
/// reads them alike in the only places where they make sense.
std::optional<StringRef> takeEscape(StringRef &rest) {
  constexpr auto kEscapes = std::to_array<std::pair<StringRef, StringRef>>({{"\\\n", ""},
                                                                            {"\\\r\n", ""},
                                                                            {"\\\\", "\\"},
                                                                            {"\\'", "'"},
                                                                            {"\\\"", "\""},
                                                                            {"\\n", "\n"},
                                                                            {"\\t", "\t"},
                                                                            {"\\r", " "}});
  for (const auto &[escape, value] : kEscapes)
    if (rest.consume_front(escape))
      return value;
  return std::nullopt;
}

} // namespace

bool Text::appendLiteral(triton::Node string) {
  if (llvm::any_of(string.children(), [](triton::Node part) { return part.is("interpolation"); }))
    return false;
  const StringRef opening = string.child(0).text();
  const bool raw = opening.contains_insensitive('r');
  const bool formatted = opening.contains_insensitive('f');
  const size_t quotes = opening.size() - opening.find_first_of("'\"");
  Origin origin{&string.module(), string.start().first,
                string.start().second + static_cast<uint32_t>(opening.size()), false, quotes > 1};
  for (StringRef rest = string.text().drop_front(opening.size()).drop_back(quotes); !rest.empty();) {
    const StringRef before = rest;
    std::optional<StringRef> value = raw ? std::nullopt : takeEscape(rest);
    if (!value) {
      value = rest.take_front();
      rest = rest.drop_front(formatted && (rest.starts_with("{{") || rest.starts_with("}}")) ? 2 : 1);
    }
    const StringRef written = before.drop_back(rest.size());
    origin.verbatim = written == *value;
    for (const char byte : *value)
      append(byte, origin);
    origin.line += written.ends_with("\n") ? 1 : 0;
    origin.column = written.ends_with("\n") ? 1 : origin.column + written.size();
  }
  return true;
}

void Text::appendFor(triton::Node node, StringRef text) {
  for (const char byte : text)
    append(byte, {&node.module(), node.start().first, node.start().second});
}

void Text::append(char byte, Origin origin) {
  contents += byte;
  origins.push_back(origin);
  if (byte == '\n')
    lineStarts.push_back(contents.size());
}

size_t Text::offsetOf(uint32_t line, uint32_t column) const {
  if (line >= lineStarts.size())
    return contents.size() - 1;
  return std::min(lineStarts[line - 1] + std::max(column, 1U), lineStarts[line]) - 1;
}

report::Location Text::placeOf(uint32_t line, uint32_t column) const {
  const Origin &origin = origins[offsetOf(line, column)];
  return {origin.module->path, origin.line, origin.column};
}

bool Text::canTake(const report::Edit &edit) const {
  const auto span = llvm::ArrayRef(origins)
                        .drop_front(offsetOf(edit.location.line, edit.location.column))
                        .take_front(std::max(edit.length, 1U));
  const Origin &first = span.front();
  const bool unbroken =
      span.back().line == first.line && span.back().column == first.column + span.size() - 1;
  return unbroken && llvm::all_of(span, std::mem_fn(&Origin::verbatim)) &&
         edit.text.find_first_of(first.multiline ? "\\'\"{}" : "\\'\"{}\n") == std::string::npos;
}

} // namespace warpcheck::embedded
