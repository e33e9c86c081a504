#include "tools/clangd/Protocol.h"

#include <llvm/Support/ConvertUTF.h>

namespace warpcheck::clangd {
namespace {

using llvm::StringRef;
using llvm::json::Object;
using llvm::json::Value;

/// Consumes one character, and gives its columns.
int64_t takeCharacter(StringRef &text, Dialect::Unit unit) {
  const size_t bytes = std::min<size_t>(llvm::getNumBytesForUTF8(text.front()), text.size());
  text = text.drop_front(bytes);
  if (unit == Dialect::Unit::Byte)
    return static_cast<int64_t>(bytes);
  return unit == Dialect::Unit::Utf16 && bytes == 4 ? 2 : 1;
}

std::pair<int64_t, int64_t> lineAndColumnOf(const Value &range, StringRef end) {
  return {field(range, {end, "line"}).getAsInteger().value_or(0),
          field(range, {end, "character"}).getAsInteger().value_or(0)};
}

} // namespace

const Value &field(const Value &value, std::initializer_list<StringRef> keys) {
  static const Value kNull = nullptr;
  const Value *at = &value;
  for (const StringRef key : keys)
    at = at != nullptr && at->getAsObject() != nullptr ? at->getAsObject()->get(key) : nullptr;
  return at != nullptr ? *at : kNull;
}

void Dialect::readRequest(const Value &initialize) {
  const Value &abilities = field(initialize, {"capabilities", "textDocument"});
  takesRelatedPlaces = field(abilities, {"publishDiagnostics", "relatedInformation"}) == true;
  takesCodeActions = field(abilities, {"codeAction", "codeActionLiteralSupport"}) != nullptr;
}

void Dialect::readReply(const Value &initialized) {
  for (const Value *name :
       {&field(initialized, {"offsetEncoding"}), &field(initialized, {"capabilities", "positionEncoding"})})
    if (*name != nullptr)
      unit = *name == "utf-8" ? Unit::Byte : *name == "utf-32" ? Unit::CodePoint : Unit::Utf16;
}

Value Dialect::rangeOf(const report::Location &place, std::optional<size_t> length,
                       support::Sources &sources) const {
  const auto positionOf = [&](uint32_t line, size_t bytes) {
    int64_t columns = 0;
    for (StringRef before = sources.line(place.file, line).take_front(bytes); !before.empty();)
      columns += takeCharacter(before, unit);
    return Object{{"line", line - 1}, {"character", columns}};
  };
  const uint32_t first = std::max(place.line, 1U);
  const uint32_t column = std::max(place.column, 1U);
  const llvm::ArrayRef<StringRef> lines = sources.lines(place.file);
  size_t end =
      column - 1 + (length ? *length : support::tokenLength(sources.line(place.file, first), column));
  uint32_t last = first;
  for (; length && last < lines.size() && end > lines[last - 1].size(); ++last)
    end -= std::min<size_t>(end, lines[last].data() - lines[last - 1].data());
  return Object{{"start", positionOf(first, column - 1)}, {"end", positionOf(last, end)}};
}

void Dialect::applyChange(const Value &change, std::string &text) const {
  const StringRef inserted = field(change, {"text"}).getAsString().value_or("");
  const Value &range = field(change, {"range"});
  const auto offsetOf = [&](StringRef end) {
    auto [line, column] = lineAndColumnOf(range, end);
    StringRef rest = text;
    for (; line > 0 && !rest.empty(); --line) {
      rest = rest.substr(rest.find_first_of("\r\n"));
      rest = rest.substr(rest.starts_with("\r\n") ? 2 : 1);
    }
    while (column > 0 && rest.find_first_of("\r\n") != 0 && !rest.empty())
      column -= takeCharacter(rest, unit);
    return text.size() - rest.size();
  };
  if (range == nullptr)
    text = inserted;
  else
    text.replace(offsetOf("start"), offsetOf("end") - offsetOf("start"), inserted.str());
}

bool overlap(const Value &oneRange, const Value &otherRange) {
  return lineAndColumnOf(oneRange, "start") <= lineAndColumnOf(otherRange, "end") &&
         lineAndColumnOf(otherRange, "start") <= lineAndColumnOf(oneRange, "end");
}

} // namespace warpcheck::clangd
