#pragma once

#include "analyzer/triton/Modules.h"
#include "analyzer/triton/Types.h"
#include "analyzer/triton/Uses.h"

namespace warpcheck::triton {

using model::kNone;
using model::OpId;

/// A value in a jitted function. A block of integers is any one of its elements.
struct Value {
  enum class Kind : uint8_t {
    Unknown,
    Integer,
    Pointer,
    Tuple,
    Type,
    None,
    OnChip, ///< Gluon's descriptor of shared or tensor memory
    Function,
  };

  Kind kind = Kind::Unknown;
  OpId op = kNone;
  bool isUnsigned = false;
  bool isConstexpr = false; ///< takes the type of the other operand
  bool isBlockPointer = false;
  std::optional<Element> element; ///< of a pointer, or the type that this value names
  uint32_t base = kNone;          ///< the first parameter among an integer's addends, which may be a pointer
  UseId use = kNone;
  const Function *function = nullptr;
  std::vector<Value> items;
  Node type; ///< of a tuple whose items are the fields of that class
  /// Set for a float: the integers that it was computed from, as a coordinate is that gets scaled.
  std::optional<llvm::SmallVector<OpId, 2>> floated;

  bool isInteger() const { return kind == Kind::Integer; }
  bool isPointer() const { return kind == Kind::Pointer; }
  bool isScalar() const { return isInteger() || isPointer(); }
  bool isTuple() const { return kind == Kind::Tuple; }
};

/// A call whose arguments have been evaluated. A method's object is the first.
struct Call {
  struct Argument {
    llvm::StringRef keyword;
    Node node;
    Value value;
  };

  Node node;
  std::vector<Argument> arguments; ///< the positional ones first

  const Argument *find(size_t position, llvm::StringRef keyword) const {
    for (const Argument &argument : arguments)
      if (!keyword.empty() && argument.keyword == keyword)
        return &argument;
    return position < arguments.size() && arguments[position].keyword.empty() ? &arguments[position]
                                                                              : nullptr;
  }
  /// None if it is left out.
  Value get(size_t position, llvm::StringRef keyword = {}) const {
    const Argument *argument = find(position, keyword);
    return argument != nullptr ? argument->value : Value{.kind = Value::Kind::None};
  }
};

} // namespace warpcheck::triton
