#include "analyzer/support/Sources.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace warpcheck::support {
namespace {

bool isInWord(char byte) { return llvm::isAlnum(byte) || byte == '_' || !llvm::isASCII(byte); }

} // namespace

const Sources::File &Sources::load(llvm::StringRef path) {
  if (!files.contains(path))
    set(path, llvm::expectedToOptional(readSource(path)).value_or(""));
  return files[path];
}

void Sources::set(llvm::StringRef path, std::string text) {
  File &file = files[path] = {std::move(text)};
  for (llvm::StringRef rest = file.text; !rest.empty();) {
    file.lines.push_back(rest.substr(0, rest.find_first_of("\r\n")));
    rest = rest.drop_front(file.lines.back().size());
    rest = rest.substr(rest.starts_with("\r\n") ? 2 : 1);
  }
}

llvm::ArrayRef<llvm::StringRef> Sources::lines(llvm::StringRef path) { return load(path).lines; }

llvm::StringRef Sources::line(llvm::StringRef path, uint32_t number) {
  auto all = lines(path);
  return number >= 1 && number <= all.size() ? all[number - 1] : llvm::StringRef();
}

uint32_t tokenLength(llvm::StringRef line, uint32_t column) {
  return std::max<uint32_t>(line.substr(column - 1).take_while(isInWord).size(), 1);
}

void forEachWord(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef)> visit) {
  for (; !(text = text.drop_until(isInWord)).empty(); text = text.drop_while(isInWord))
    visit(text.take_while(isInWord));
}

std::string suggestion(llvm::StringRef word, llvm::ArrayRef<std::string> candidates) {
  const auto distance = [&](llvm::StringRef candidate) { return word.edit_distance_insensitive(candidate); };
  const auto *nearest = std::ranges::min_element(candidates, {}, distance);
  return nearest != candidates.end() && distance(*nearest) <= std::max<size_t>(2, word.size() / 3)
             ? "; did you mean '" + *nearest + "'?"
             : "";
}

std::string printable(llvm::StringRef text) {
  std::string result;
  while (!text.empty()) {
    const llvm::UTF8 *next = text.bytes_begin();
    llvm::UTF32 point = 0;
    bool valid = llvm::convertUTF8Sequence(&next, text.bytes_end(), &point, llvm::strictConversion) ==
                 llvm::conversionOK;
    size_t length = valid ? next - text.bytes_begin() : 1;
    if (!valid)
      result += "<" + llvm::toHex(text.take_front()) + ">";
    else if (point == '\t' || point == '\n' || llvm::sys::unicode::isPrintable(static_cast<int>(point)))
      result += text.take_front(length);
    else
      result += "<U+" + llvm::utohexstr(point, /*LowerCase=*/false, /*Width=*/4) + ">";
    text = text.drop_front(length);
  }
  return result;
}

} // namespace warpcheck::support
