#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class DataLayout;
class Type;
} // namespace llvm

namespace warpcheck::ir {

/// One of the scalars, of at most 64 bits, that a value of an LLVM type is taken apart into.
struct Leaf {
  uint64_t offset; ///< in bytes
  uint8_t width;
  uint8_t flags; ///< kPointer or kFloat
};

llvm::SmallVector<Leaf, 2> leavesOf(llvm::Type *type, const llvm::DataLayout &layout);

/// An operation for each leaf of a value, the lowest first.
using Parts = llvm::SmallVector<model::OpId, 2>;

/// Appends operations to a kernel, in `block` and with `site`.
class Builder {
public:
  explicit Builder(model::Kernel &kernel) : kernel(kernel) {}

  model::OpId add(model::Op op);
  model::OpId constant(unsigned width, int64_t value, uint8_t flags = 0);
  model::OpId undefined(unsigned width);
  /// The result has the width of `a`, or 1 for a comparison.
  model::OpId binary(model::OpKind kind, model::OpId a, model::OpId b, uint8_t flags = 0);
  model::OpId select(model::OpId condition, model::OpId then, model::OpId otherwise);
  model::OpId invert(model::OpId truth) { return binary(model::OpKind::Xor, truth, constant(1, 1)); }
  model::OpId resize(model::OpId value, unsigned width, bool isSigned = false);
  model::OpId advance(model::OpId pointer, model::OpId index, int64_t stride);
  model::OpId advance(model::OpId pointer, int64_t bytes);
  /// The `leaves` of the number whose bits are `parts`, after a shift right by `shift`, which may be
  /// negative.
  Parts regroup(llvm::ArrayRef<model::OpId> parts, llvm::ArrayRef<Leaf> leaves, int64_t shift = 0,
                bool isSigned = false);
  Parts opaque(llvm::StringRef function, llvm::ArrayRef<Leaf> leaves, llvm::ArrayRef<model::OpId> operands,
               uint8_t flags = 0);
  void unmodelled(const std::string &note);
  unsigned widthOf(model::OpId id) const { return kernel.ops[id].width; }

  model::BlockId block = 0;
  model::SiteId site = model::kNone;

private:
  model::OpId bitsOf(llvm::ArrayRef<model::OpId> parts, int64_t first, unsigned width);

  model::Kernel &kernel;
  /// The operations that belong to no block, by their fields.
  llvm::DenseMap<std::pair<uint32_t, int64_t>, model::OpId> everywhere;
};

} // namespace warpcheck::ir
