#include "analyzer/triton/Intrinsics.h"

#include "analyzer/model/Operands.h"
#include "analyzer/triton/Floats.h"
#include "analyzer/triton/OnChip.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;
using model::Special;

namespace {

constexpr size_t kAbsent = SIZE_MAX;

/// A function that reads or writes global memory, and the positions of its arguments.
struct Access {
  StringRef name; ///< one that ends in '_' is a prefix
  OpKind kind;
  StringRef pointerKeyword;
  size_t pointer;
  size_t mask;
  size_t offsets = kAbsent; ///< 32-bit ones, which are added to the pointer
};

// A tensor descriptor comes first, whatever the row says, and is followed by its coordinates.
constexpr auto kAccesses = std::to_array<Access>({
    {"load", OpKind::Load, "pointer", 0, 1},
    {"store", OpKind::Store, "pointer", 0, 2},
    {"atomic_cas", OpKind::Atomic, "pointer", 0, kAbsent},
    {"atomic_", OpKind::Atomic, "pointer", 0, 2},
    {"buffer_load", OpKind::Load, "ptr", 0, 2, 1},
    {"buffer_store", OpKind::Store, "ptr", 1, 3, 2},
    {"buffer_atomic_", OpKind::Atomic, "ptr", 0, 3, 1},
    {"buffer_load_to_shared", OpKind::Load, "ptr", 1, 3, 2},
    {"global_load_to_shared", OpKind::Load, "ptr", 1, 2},
    {"global_to_shared", OpKind::Load, "pointer", 1, 2},
    {"shared_to_global", OpKind::Store, "pointer", 0, 2},
    {"async_copy_global_to_shared", OpKind::Load, "pointer", 1, 2},
    {"async_copy_shared_to_global", OpKind::Store, "tensor_desc", 0, kAbsent},
    {"async_gather", OpKind::Load, "tensor_desc", 0, kAbsent},
    {"async_scatter", OpKind::Store, "tensor_desc", 0, kAbsent},
    {"async_load", OpKind::Load, "src", 0, kAbsent},
    {"async_store", OpKind::Store, "dest", 0, kAbsent},
    {"load_tensor_descriptor", OpKind::Load, "desc", 0, kAbsent},
    {"store_tensor_descriptor", OpKind::Store, "desc", 0, kAbsent},
    {"_experimental_descriptor_load", OpKind::Load, "desc_pointer", 0, kAbsent},
    {"_experimental_descriptor_store", OpKind::Store, "desc_pointer", 0, kAbsent},
    {"experimental_device_tensormap_", OpKind::Load, "global_address", 1, kAbsent},
    {"experimental_tensormap_fenceproxy_acquire", OpKind::Load, "desc_ptr", 0, kAbsent},
});

/// Each of these gives elements of its first operand.
constexpr auto kRearrangements = std::to_array<StringRef>(
    {"abs",     "broadcast_to", "constexpr", "convert_layout",  "expand_dims",    "flip",      "gather",
     "int",     "item",         "max",       "max_constancy",   "max_contiguous", "min",       "multiple_of",
     "permute", "ravel",        "reshape",   "set_auto_layout", "sort",           "to_tensor", "trans",
     "view"});

/// Functions of floats that a coordinate may go through.
constexpr auto kRoundings =
    std::to_array<StringRef>({"ceil", "floor", "nearbyint", "rint", "round", "sqrt", "sqrt_rn", "trunc"});

constexpr auto kOnChipAllocations =
    std::to_array<StringRef>({"allocate_shared_memory", "allocate_tensor_memory", "allocate_mbarrier"});

/// These take a pointer without going through it.
constexpr auto kInspections = std::to_array<StringRef>({"device_print", "static_print", "static_assert"});

Value tupleOf(const Value &a, const Value &b) { return {.kind = Value::Kind::Tuple, .items = {a, b}}; }

} // namespace

