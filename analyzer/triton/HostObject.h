#pragma once

#include "analyzer/smt/Terms.h"
#include "analyzer/triton/Syntax.h"
#include "analyzer/triton/Types.h"

#include <deque>
#include <map>
#include <set>

namespace warpcheck::triton {

/// A Python value in a launcher. One that is not known becomes a number or a tensor by being used as one.
struct Object {
  std::string name;
  bool isInput = true;
  bool isFloat = false; ///< if it is a number
  bool isLiteral = false;
  std::optional<std::pair<Object *, smt::Term>> fraction; ///< this float is the one over the other
  std::optional<smt::Term> number;
  std::optional<std::vector<Object *>> items; ///< of a tuple
  Object *each = nullptr;                     ///< stands for any item of a sequence whose length is open
  bool isWhole = false;                       ///< a dictionary that has no entries but its members
  std::optional<smt::Term> bitsOf;            ///< this is the `bit_length()` of that
  std::map<std::string, Object *> members;    ///< attributes, or a dictionary's entries
  Node lambda;
  size_t depth = 0;                  ///< of the call in which the lambda was made, or the kernel named
  std::optional<smt::Term> isKernel; ///< when this is the kernel whose launches are sought
  Object *grid = nullptr;            ///< this is `kernel[grid]`
  std::optional<Element> element;    ///< of a tensor, or the type that this names
  Object *shapeOf = nullptr;         ///< this is that tensor's shape
  Object *stridesOf = nullptr;
  Object *sameShape = nullptr; ///< the tensor that holds the rest
  std::optional<int64_t> rank;
  std::map<int64_t, smt::Term> sizes; ///< by axis; negative ones while the rank is open
  std::vector<int64_t> order; ///< the axes from the outermost in memory, unless that is their own order
  std::map<int64_t, smt::Term> strides;
  std::optional<smt::Term> count;
  /// For a view with gaps, whose sizes say nothing of them: the strides that have been asked for.
  std::optional<std::map<int64_t, smt::Term>> openStrides;

  void forgetContents() {
    members.clear();
    items.reset();
    isWhole = false;
  }
};

inline std::optional<int64_t> constantOf(const Object *object) {
  return object->number && object->number->isConstant() ? std::optional(object->number->offset)
                                                        : std::nullopt;
}

/// Makes objects, and answers what PyTorch would about tensors, which are taken to be dense unless they
/// are sliced in sight.
class Objects {
public:
  explicit Objects(smt::Terms &terms) : terms(terms) {}

  Object *unknown(llvm::StringRef name, bool isInput = true);
  Object *number(smt::Term value);
  Object *floating(llvm::StringRef name);
  Object *tuple(std::vector<Object *> items);
  Object *sequenceOf(Object *each);
  /// A tensor of the same shape.
  Object *like(Object *tensor, std::optional<Element> element);
  /// `shape` holds numbers, of which one may be -1 if the elements are those of `source`; or one shape.
  Object *tensor(llvm::StringRef name, llvm::ArrayRef<Object *> shape, Object *source,
                 std::optional<Element> element);
  /// A view whose axes are `axes` of `tensor`. Null unless they are a permutation.
  Object *permuted(Object *tensor, std::vector<int64_t> axes);
  Object *transposed(Object *tensor, int64_t first, int64_t second);
  Object *contiguous(Object *tensor);
  /// A slice of the first axis, at its longest. Null unless that axis is the outermost.
  Object *rowsOf(Object *tensor, smt::Term most);

  smt::Term numberOf(Object *object);
  smt::Term size(Object *tensor, int64_t axis);
  smt::Term stride(Object *tensor, int64_t axis);
  smt::Term count(Object *tensor);
  void setRank(Object *tensor, int64_t rank);
  static void setInnermost(Object *tensor, int64_t axis);
  /// The items of a tuple or a shape. If `length` is given, a shape of open rank takes it.
  std::optional<std::vector<Object *>> itemsOf(Object *object, std::optional<size_t> length = {});
  /// Null if it is not known.
  Object *itemAt(Object *object, int64_t index);
  /// How the sizes, strides and counts that were handed out hang together.
  std::vector<smt::Term> facts();
  /// Whether `flag` tests the sizes that the tensor is made from, and yet can go either way for a tensor that
  /// needs 64-bit offsets.
  bool outgrows(Object *tensor, smt::Term flag);

private:
  smt::Term denseStride(Object *tensor, int64_t axis);
  smt::Term measure(Object &tensor, const std::string &name, int64_t largest);
  /// The tensors whose sizes make up `term`. Nothing if it rests on other values too.
  std::optional<std::set<const Object *>> measuredIn(smt::Term term) const;
  /// Of the sizes from `firstAxis` on, in the order of memory.
  smt::Term product(Object *tensor, int64_t firstAxis);

  smt::Terms &terms;
  std::deque<Object> objects;
  std::vector<smt::Term> equalities;
  std::map<const smt::Node *, const Object *> measured;
};

} // namespace warpcheck::triton
