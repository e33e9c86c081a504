#include "analyzer/triton/Torch.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;
using smt::Term;

namespace {

constexpr int64_t kLargestElement = 16; // bytes
constexpr Element kIndex{64};
constexpr Element kFloat{32, true};

/// What a function of `torch` gives when it is told no type.
struct Factory {
  StringRef name;
  std::optional<Element> element;
  bool isVector = false;
};

constexpr auto kFactories = std::to_array<Factory>({
    {"arange", kIndex, true},
    {"randperm", kIndex, true},
    {"bincount", kIndex, true},
    {"linspace", kFloat, true},
    {"logspace", kFloat, true},
    {"masked_select", std::nullopt, true},
    {"ravel", std::nullopt, true},
    {"argsort", kIndex},
    {"argmax", kIndex},
    {"argmin", kIndex},
    {"bucketize", kIndex},
    {"multinomial", kIndex},
    {"nonzero", kIndex},
    {"randint", kIndex},
    {"searchsorted", kIndex},
});

/// PyTorch adds up integers of any width in 64 bits.
std::optional<Element> elementOfSums(const Object *tensor) {
  return tensor->element && !tensor->element->isFloat ? kIndex : tensor->element;
}

} // namespace

Object *permute(Objects &objects, Object *tensor, StringRef name, llvm::ArrayRef<Object *> arguments) {
  if (name == "t" || name == "T")
    return objects.permuted(tensor, {1, 0});
  if (name == "mT")
    return objects.transposed(tensor, -2, -1);
  std::vector<int64_t> axes;
  for (const Object *argument :
       arguments.size() == 1 && arguments[0]->items ? llvm::ArrayRef(*arguments[0]->items) : arguments) {
    const std::optional<int64_t> axis = constantOf(argument);
    if (!axis)
      return nullptr;
    axes.push_back(*axis);
  }
  if (name == "transpose" && axes.size() == 2)
    return objects.transposed(tensor, axes[0], axes[1]);
  return name == "permute" && !axes.empty() ? objects.permuted(tensor, axes) : nullptr;
}

std::optional<Element> TorchCall::elementGiven(std::optional<Element> otherwise) const {
  if (type != nullptr)
    return type->element;
  return call["arguments"].text().contains("**") ? std::nullopt : otherwise;
}

/// Null if the method gives no other type.
Object *TorchCall::convert(Object *tensor, StringRef name) {
  if (name == "to" || name == "type" || name == "type_as") {
    // An argument that is not known may be a type, unless it is plainly a device.
    const Node last = values.empty() ? Node() : Arguments(call).positional.back();
    const bool keepsType = !last || last.is("string") || last.text().contains_insensitive("device");
    return objects.like(tensor, elementGiven(keepsType ? tensor->element : values.back()->element));
  }
  if (name == "view" && values.size() == 1 && values[0]->element && !values[0]->items) {
    // Its bytes as another type, which changes the last size.
    Object *recast = objects.unknown(tensor->name);
    recast->element = values[0]->element;
    return recast;
  }
  return nullptr;
}

/// For what is a method and a function alike, and gives several tensors. Null for anything else.
Object *TorchCall::takeApart(Object *tensor, StringRef name, llvm::ArrayRef<Object *> arguments) {
  const bool hasAxis = !arguments.empty() || Arguments(call).get(SIZE_MAX, "dim");
  if (isOneOf(name, {"topk", "sort", "kthvalue", "cummax", "cummin"}) ||
      (isOneOf(name, {"max", "min"}) && hasAxis && (arguments.empty() || constantOf(arguments[0])))) {
    Object *pair = objects.tuple({objects.unknown(call.text()), objects.unknown(call.text())});
    (pair->members["values"] = pair->items->front())->element = tensor->element;
    (pair->members["indices"] = pair->items->back())->element = kIndex;
    return pair;
  }
  const Node axis = Arguments(call).get(SIZE_MAX, "dim");
  if (name != "split" || arguments.empty() || !arguments[0]->number || (axis && axis.integer() != 0) ||
      (arguments.size() > 1 && constantOf(arguments[1]) != 0))
    return nullptr;
  Object *chunk = objects.rowsOf(tensor, objects.numberOf(arguments[0]));
  return chunk != nullptr ? objects.sequenceOf(chunk) : nullptr;
}

Object *TorchCall::ofMethod(Object *tensor, StringRef name) {
  if (name == "size" || name == "stride") {
    if (const auto axis = values.empty() ? std::nullopt : constantOf(values[0]))
      return objects.number(name == "size" ? objects.size(tensor, *axis) : objects.stride(tensor, *axis));
    Object *all = objects.unknown(call.text());
    if (values.empty())
      (name == "size" ? all->shapeOf : all->stridesOf) = tensor;
    return all;
  }
  if (name == "numel" || name == "nelement")
    return objects.number(objects.count(tensor));
  if (name == "element_size")
    return objects.number(terms.symbol(call.text(), {1, kLargestElement}, smt::kArgument));
  if (name == "contiguous")
    return objects.contiguous(tensor);
  if (Object *view = permute(objects, tensor, name, values))
    return view;
  if (isOneOf(name, {"clone", "detach", "cuda", "zero_", "fill_"}))
    return objects.like(tensor, tensor->element);
  if (Object *converted = convert(tensor, name))
    return converted;
  if (Object *parts = takeApart(tensor, name, values))
    return parts;
  if (const auto element = elementNamed(name))
    return objects.like(tensor, element);
  if (name == "view" || name == "reshape")
    return objects.tensor(tensor->name, values, tensor, tensor->element);
  if ((name == "flatten" || name == "ravel") && values.empty())
    return objects.tensor(tensor->name, objects.number(Term::constant(-1)), tensor, tensor->element);
  if (isOneOf(name, {"new_empty", "new_zeros", "new_ones"}))
    return objects.tensor(call.text(), values, nullptr, elementGiven(tensor->element));
  Object *result = objects.unknown(call.text());
  if (isOneOf(name, {"argsort", "argmax", "argmin", "nonzero"}))
    result->element = kIndex;
  else if (name == "cumsum")
    result->element = elementGiven(elementOfSums(tensor));
  else if (isOneOf(name, {"transpose", "permute", "t", "squeeze", "unsqueeze", "flatten", "expand"}))
    result->element = tensor->element;
  return result;
}

Object *TorchCall::ofFunction(StringRef name) {
  if (name.ends_with("_like"))
    return objects.like(values[0], elementGiven(values[0]->element));
  if (isOneOf(name, {"empty", "zeros", "ones", "rand", "randn"}))
    return objects.tensor(call.text(), values, nullptr, elementGiven(kFloat));
  if (name == "full")
    return objects.tensor(call.text(), values[0], nullptr, elementGiven(std::nullopt));
  if (name == "numel")
    return objects.number(objects.count(values[0]));
  if (Object *parts = takeApart(values[0], name, values.drop_front()))
    return parts;
  const auto *known = std::ranges::find(kFactories, name, &Factory::name);
  const Factory factory = known != kFactories.end() ? *known : Factory{};
  Object *result = objects.unknown(call.text());
  result->element = elementGiven(name == "cumsum" ? elementOfSums(values[0]) : factory.element);
  if (factory.isVector)
    objects.setRank(result, 1);
  return result;
}

} // namespace warpcheck::triton
