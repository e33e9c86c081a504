#include "analyzer/frontend/ptx/Parser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>

#include <array>

namespace warpcheck::ptx {
namespace {

/// Bounds the recursion here and in whatever walks an operand.
constexpr unsigned kMaxDepth = 64;
/// Loosest first.
constexpr std::array<std::array<llvm::StringRef, 2>, 6> kOperators{
    {{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/"}}};

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%' || c == '.'; }

std::optional<int64_t> numberIn(llvm::StringRef word) {
  uint64_t bits = 0;
  if (word.consume_front_insensitive("0f") || word.consume_front_insensitive("0d"))
    return word.getAsInteger(16, bits) ? std::nullopt : std::optional<int64_t>(bits);
  word.consume_back("U");
  if (!word.getAsInteger(0, bits))
    return bits;
  double real = 0;
  if (word.getAsDouble(real))
    return std::nullopt;
  return llvm::bit_cast<uint32_t>(static_cast<float>(real));
}

class Parser {
public:
  explicit Parser(llvm::StringRef text) : source(text), rest(text) {}

  llvm::Expected<std::vector<Statement>> run() {
    for (skipBlanks(); !rest.empty(); skipBlanks())
      statement();
    if (!error.empty())
      return llvm::createStringError(error);
    return std::move(statements);
  }

private:
  void fail(const llvm::Twine &expected) {
    if (error.empty())
      error = ("expected " + expected +
               (rest.empty() ? " at the end" : " at '" + rest.take_front(20).split('\n').first.str() + "'"))
                  .str();
    rest = {};
  }

  void skipBlanks() {
    for (rest = rest.ltrim(); rest.starts_with("//") || rest.starts_with("/*"); rest = rest.ltrim())
      rest = rest.drop_front(2).split(rest[1] == '/' ? "\n" : "*/").second;
  }

  bool accept(llvm::StringRef token) {
    skipBlanks();
    return rest.consume_front(token);
  }

  void expect(llvm::StringRef token) {
    if (!accept(token))
      fail("'" + token + "'");
  }

  llvm::StringRef word() {
    skipBlanks();
    size_t length = 0;
    while (length < rest.size() && (isWordCharacter(rest[length]) || rest.substr(length).starts_with("::")))
      length += rest[length] == ':' ? 2 : 1;
    const llvm::StringRef result = rest.take_front(length);
    rest = rest.drop_front(length);
    if (result.empty())
      fail("a name or a number");
    return result;
  }

  /// A word may hold several modifiers, and blanks may stand before any of them.
  void readMnemonic(llvm::StringRef first, Statement &into) {
    std::string whole = first.str();
    // An operand may follow its mnemonic with no blank.
    if (const size_t operand = first.find_first_of("$%"); operand != llvm::StringRef::npos) {
      rest = source.drop_front(first.data() - source.data() + operand);
      whole.resize(operand);
    }
    for (skipBlanks(); rest.starts_with("."); skipBlanks())
      whole += word();
    for (const llvm::StringRef part : llvm::split(llvm::StringRef(whole).ltrim('.'), '.'))
      (into.name.empty() ? into.name : into.modifiers.emplace_back()) = part.str();
    if (into.name.empty())
      fail("an instruction");
  }

  void statement() {
    if (accept(";"))
      return;
    Statement &next = statements.emplace_back();
    if (accept("{")) {
      next.kind = Statement::Kind::Open;
    } else if (accept("}")) {
      next.kind = Statement::Kind::Close;
    } else if (accept(".pragma")) {
      statements.pop_back();
      rest = rest.split(';').second;
    } else {
      if (accept("@"))
        next.guard = primary(0);
      instruction(next);
    }
  }

  void instruction(Statement &next) {
    const llvm::StringRef first = word();
    if (accept(":")) {
      next = {.kind = Statement::Kind::Label, .name = first.str()};
      return;
    }
    readMnemonic(first, next);
    if (next.name == "reg") {
      registers(next);
      return;
    }
    if (accept(";"))
      return;
    next.operands = list(0);
    expect(";");
  }

  void registers(Statement &next) {
    next.kind = Statement::Kind::Registers;
    do {
      Operand &declared = next.operands.emplace_back(Operand{.name = word().str()});
      if (accept("<")) {
        declared.value = numberIn(word()).value_or(0);
        expect(">");
      }
    } while (accept(","));
    expect(";");
  }

  std::vector<Operand> list(unsigned depth) {
    std::vector<Operand> operands;
    do
      operands.push_back(expression(0, depth));
    while (accept(","));
    return operands;
  }

  Operand expression(size_t level, unsigned depth) {
    if (level == kOperators.size())
      return primary(depth);
    Operand left = expression(level + 1, depth);
    while (true) {
      const auto *found = llvm::find_if(
          kOperators[level], [&](llvm::StringRef token) { return !token.empty() && accept(token); });
      if (found == kOperators[level].end())
        return left;
      Operand both{.kind = Operand::Kind::Binary, .name = found->str()};
      both.parts.push_back(std::move(left));
      both.parts.push_back(expression(level + 1, ++depth));
      left = std::move(both);
    }
  }

  Operand enclosed(Operand::Kind kind, llvm::StringRef closer, unsigned depth) {
    Operand result{.kind = kind, .parts = list(depth + 1)};
    expect(closer);
    return result;
  }

  Operand primary(unsigned depth) {
    if (depth > kMaxDepth)
      fail("a simpler operand");
    if (accept("["))
      return enclosed(Operand::Kind::Address, "]", depth);
    if (accept("{"))
      return enclosed(Operand::Kind::Vector, "}", depth);
    if (accept("(")) {
      Operand inner = enclosed(Operand::Kind::Vector, ")", depth);
      return inner.parts.size() == 1 ? std::move(inner.parts[0]) : std::move(inner);
    }
    for (const char *sign : {"!", "-", "~"})
      if (accept(sign))
        return {.kind = Operand::Kind::Unary, .name = sign, .parts = {primary(depth + 1)}};
    const llvm::StringRef text = word();
    if (text.empty() || !llvm::isDigit(text[0]))
      return {.name = text.str()};
    const std::optional<int64_t> number = numberIn(text);
    if (!number)
      fail("a number");
    return {.kind = Operand::Kind::Number, .value = number.value_or(0)};
  }

  llvm::StringRef source;
  llvm::StringRef rest;
  std::string error;
  std::vector<Statement> statements;
};

} // namespace

llvm::Expected<std::vector<Statement>> parse(llvm::StringRef text) { return Parser(text).run(); }

} // namespace warpcheck::ptx