Value Intrinsics::call(StringRef name, const Call &call) {
  Value first = call.arguments.empty() ? Value{} : call.arguments[0].value;
  build.moveTo(call.node);
  if (auto value = callMemory(name, call))
    return std::move(*value);
  if (isOneOf(name, kOnChipAllocations))
    return allocateOnChip(build, call.get(0, "element_ty").element, call.get(3, "value"));
  if (first.kind == Value::Kind::OnChip)
    return name.starts_with("load") ? loadOnChip(build, first) : first;
  if (auto value = callIndexing(name, call))
    return std::move(*value);
  if (auto value = callArithmetic(name, call))
    return std::move(*value);
  if (isOneOf(name, kRearrangements))
    return first;
  if (isOneOf(name, {"assume", "device_assert", "static_assert"}))
    build.assume(first);
  const auto isAddress = [&](const Call::Argument &argument) {
    return argument.value.isPointer() && !argument.value.isBlockPointer &&
           build.kernel.ops[argument.value.op].kind != OpKind::Argument;
  };
  if (!isOneOf(name, kInspections) && llvm::any_of(call.arguments, isAddress))
    build.addGap(call.node, "the call to '" + name + "'");
  return {};
}

std::optional<Value> Intrinsics::callIndexing(StringRef name, const Call &call) {
  if (name == "program_id" || name == "num_programs") {
    const int64_t axis = std::clamp<int64_t>(build.constantOf(call.get(0, "axis")).value_or(0), 0, 2);
    const auto first = static_cast<int64_t>(name == "program_id" ? Special::BlockX : Special::GridDimX);
    return build.special(static_cast<Special>(first + axis));
  }
  if (name == "arange") {
    Value start = call.get(0, "start");
    Value end = call.get(1, "end");
    start.use = end.use = kNone; // they must stay constexpr
    const Value length = build.binary("-", end, start);
    signature.markTile(length);
    Value lane = build.special(Special::Lane, length.isInteger() ? length.op : build.opaque(32).op);
    if (start.isInteger() && build.constantOf(start) != 0)
      lane.op = build.binary("+", start, lane).op;
    return lane;
  }
  if (name == "to" || name == "cast")
    return convert(call, 0, "input", 1);
  if (name == "zeros" || name == "full") {
    signature.markTile(call.get(0, "shape"));
    return name == "full" ? convert(call, 1, "value", 2) : cast(build.literal(0), call.get(1, "dtype"), {});
  }
  if (const auto element = name == "float" || name == "int" ? std::nullopt : elementNamed(name))
    return cast(call.get(0), {.kind = Value::Kind::Type, .element = element}, call.node);
  return std::nullopt;
}

Value Intrinsics::convert(const Call &call, size_t position, StringRef keyword, size_t typePosition) {
  const Value value = call.get(position, keyword);
  const Call::Argument *type = call.find(typePosition, "dtype");
  if (type == nullptr)
    return value.isPointer() ? value : Value{};
  Value converted = cast(value, type->value, position == 0 ? call.node : Node());
  const Call::Argument *bitcast = call.find(position == 0 ? 3 : kAbsent, "bitcast");
  if (!converted.isPointer() && (bitcast == nullptr || build.constantOf(bitcast->value) == 0))
    converted.use = build.addUse(converted, {Use::Kind::Conversion, type->node, {}, {value.use}});
  return converted;
}

/// The result has no use yet, so the operand counts as observed.
Value Intrinsics::cast(const Value &value, const Value &type, Node call) {
  if (type.kind == Value::Kind::Pointer) {
    Value pointer = value.isScalar() ? build.resize(value, 64, false) : build.opaque(64);
    pointer.kind = Value::Kind::Pointer;
    pointer.element = type.element;
    pointer.use = kNone;
    return pointer;
  }
  if (type.kind != Value::Kind::Type || !type.element)
    return value.isPointer() ? value : Value{};
  if (type.element->isFloat)
    return value.isPointer() ? value : floatOf(value);
  if (!value.isScalar())
    return integerOf(build, value, type.element->bits);
  if (call)
    build.moveTo(call["function"].is("attribute") ? call["function"]["attribute"] : call);
  Value converted =
      Builder::integer(build.resize(value, type.element->bits, false).op, type.element->isUnsigned);
  // An argument may have come in 64 bits, so even this cast narrows.
  if (call && type.element->bits == 32 && !build.constantOf(converted) && converted.op == value.op)
    converted.op = build.emit(OpKind::Trunc, 32, value.op);
  return converted;
}

