#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace warpcheck::triton {

/// The type of a tensor's elements.
struct Element {
  uint8_t bits = 32;
  bool isFloat = false;
  bool isUnsigned = false;

  bool operator==(const Element &) const = default;
};

/// Reads the last part of a name such as "torch.int64" or "triton.language.bfloat16".
inline std::optional<Element> elementNamed(llvm::StringRef name) {
  name = name.substr(name.rfind('.') + 1);
  if (name == "long" || name == "int" || name == "short")
    return Element{static_cast<uint8_t>(name == "long" ? 64 : name == "int" ? 32 : 16)};
  if (name == "float" || name == "half" || name == "double")
    return Element{static_cast<uint8_t>(name == "double" ? 64 : name == "float" ? 32 : 16), true};
  if (name == "bool")
    return Element{1, false, true};
  Element element;
  element.isFloat = name.consume_front("float") || name.consume_front("bfloat");
  element.isUnsigned = !element.isFloat && name.consume_front("u");
  if ((!element.isFloat && !name.consume_front("int")) || name.consumeInteger(10, element.bits) ||
      element.bits == 0 || element.bits > 64 || (!element.isFloat && !name.empty()))
    return std::nullopt;
  return element;
}

} // namespace warpcheck::triton
