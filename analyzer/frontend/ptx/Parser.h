#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

namespace warpcheck::ptx {

struct Operand {
  enum class Kind : uint8_t {
    Name,    ///< a register, a label, `_`, or `$N` for an operand of the asm statement
    Number,  ///< `value`; a float literal is its bits
    Unary,   ///< the operator `name` over one part
    Binary,  ///< the operator `name` over two parts; `|` also pairs two destinations
    Address, ///< `[parts]`
    Vector,  ///< `{parts}`
  };
  Kind kind = Kind::Name;
  std::string name;
  int64_t value = 0;
  std::vector<Operand> parts;
};

struct Statement {
  enum class Kind : uint8_t {
    Open,        ///< `{`
    Close,       ///< `}`
    Label,       ///< `name`
    Registers,   ///< declares `operands`; a nonzero value stands for that many numbered registers
    Instruction, ///< `@guard name.modifiers operands`
  };
  Kind kind = Kind::Instruction;
  std::string name;
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;
  std::optional<Operand> guard;
};

/// Parses the text of one asm statement. Its braces need not balance, since a scope may span several.
llvm::Expected<std::vector<Statement>> parse(llvm::StringRef text);

} // namespace warpcheck::ptx