std::optional<Value> Intrinsics::callMemory(StringRef name, const Call &call) {
  const auto *row = llvm::find_if(kAccesses, [&](const Access &access) {
    return access.name.ends_with("_") ? name.starts_with(access.name) : name == access.name;
  });
  if (row != kAccesses.end()) {
    const Value none{.kind = Value::Kind::None};
    for (const StringRef keyword : {"offsets", "coord"}) {
      if (const Value position = call.get(1, keyword); position.isTuple()) {
        keepNarrow(position);
        return access(row->kind, call.node, call.arguments[0].value, none);
      }
    }
    Value pointer = call.get(row->pointer, row->pointerKeyword);
    const Value stored = name == "store" ? call.get(1, "value") : Value{};
    if (pointer.kind == Value::Kind::OnChip) {
      storeOnChip(build, pointer, stored);
      return name == "load" ? loadOnChip(build, pointer) : Value{};
    }
    // A block pointer or a buffer takes only values of its own type.
    if (stored.isInteger() && !pointer.isBlockPointer)
      build.addUse(stored, {.kind = Use::Kind::Stored, .operands = {stored.use}});
    if (row->offsets != kAbsent) {
      Value offsets = call.get(row->offsets, "offsets");
      keepNarrow(offsets);
      offsets.use = kNone;
      pointer = signature.asPointer(pointer).isPointer() ? build.binary("+", pointer, offsets) : pointer;
    }
    Value loaded = access(row->kind, call.node, pointer,
                          pointer.isBlockPointer ? none : call.get(row->mask, "mask"), stored);
    storeOnChip(build, call.get(0), loaded);
    return loaded;
  }
  if (name == "make_block_ptr")
    return blockPointer(call);
  if (name.ends_with("make_tensor_descriptor")) {
    signature.markTile(call.get(3, "block_shape"));
    Value base = build.binary("+", signature.asPointer(call.get(0, "base")), build.special(Special::Lane));
    base.isBlockPointer = true;
    return base;
  }
  if (name == "advance") {
    keepNarrow(call.get(1, "offsets"));
    return call.get(0, "base");
  }
  if (name == "update_tensor_descriptor") {
    keepNarrow(call.get(1, "add_offsets"));
    return call.get(0, "desc");
  }
  if (name == "pointer_type")
    return Value{.kind = Value::Kind::Pointer,
                 .op = build.opaque(64).op,
                 .element = call.get(0, "element_ty").element};
  return std::nullopt;
}

Value Intrinsics::access(OpKind kind, Node call, const Value &pointer, const Value &mask,
                         const Value &stored) {
  if (!signature.asPointer(pointer).isPointer()) {
    // An access through None is under a flag that is then off.
    if (pointer.base == kNone && pointer.kind != Value::Kind::None)
      build.addGap(call, "the pointer of the access");
    return {};
  }
  BlockId skipped = kNone;
  if (mask.kind != Value::Kind::None)
    std::tie(build.block, skipped) = build.branch(mask);
  // With no word from the host, an index tensor may be int32.
  const Element element = pointer.element.value_or(Element{});
  llvm::SmallVector<OpId, 2> operands{pointer.op};
  // What an atomic adds bears on no offset.
  if (kind == OpKind::Atomic)
    operands.push_back(build.emit(OpKind::Undefined, element.bits));
  if (stored.isInteger() && !element.isFloat)
    operands.push_back(stored.op);
  Value loaded = Builder::integer(build.emit(kind, kind == OpKind::Store ? 0 : element.bits, operands),
                                  element.isUnsigned);
  build.kernel.ops[loaded.op].size = pointer.element ? (element.bits + 7) / 8 : 0;
  const bool isIndex = kind != OpKind::Store && !element.isFloat;
  if (skipped != kNone) {
    const BlockId after = build.newBlock();
    build.jump(after);
    build.block = skipped;
    build.jump(after);
    build.block = after;
    if (isIndex)
      loaded.op = build.phi(after, loaded, {loaded.op, build.emit(OpKind::Undefined, element.bits)});
  }
  return isIndex ? loaded : Value{};
}

