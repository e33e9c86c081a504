#pragma once

#include "analyzer/model/Operation.h"
#include "analyzer/triton/Syntax.h"

#include <vector>

namespace warpcheck::triton {

using UseId = uint32_t;

/// One step that an integer's type takes through the source. The model cannot tell what a cast would change:
/// it drops floats and stored values, and makes one value of all the readings of a variable. So each
/// evaluation of an expression is a use of its own, and counts as observed until something whose meaning is
/// known takes it as an operand. What the front end does not understand is thus never retyped.
struct Use {
  enum class Kind : uint8_t {
    Expression, ///< `node` has the type of the operand, if there is one
    Variable,   ///< `name` is assigned in the function `node`
    Parameter,  ///< the same, by a call
    Return,     ///< from the function `node`
    Entry,      ///< `name` goes into the loop or branch `node`, which assigns it
    Arithmetic, ///< `name` is the operator; one wide operand widens it
    Counter,    ///< the variable of a range, from its start, stop and step
    Choice,     ///< one of the operands, chosen when the kernel is compiled
    Join,       ///< one of the operands, which Triton wants to have one type
    Conversion, ///< to the type that `node` spells; it keeps the number
    Comparison,
    Stored,   ///< converted to the type of the tensor
    Address,  ///< added to a pointer
    Position, ///< an offset of a block pointer, a descriptor or a buffer, which must have 32 bits
  };

  Kind kind = Kind::Expression;
  Node node;
  llvm::StringRef name;
  llvm::SmallVector<UseId, 2> operands;
  model::OpId op = model::kNone; ///< its value, if that is an integer
  bool isUnsigned = false;
  bool isObserved = false;
};

/// Operands come before their users, but for those that a loop brings back.
class Uses {
public:
  UseId add(Use use) {
    const auto operands = std::exchange(use.operands, {});
    all.push_back(std::move(use));
    for (const UseId operand : operands)
      addOperand(all.size() - 1, operand);
    return all.size() - 1;
  }
  void addOperand(UseId user, UseId operand) {
    if (operand != model::kNone)
      all[user].operands.push_back(operand);
    setObserved(operand, false);
  }
  void setObserved(UseId use, bool isObserved) {
    if (use != model::kNone)
      all[use].isObserved = isObserved;
  }

  const Use &operator[](UseId use) const { return all[use]; }
  UseId size() const { return all.size(); }
  auto begin() const { return all.begin(); }
  auto end() const { return all.end(); }

private:
  std::vector<Use> all;
};

} // namespace warpcheck::triton
