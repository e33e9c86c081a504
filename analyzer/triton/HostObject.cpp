#include "analyzer/triton/HostObject.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

using smt::Term;

namespace {

constexpr int64_t kLargestSize = 0x7fffffff;
constexpr int64_t kLargestCount = int64_t{1} << 48;
constexpr int64_t kMaxRank = 16;

Object &layoutOf(Object *tensor) { return tensor->sameShape != nullptr ? *tensor->sameShape : *tensor; }

std::string spellAxis(const Object &tensor, const char *open, int64_t axis, const char *close) {
  return tensor.name + open + std::to_string(axis) + close;
}

} // namespace

Object *Objects::unknown(llvm::StringRef name, bool isInput) {
  return &objects.emplace_back(Object{.name = name.take_front(40).str(), .isInput = isInput});
}

Object *Objects::number(Term value) { return &objects.emplace_back(Object{.number = value}); }

Object *Objects::tuple(std::vector<Object *> items) {
  return &objects.emplace_back(Object{.items = std::move(items)});
}

Object *Objects::like(Object *tensor, std::optional<Element> element) {
  return &objects.emplace_back(
      Object{.name = tensor->name, .element = element, .sameShape = &layoutOf(tensor)});
}

Object *Objects::tensor(llvm::StringRef name, llvm::ArrayRef<Object *> shape, Object *source,
                        std::optional<Element> element) {
  if (shape.size() == 1 && shape[0]->shapeOf != nullptr)
    return like(shape[0]->shapeOf, element);
  Object *made = unknown(name);
  made->element = element;
  if (shape.size() == 1 && shape[0]->items)
    shape = *shape[0]->items;
  else if (shape.size() == 1 && !shape[0]->number)
    shape = {};
  if (!shape.empty() && shape.size() <= kMaxRank)
    made->rank = shape.size();
  for (const auto [axis, extent] : llvm::enumerate(shape))
    if (const Term value = numberOf(extent); !value.is(-1))
      made->sizes[static_cast<int64_t>(axis)] = value;
  if (source != nullptr && made->rank == 1 && made->sizes.empty())
    made->sizes[0] = count(source);
  if (source != nullptr)
    made->count = count(source);
  return made;
}

Term Objects::numberOf(Object *object) {
  if (!object->number)
    object->number = terms.symbol(object->name, {0, kLargestSize},
                                  smt::kArgument | (object->isInput ? 0 : smt::kApproximate));
  return *object->number;
}

Term Objects::size(Object *tensor, int64_t axis) {
  Object &layout = layoutOf(tensor);
  const auto [entry, isNew] = layout.sizes.try_emplace(axis < 0 ? axis + layout.rank.value_or(0) : axis);
  if (isNew)
    entry->second = terms.symbol(spellAxis(layout, ".shape[", axis, "]"), {1, kLargestSize}, smt::kArgument);
  return entry->second;
}

Term Objects::product(Object *tensor, int64_t firstAxis) {
  Term result = Term::constant(1);
  for (int64_t axis = std::max(firstAxis, -kMaxRank); axis < layoutOf(tensor).rank.value_or(0); ++axis)
    result = terms.mul(result, size(tensor, axis));
  return result;
}

Term Objects::stride(Object *tensor, int64_t axis) {
  Object &layout = layoutOf(tensor);
  if (axis < 0 || layout.rank)
    return product(tensor, axis + 1 + (axis < 0 ? layout.rank.value_or(0) : 0));
  const auto [entry, isNew] = layout.strides.try_emplace(axis);
  if (isNew)
    entry->second = terms.symbol(spellAxis(layout, ".stride(", axis, ")"), {1, kLargestSize}, smt::kArgument);
  return entry->second;
}

Term Objects::count(Object *tensor) {
  Object &layout = layoutOf(tensor);
  if (!layout.count)
    layout.count = terms.symbol(layout.name + ".numel()", {1, kLargestCount}, smt::kArgument);
  return *layout.count;
}

void Objects::setRank(Object *tensor, int64_t rank) {
  Object &layout = layoutOf(tensor);
  if (layout.rank || rank < 0 || rank > kMaxRank)
    return;
  layout.rank = rank;
  for (const auto &[axis, value] : std::exchange(layout.sizes, {}))
    if (const auto [entry, isNew] = layout.sizes.try_emplace(axis < 0 ? axis + rank : axis, value); !isNew)
      equalities.push_back(terms.eq(entry->second, value));
}

std::optional<std::vector<Object *>> Objects::itemsOf(Object *object, std::optional<size_t> length) {
  Object *tensor = object->shapeOf != nullptr ? object->shapeOf : object->stridesOf;
  if (tensor == nullptr)
    return object->items;
  if (length)
    setRank(tensor, static_cast<int64_t>(*length));
  const auto rank = layoutOf(tensor).rank;
  if (!rank)
    return std::nullopt;
  std::vector<Object *> items;
  items.reserve(*rank);
  for (int64_t axis = 0; axis < *rank; ++axis)
    items.push_back(number(object->shapeOf != nullptr ? size(tensor, axis) : stride(tensor, axis)));
  return items;
}

std::vector<Term> Objects::facts() {
  std::vector<Term> all = equalities;
  for (Object &tensor : objects) {
    for (const auto &[axis, value] : tensor.strides) {
      if (tensor.rank)
        all.push_back(terms.eq(value, product(&tensor, axis + 1)));
      else if (tensor.count)
        all.push_back(terms.le(terms.mul(value, size(&tensor, axis)), *tensor.count));
    }
    if (!tensor.count)
      continue;
    // Not an equality, which would ask the solver to factor numbers.
    Term known = tensor.rank ? product(&tensor, 0) : Term::constant(1);
    for (const auto &[axis, value] : tensor.sizes)
      if (!tensor.rank && axis >= -1)
        known = terms.mul(known, value);
    all.push_back(terms.le(known, *tensor.count));
    if (tensor.rank && known.range().hi < kLargestCount)
      all.push_back(terms.le(*tensor.count, known));
  }
  return all;
}

} // namespace warpcheck::triton
