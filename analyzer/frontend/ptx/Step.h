#pragma once

#include "analyzer/frontend/ptx/Emitter.h"
#include "analyzer/frontend/ptx/Parser.h"

#include <llvm/ADT/StringMap.h>

namespace warpcheck::ptx {

/// The registers in scope, outermost first.
using Scopes = std::vector<llvm::StringMap<llvm::AllocaInst *>>;

/// A type modifier such as `.s32`.
struct Type {
  uint8_t width = 32;
  bool isSigned = false;
  bool isFloat = false;
};

std::optional<Type> typeNamed(llvm::StringRef modifier);

/// One instruction while it is lowered: its modifiers, and access to its operands by position. An operand
/// that is missing or makes no sense reads as undefined and makes the step malformed.
class Step {
public:
  Step(const Statement &statement, Emitter &emitter, const Scopes &scopes)
      : emitter(emitter), statement(statement), scopes(scopes) {}

  llvm::StringRef opcode() const { return statement.name; }
  llvm::ArrayRef<std::string> modifiers() const { return statement.modifiers; }
  std::string mnemonic() const;
  bool has(llvm::StringRef modifier) const;
  /// model::kSharedSpace if the instruction names a shared state space, or else 0.
  uint8_t spaceFlag() const;
  /// The position in `choices` of the first one that is among the modifiers.
  std::optional<unsigned> choice(std::initializer_list<llvm::StringRef> choices) const;
  /// Among the type modifiers; `.b32` if there are fewer.
  Type type(unsigned position = 0) const;
  model::Ordering ordering(model::Ordering otherwise) const;
  model::Scope scope(model::Scope otherwise) const;

  size_t operandCount() const { return statement.operands.size(); }
  const Operand &operand(size_t index);
  /// The parts of a vector or of a pair of destinations, or else the operand alone.
  llvm::ArrayRef<Operand> elements(size_t index);

  /// With width 0, at the width of the register.
  Value read(const Operand &source, unsigned width);
  Value in(size_t index, unsigned width) { return read(operand(index), width); }
  Value in(size_t index) { return in(index, type().width); }
  /// Every register and number in the operands from `first` on.
  llvm::SmallVector<Value, 8> inputsFrom(size_t first);
  Value address(size_t index);
  unsigned widthOf(const Operand &destination);
  void write(const Operand &destination, Value value, bool isSigned = false);
  /// Writes the first operand; the second value goes to the predicate of a pair `d|p`.
  void out(Value value, llvm::function_ref<Value()> second = nullptr);
  /// Fills the first operand with uninterpreted functions of `inputs`.
  void outOpaque(llvm::ArrayRef<Value> inputs, uint8_t flags);

  bool malformed() const { return isMalformed; }

  Emitter &emitter;

private:
  llvm::AllocaInst *find(llvm::StringRef name) const;
  Value evaluate(const Operand &expression, unsigned width);
  Value reject(unsigned width);

  const Statement &statement;
  const Scopes &scopes;
  bool isMalformed = false;
};

} // namespace warpcheck::ptx
