#include "analyzer/triton/HostObject.h"

#include "analyzer/smt/Solver.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace warpcheck::triton {

using smt::Term;

namespace {

constexpr int64_t kLargestSize = 0x7fffffff;
constexpr int64_t kLargestCount = int64_t{1} << 48;
constexpr int64_t kMaxRank = 16;

Object &layoutOf(Object *tensor) { return tensor->sameShape != nullptr ? *tensor->sameShape : *tensor; }

std::vector<int64_t> firstAxes(int64_t rank) {
  const auto axes = llvm::seq(rank);
  return {axes.begin(), axes.end()};
}

std::string spellAxis(const Object &tensor, const char *open, int64_t axis, const char *close) {
  return tensor.name + open + std::to_string(axis) + close;
}

} // namespace

Object *Objects::unknown(llvm::StringRef name, bool isInput) {
  return &objects.emplace_back(Object{.name = name.take_front(40).str(), .isInput = isInput});
}

Object *Objects::number(Term value) { return &objects.emplace_back(Object{.number = value}); }

Object *Objects::floating(llvm::StringRef name) {
  Object *value = unknown(name, false);
  value->isFloat = true;
  return value;
}

Object *Objects::tuple(std::vector<Object *> items) {
  return &objects.emplace_back(Object{.items = std::move(items)});
}

Object *Objects::sequenceOf(Object *each) { return &objects.emplace_back(Object{.each = each}); }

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

Object *Objects::rowsOf(Object *tensor, Term most) {
  const Object &layout = layoutOf(tensor);
  if (layout.rank == 0 || !layout.order.empty() || (!layout.rank && layout.sizes.empty()))
    return nullptr;
  Object &view =
      objects.emplace_back(Object{.name = tensor->name, .element = tensor->element, .rank = layout.rank});
  for (int64_t axis = 0; axis < layout.rank.value_or(1); ++axis)
    size(tensor, axis);
  // While the rank is open, the view shares only the measures that have been asked for.
  view.sizes = layout.sizes;
  view.strides = layout.strides;
  view.sizes[0] = terms.min(view.sizes[0], most);
  return &view;
}

Object *Objects::permuted(Object *tensor, std::vector<int64_t> axes) {
  const int64_t rank = std::ssize(axes);
  for (int64_t &axis : axes)
    axis += axis < 0 ? rank : 0;
  setRank(tensor, rank);
  const Object &layout = layoutOf(tensor);
  if (layout.rank != rank || !std::ranges::is_permutation(axes, firstAxes(rank)))
    return nullptr;
  Object &view = objects.emplace_back(Object{.name = tensor->name, .element = tensor->element, .rank = rank});
  for (const auto [position, axis] : llvm::enumerate(axes))
    view.sizes[static_cast<int64_t>(position)] = size(tensor, axis);
  for (const int64_t axis : layout.order.empty() ? firstAxes(rank) : layout.order)
    view.order.push_back(llvm::find(axes, axis) - axes.begin());
  view.count = layout.count;
  return &view;
}

Object *Objects::transposed(Object *tensor, int64_t first, int64_t second) {
  const int64_t rank = layoutOf(tensor).rank.value_or(0);
  if (std::min(first, second) < -rank || std::max(first, second) >= rank)
    return nullptr;
  std::vector<int64_t> axes = firstAxes(rank);
  std::swap(axes[(first + rank) % rank], axes[(second + rank) % rank]);
  return permuted(tensor, std::move(axes));
}

Object *Objects::contiguous(Object *tensor) {
  const Object &layout = layoutOf(tensor);
  if (layout.order.empty())
    return like(tensor, tensor->element);
  Object *copy = permuted(tensor, firstAxes(std::ssize(layout.order)));
  copy->order.clear();
  return copy;
}

Term Objects::numberOf(Object *object) {
  if (!object->number)
    object->number = terms.symbol(object->name, {0, kLargestSize},
                                  smt::kArgument | (object->isInput ? 0 : smt::kApproximate));
  return *object->number;
}

Term Objects::measure(Object &tensor, const std::string &name, int64_t largest) {
  const Term symbol = terms.symbol(name, {1, largest}, smt::kArgument);
  measured[symbol.base] = &tensor;
  return symbol;
}

