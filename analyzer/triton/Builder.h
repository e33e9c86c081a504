#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/triton/Syntax.h"
#include "analyzer/triton/Types.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace warpcheck::triton {

using model::BlockId;
using model::kNone;
using model::OpId;
using model::OpKind;

/// A value in a jitted function. A block of integers is any one of its elements.
struct Value {
  enum class Kind : uint8_t { Unknown, Integer, Pointer, Tuple, Type, None };

  Kind kind = Kind::Unknown;
  OpId op = kNone;
  bool isUnsigned = false;
  bool isConstexpr = false; ///< takes the type of the other operand
  bool isBlockPointer = false;
  std::optional<Element> element; ///< of a pointer, or the type that this value names
  uint32_t base = kNone;          ///< the first parameter among an integer's addends, which may be a pointer
  std::vector<Value> items;

  bool isInteger() const { return kind == Kind::Integer; }
  bool isPointer() const { return kind == Kind::Pointer; }
  bool isScalar() const { return isInteger() || isPointer(); }
};

/// Appends operations to a kernel, typing them as Triton does.
class Builder {
public:
  explicit Builder(model::Kernel &kernel) : kernel(kernel) { kernel.blocks.emplace_back(); }

  model::Kernel &kernel;
  BlockId block = 0;          ///< kNone after a return
  model::SiteId site = kNone; ///< given to new operations

  OpId emit(OpKind kind, unsigned width, llvm::ArrayRef<OpId> operands = {}, int64_t immediate = 0);
  unsigned widthOf(const Value &value) const { return kernel.ops[value.op].width; }
  std::optional<int64_t> constantOf(const Value &value) const;

  static Value integer(OpId op, bool isUnsigned = false);
  Value literal(int64_t number);
  /// An integer about which nothing is known.
  Value opaque(unsigned width);
  Value special(model::Special which, llvm::ArrayRef<OpId> operands = {});
  Value resize(const Value &value, unsigned width, bool isUnsigned);
  /// Gives two integers their common type.
  void promote(Value &a, Value &b);
  Value truth(const Value &value);
  Value negate(const Value &condition);
  /// `symbol` is a Python operator, "min" or "max".
  Value binary(llvm::StringRef symbol, Value a, Value b);
  Value select(const Value &condition, Value a, Value b);
  /// Whether two values differ in nothing but the widths in which they are computed.
  bool areTwins(OpId a, OpId b, unsigned depth = 0) const;

  BlockId newBlock();
  void jump(BlockId to);
  /// Returns the blocks for true and for false.
  std::pair<BlockId, BlockId> branch(const Value &condition);
  OpId phi(BlockId in, const Value &like, llvm::ArrayRef<OpId> operands);

private:
  Value offset(const Value &pointer, Value index, bool backwards);
  Value compare(llvm::StringRef symbol, const Value &a, const Value &b);

  std::map<std::pair<int64_t, unsigned>, OpId> constants; ///< by value and width
};

} // namespace warpcheck::triton
