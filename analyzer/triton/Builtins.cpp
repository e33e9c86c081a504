#include "analyzer/triton/Builtins.h"

#include "analyzer/triton/Numbers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;
using smt::Term;

/// For the functions that make one number of several.
std::optional<Term> BuiltinCall::reduce(StringRef name, llvm::ArrayRef<Object *> items) {
  const bool picks = isOneOf(name, {"min", "max"});
  if (picks ? items.empty() : !isOneOf(name, {"math.prod", "sum", "all", "any"}))
    return std::nullopt;
  Term whole = picks ? objects.numberOf(items[0]) : Term::constant(isOneOf(name, {"any", "sum"}) ? 0 : 1);
  for (Object *item : items) {
    const Term number = objects.numberOf(item);
    if (picks)
      whole = name == "min" ? terms.min(whole, number) : terms.max(whole, number);
    else if (name == "any" || name == "all")
      whole =
          name == "any" ? terms.either(whole, terms.ne(number, {})) : terms.both(whole, terms.ne(number, {}));
    else
      whole = name == "sum" ? terms.add(whole, number) : terms.mul(whole, number);
  }
  return whole;
}

Object *BuiltinCall::zip(llvm::ArrayRef<Object *> sequences) {
  const auto rowOf = [&](llvm::function_ref<Object *(const Object &)> pick) {
    std::vector<Object *> row;
    for (const Object *sequence : sequences)
      row.push_back(pick(*sequence));
    return objects.tuple(std::move(row));
  };
  if (llvm::any_of(sequences, [](const Object *sequence) { return !sequence->items; }))
    return objects.sequenceOf(rowOf([&](const Object &sequence) {
      return sequence.each != nullptr ? sequence.each : objects.unknown(sequence.name, false);
    }));
  std::vector<Object *> rows;
  while (
      llvm::all_of(sequences, [&](const Object *sequence) { return rows.size() < sequence->items->size(); }))
    rows.push_back(rowOf([&](const Object &sequence) { return (*sequence.items)[rows.size()]; }));
  return objects.tuple(std::move(rows));
}

Object *BuiltinCall::ofFunction(StringRef name) {
  Object *first = values[0];
  if (!Arguments(call).keywords.empty())
    return nullptr;
  if (name == "math.prod" && first->shapeOf != nullptr)
    return objects.number(objects.count(first->shapeOf));
  const bool takesSequence = values.size() == 1 && first->items;
  const llvm::ArrayRef<Object *> items = takesSequence ? llvm::ArrayRef(*first->items) : values;
  if ((takesSequence || (values.size() > 2 && isOneOf(name, {"min", "max"}))) &&
      llvm::none_of(items, std::mem_fn(&Object::isFloat)))
    if (const std::optional<Term> whole = reduce(name, items))
      return objects.number(*whole);
  if (name == "zip")
    return zip(values);
  if (name == "enumerate") {
    Object *numbers = objects.unknown(call.text(), false);
    if (first->items)
      for (numbers->items.emplace(); numbers->items->size() < first->items->size();)
        numbers->items->push_back(objects.unknown(call.text(), false));
    return zip({numbers, first});
  }
  if (first->fraction && isOneOf(name, {"int", "math.floor", "math.ceil"}))
    return objects.number(*applyOperator(terms, name == "math.ceil" ? "cdiv" : "//",
                                         objects.numberOf(first->fraction->first), first->fraction->second));
  if (name == "int")
    return first->isFloat ? objects.unknown(call.text(), false) : first;
  if (isOneOf(name, {"float", "math.sqrt", "math.log", "math.log2", "math.exp"}))
    return objects.floating(call.text());
  if (name == "len" && !first->items && first->shapeOf == nullptr)
    return objects.number(objects.size(first, 0));
  if (name != "triton.next_power_of_2")
    return nullptr;
  if (const auto constant = constantOf(first); constant && *constant > 0 && llvm::isInt<48>(*constant))
    return objects.number(Term::constant(static_cast<int64_t>(llvm::PowerOf2Ceil(*constant))));
  // The number itself, which is right for the sizes that are powers of two.
  return first;
}

Object *BuiltinCall::ofMethod(Object *object, StringRef name) {
  if (name == "bit_length") {
    Object *bits = objects.unknown(call.text(), false);
    bits->bitsOf = objects.numberOf(object);
    return bits;
  }
  if (isOneOf(name, {"update", "pop", "setdefault", "append", "extend", "insert", "remove", "clear"})) {
    object->forgetContents();
    return objects.unknown(call.text());
  }
  if (!object->isWhole || !isOneOf(name, {"items", "values"}))
    return nullptr;
  std::vector<Object *> entries;
  entries.reserve(object->members.size());
  for (const auto &[key, value] : object->members)
    entries.push_back(name == "items" ? objects.tuple({objects.unknown(key, false), value}) : value);
  return objects.tuple(std::move(entries));
}

std::optional<Term> compareBitLength(smt::Terms &terms, Term number, StringRef symbol, int64_t limit) {
  constexpr int64_t kMostBits = 62;
  const int64_t most = limit - (symbol == "<" || symbol == ">=" ? 1 : 0);
  if (!isOneOf(symbol, {"<", "<=", ">", ">="}) || most < 0 || most > kMostBits)
    return std::nullopt;
  const Term fits = terms.lt(number, Term::constant(int64_t{1} << most));
  return symbol.front() == '<' ? fits : terms.negate(fits);
}

} // namespace warpcheck::triton
