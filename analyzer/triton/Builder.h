#pragma once

#include "analyzer/triton/Lowered.h"
#include "analyzer/triton/Value.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace warpcheck::triton {

using model::BlockId;
using model::OpKind;

/// Appends operations to a kernel, typing them as Triton does, and records the uses of their operands.
class Builder {
public:
  explicit Builder(Lowered &lowered) : lowered(lowered), kernel(lowered.kernel) {
    kernel.blocks.emplace_back();
  }

  Lowered &lowered;
  model::Kernel &kernel;
  BlockId block = 0;            ///< kNone after a return
  model::SiteId site = kNone;   ///< given to new operations
  Node function;                ///< the kernel or the helper that is being lowered
  model::SiteId caller = kNone; ///< of that helper

  model::SiteId siteOf(Node node);
  void moveTo(Node node) { site = siteOf(node); }
  void addGap(Node where, const llvm::Twine &what);
  /// Names an integer after the variable that it is given to.
  void nameVariable(const Value &value, llvm::StringRef name);
  /// Names an integer as the first product that it is a factor of spells it, which goes before any variable.
  void nameFactor(const Value &value, Node spelling);

  UseId addUse(const Value &value, Use use);
  /// The same value as a new use, and so for each item of a tuple.
  Value passOn(Value value, const Use &use);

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
  void adaptConstexpr(Value &number, const Value &tensor);
  void promote(Value &a, Value &b);
  Value truth(const Value &value);
  Value negate(const Value &condition);
  /// `symbol` is a Python operator, "min" or "max".
  Value binary(llvm::StringRef symbol, Value a, Value b);
  Value select(const Value &condition, Value a, Value b);
  void assume(const Value &condition);

  BlockId newBlock();
  void jump(BlockId to);
  /// Returns the blocks for true and for false.
  std::pair<BlockId, BlockId> branch(const Value &condition);
  OpId phi(BlockId in, const Value &like, llvm::ArrayRef<OpId> operands);

private:
  Value offset(const Value &pointer, Value index, bool backwards);
  UseId useOf(const Value &value);
  Value compare(llvm::StringRef symbol, const Value &a, const Value &b);

  std::map<std::pair<int64_t, unsigned>, OpId> constants; ///< by value and width
  size_t factorNames = 0;                                 ///< at the front of the names
};

} // namespace warpcheck::triton