/// Its offsets are multiplied by its strides in 64 bits; its base is an ordinary pointer.
Value Intrinsics::blockPointer(const Call &call) {
  Value pointer = signature.asPointer(call.get(0, "base"));
  const Value strides = call.get(2, "strides");
  const Value offsets = call.get(3, "offsets");
  signature.markTile(call.get(4, "block_shape"));
  keepNarrow(offsets);
  // Triton converts the shape and the strides to 64 bits.
  for (const Value &sizes : {call.get(1, "shape"), strides})
    for (const Value &size : sizes.items)
      build.lowered.uses.setObserved(size.use, false);
  for (const auto [offset, stride] : llvm::zip(offsets.items, strides.items)) {
    if (!offset.isInteger() || !stride.isInteger())
      continue;
    const Value start = Builder::integer(build.resize(offset, 64, false).op);
    const Value index = build.binary("+", start, build.special(Special::Lane));
    pointer = build.binary("+", pointer, Builder::integer(build.binary("*", index, stride).op));
  }
  pointer.isBlockPointer = true;
  return pointer;
}

void Intrinsics::keepNarrow(const Value &offsets) {
  for (const Value &offset : offsets.items)
    keepNarrow(offset);
  if (offsets.use != kNone)
    build.addUse(offsets, {.kind = Use::Kind::Position, .operands = {offsets.use}});
}

/// An element of a block that is put together from two.
Value Intrinsics::either(const Value &a, const Value &b) {
  Value chosen = build.select(build.opaque(1), a, b);
  chosen.use = kNone;
  for (const UseId use : {a.use, b.use})
    build.lowered.uses.setObserved(use, true);
  return chosen;
}

Value Intrinsics::where(const Call &call) {
  const Value then = call.get(1, "x");
  const Value otherwise = call.get(2, "y");
  if (then.isPointer() || otherwise.isPointer())
    for (const Value &side : {then, otherwise})
      signature.asPointer(side);
  // The side that is a pointer already keeps the result from being a gap in this pass.
  if (then.isPointer() != otherwise.isPointer() && then.base != kNone && otherwise.base != kNone)
    return then.isPointer() ? then : otherwise;
  return build.select(call.get(0, "condition"), then, otherwise);
}

std::optional<Value> Intrinsics::callArithmetic(StringRef name, const Call &call) {
  const Value a = call.get(0, "x");
  const Value b = call.get(1, "y");
  if (name == "where")
    return where(call);
  if (isOneOf(name, kRoundings) ||
      (isOneOf(name, {"minimum", "maximum", "clamp"}) && (a.floated || b.floated)))
    return floatOf({a, b});
  if (name == "cdiv") {
    const Value divisor = call.get(1, "div");
    return build.binary("//", build.binary("+", a, build.binary("-", divisor, build.literal(1))), divisor);
  }
  if (isOneOf(name, {"minimum", "maximum"}))
    return build.binary(name == "minimum" ? "min" : "max", a, b);
  if (isOneOf(name, {"add", "sub", "mul"}))
    return build.binary(name == "add" ? "+" : name == "sub" ? "-" : "*", a, b);
  if (name == "zeros_like" && a.isInteger())
    return Builder::integer(build.emit(OpKind::Constant, build.widthOf(a)));
  if (isOneOf(name, {"join", "cat", "interleave"}))
    return either(a, b);
  if (isOneOf(name, {"swizzle2d", "broadcast", "split"})) {
    Value pair = tupleOf(a, name == "split" ? a : b);
    for (Value &item : pair.items)
      item.use = kNone;
    return pair;
  }
  if (isOneOf(name, {"argmax", "argmin", "next_power_of_2"}))
    return build.opaque(32);
  if (isOneOf(name, {"sum", "cumsum"}) && a.isInteger())
    return sumOf(a);
  return std::nullopt;
}

/// A sum is at least one of its addends. One of truth values is a search, which can end at any of them.
Value Intrinsics::sumOf(const Value &addend) {
  const model::Kernel &kernel = build.kernel;
  const unsigned width = std::max(32U, build.widthOf(addend));
  Value part = Builder::integer(build.resize(addend, width, false).op);
  OpId lane = kNone;
  if (kernel.ops[model::withoutCasts(kernel, addend.op)].width == 1)
    model::walkOperands(kernel, addend.op, [&](OpId id) {
      if (lane == kNone && kernel.ops[id].isSpecial(Special::Lane))
        lane = id;
      return lane == kNone;
    });
  if (lane != kNone)
    part = integerOf(build, floatOf({part, Builder::integer(lane)}), width);
  return Builder::integer(build.emit(OpKind::Add, width, {part.op, build.opaque(width).op}));
}

} // namespace warpcheck::triton