Term Objects::size(Object *tensor, int64_t axis) {
  Object &layout = layoutOf(tensor);
  const auto [entry, isNew] = layout.sizes.try_emplace(axis < 0 ? axis + layout.rank.value_or(0) : axis);
  if (isNew)
    entry->second = measure(layout, spellAxis(layout, ".shape[", axis, "]"), kLargestSize);
  return entry->second;
}

Term Objects::product(Object *tensor, int64_t firstAxis) {
  const std::vector<int64_t> &order = layoutOf(tensor).order;
  Term result = Term::constant(1);
  for (int64_t axis = std::max(firstAxis, -kMaxRank); axis < layoutOf(tensor).rank.value_or(0); ++axis)
    result = terms.mul(result, size(tensor, order.empty() ? axis : order[axis]));
  return result;
}

Term Objects::denseStride(Object *tensor, int64_t axis) {
  const Object &layout = layoutOf(tensor);
  axis += axis < 0 ? layout.rank.value_or(0) : 0;
  return product(tensor,
                 1 + (layout.order.empty() ? axis : llvm::find(layout.order, axis) - layout.order.begin()));
}

Term Objects::stride(Object *tensor, int64_t axis) {
  Object &layout = layoutOf(tensor);
  const bool isOpen = tensor->openStrides && axis != -1 && axis + 1 != layout.rank;
  if (!isOpen && (axis < 0 || layout.rank))
    return denseStride(tensor, axis);
  const auto [entry, isNew] = (isOpen ? *tensor->openStrides : layout.strides).try_emplace(axis);
  if (isNew)
    entry->second = measure(layout, spellAxis(layout, ".stride(", axis, ")"), kLargestSize);
  return entry->second;
}

Term Objects::count(Object *tensor) {
  Object &layout = layoutOf(tensor);
  if (!layout.count)
    layout.count = measure(layout, layout.name + ".numel()", kLargestCount);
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

void Objects::setInnermost(Object *tensor, int64_t axis) {
  Object &layout = layoutOf(tensor);
  const int64_t rank = layout.rank.value_or(0);
  if (axis < -rank || axis >= rank || !layout.order.empty() || (axis + rank) % rank == rank - 1)
    return;
  layout.order = firstAxes(rank);
  std::ranges::rotate(layout.order.begin() + ((axis + rank) % rank),
                      layout.order.begin() + ((axis + rank) % rank) + 1, layout.order.end());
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

Object *Objects::itemAt(Object *object, int64_t index) {
  if (object->shapeOf != nullptr)
    return number(size(object->shapeOf, index));
  if (object->stridesOf != nullptr)
    return number(stride(object->stridesOf, index));
  if (!object->items)
    return nullptr;
  const int64_t position = index < 0 ? index + std::ssize(*object->items) : index;
  return position >= 0 && position < std::ssize(*object->items) ? (*object->items)[position] : nullptr;
}

std::vector<Term> Objects::facts() {
  std::vector<Term> all = equalities;
  for (Object &tensor : objects) {
    for (const auto &[axis, value] : tensor.strides) {
      if (tensor.rank)
        all.push_back(terms.eq(value, denseStride(&tensor, axis)));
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

std::optional<std::set<const Object *>> Objects::measuredIn(Term term) const {
  std::set<const Object *> tensors;
  smt::walk(term, [&](const smt::Node &node) {
    if (node.isVariable())
      tensors.insert(measured.contains(&node) ? measured.at(&node) : nullptr);
    return !node.isVariable();
  });
  return tensors.empty() || tensors.contains(nullptr) ? std::nullopt : std::optional(tensors);
}

bool Objects::outgrows(Object *tensor, Term flag) {
  const Object &layout = layoutOf(tensor);
  const auto tested = measuredIn(flag);
  if (!tested || tested->contains(&layout) || layout.rank != std::ssize(layout.sizes))
    return false;
  const Term elements = product(tensor, 0);
  const auto sources = measuredIn(elements);
  if (!sources || !std::ranges::includes(*tested, *sources))
    return false;
  return llvm::all_of(std::array{terms.eq(flag, Term{}), terms.ne(flag, Term{})}, [&](Term setting) {
    std::vector<Term> constraints = facts();
    constraints.push_back(setting);
    // Well past the limit, so that rounding a size up does not count.
    constraints.push_back(terms.le(Term::constant(kLargestSize + (kLargestSize / 4)), elements));
    smt::Assignment sizes;
    return smt::Solver().solve(constraints, sizes) == smt::Answer::Sat;
  });
}

} // namespace warpcheck::triton
