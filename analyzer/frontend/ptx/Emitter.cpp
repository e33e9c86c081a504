#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/ADT/bit.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::ptx {
namespace {

using model::OpKind;

constexpr llvm::StringLiteral kPlaceholder = "warpcheck.op.";
constexpr llvm::StringLiteral kNoteAttribute = "warpcheck.note";
constexpr unsigned kSharedAddressSpace = 3;
constexpr unsigned kReservedBytes = 1024;

/// The first argument of a placeholder.
struct Descriptor {
  OpKind kind;
  uint8_t mode;
  uint8_t flags;
  model::Ordering ordering;
  model::Scope scope;
  uint8_t width;
  uint16_t size;
};

} // namespace

struct Emitter::State {
  explicit State(llvm::Instruction &place)
      : place(place), function(*place.getFunction()), module(*place.getModule()),
        builder(place.getContext(), llvm::InstSimplifyFolder(module.getDataLayout())) {
    moveBefore(place);
  }

  void moveBefore(llvm::Instruction &next) {
    builder.SetInsertPoint(&next);
    builder.SetCurrentDebugLocation(place.getDebugLoc());
  }

  /// Moves what follows into a new block and goes on there. Returns the old block, with no terminator.
  llvm::BasicBlock *cut() {
    llvm::BasicBlock *head = builder.GetInsertBlock();
    llvm::BasicBlock *tail = head->splitBasicBlock(builder.GetInsertPoint());
    head->getTerminator()->eraseFromParent();
    moveBefore(tail->front());
    return head;
  }

  llvm::Instruction &place;
  llvm::Function &function;
  llvm::Module &module;
  llvm::IRBuilder<llvm::InstSimplifyFolder> builder;
};

Emitter::Emitter(llvm::Instruction &place) : state(std::make_unique<State>(place)) {}
Emitter::~Emitter() = default;

Value Emitter::constant(unsigned width, int64_t value) {
  return state->builder.getInt(llvm::APInt(64, value).sextOrTrunc(width));
}

Value Emitter::undefined(unsigned width) { return llvm::UndefValue::get(state->builder.getIntNTy(width)); }

Value Emitter::special(model::Special which) {
  const uint8_t width = which == model::Special::Clock ? 64 : 32;
  return emit({.kind = OpKind::Special, .width = width, .mode = static_cast<uint8_t>(which)});
}

Value Emitter::reservedShared() {
  llvm::GlobalVariable *storage = state->module.getNamedGlobal(kReservedShared);
  if (storage == nullptr) {
    llvm::Type *type = llvm::ArrayType::get(state->builder.getInt8Ty(), kReservedBytes);
    storage = new llvm::GlobalVariable(state->module, type, false, llvm::GlobalValue::InternalLinkage,
                                       llvm::UndefValue::get(type), kReservedShared, nullptr,
                                       llvm::GlobalValue::NotThreadLocal, kSharedAddressSpace);
  }
  return resize(toBits(storage), 32);
}

unsigned Emitter::widthOf(Value value) { return value->getType()->getIntegerBitWidth(); }

std::optional<int64_t> Emitter::constantIn(Value value) {
  const auto *number = llvm::dyn_cast<llvm::ConstantInt>(value);
  return number != nullptr ? number->getValue().trySExtValue() : std::nullopt;
}

Value Emitter::resize(Value value, unsigned width, bool isSigned) {
  return state->builder.CreateIntCast(value, state->builder.getIntNTy(width), isSigned);
}

Value Emitter::binary(OpKind kind, Value a, Value b) {
  auto &builder = state->builder;
  b = resize(b, widthOf(a));
  switch (kind) {
  case OpKind::Add: return builder.CreateAdd(a, b);
  case OpKind::Sub: return builder.CreateSub(a, b);
  case OpKind::Mul: return builder.CreateMul(a, b);
  case OpKind::UDiv: return builder.CreateUDiv(a, b);
  case OpKind::SDiv: return builder.CreateSDiv(a, b);
  case OpKind::URem: return builder.CreateURem(a, b);
  case OpKind::SRem: return builder.CreateSRem(a, b);
  case OpKind::Shl: return builder.CreateShl(a, b);
  case OpKind::LShr: return builder.CreateLShr(a, b);
  case OpKind::AShr: return builder.CreateAShr(a, b);
  case OpKind::And: return builder.CreateAnd(a, b);
  case OpKind::Or: return builder.CreateOr(a, b);
  case OpKind::Xor: return builder.CreateXor(a, b);
  case OpKind::Eq: return builder.CreateICmpEQ(a, b);
  case OpKind::Ne: return builder.CreateICmpNE(a, b);
  case OpKind::SLt: return builder.CreateICmpSLT(a, b);
  case OpKind::SLe: return builder.CreateICmpSLE(a, b);
  case OpKind::ULt: return builder.CreateICmpULT(a, b);
  case OpKind::ULe: return builder.CreateICmpULE(a, b);
  case OpKind::SMin: return select(builder.CreateICmpSLT(a, b), a, b);
  case OpKind::SMax: return select(builder.CreateICmpSLT(a, b), b, a);
  case OpKind::UMin: return select(builder.CreateICmpULT(a, b), a, b);
  case OpKind::UMax: return select(builder.CreateICmpULT(a, b), b, a);
  default: return emit({.kind = kind, .width = static_cast<uint8_t>(widthOf(a))}, {a, b});
  }
}

Value Emitter::select(Value condition, Value then, Value otherwise) {
  return state->builder.CreateSelect(condition, then, otherwise);
}

Value Emitter::emit(const model::Op &op, llvm::ArrayRef<Value> operands) {
  auto &builder = state->builder;
  llvm::Type *result = op.width == 0 ? builder.getVoidTy() : builder.getIntNTy(op.width);
  const llvm::FunctionCallee callee = state->module.getOrInsertFunction(
      kPlaceholder.str() + std::to_string(op.width), llvm::FunctionType::get(result, /*isVarArg=*/true));
  const Descriptor descriptor{
      op.kind, op.mode, op.flags, op.ordering, op.scope, op.width, static_cast<uint16_t>(op.size)};
  llvm::SmallVector<Value, 8> arguments{builder.getInt64(llvm::bit_cast<uint64_t>(descriptor)),
                                        builder.getInt64(op.immediate)};
  llvm::append_range(arguments, operands);
  return builder.CreateCall(callee, arguments);
}

Value Emitter::opaque(llvm::StringRef function, unsigned result, unsigned width,
                      llvm::ArrayRef<Value> operands, uint8_t flags) {
  return emit({.kind = OpKind::Opaque,
               .width = static_cast<uint8_t>(std::min(width, 64U)),
               .flags = flags,
               .immediate = opaqueIdentity(function, result)},
              operands);
}

void Emitter::unmodelled(llvm::StringRef note) {
  llvm::cast<llvm::CallBase>(emit({.kind = OpKind::Unmodelled}))
      ->addFnAttr(llvm::Attribute::get(state->module.getContext(), kNoteAttribute, note));
}

Value Emitter::toBits(Value value) {
  llvm::Type *type = value->getType();
  if (type->isAggregateType() || !type->isSized())
    return undefined(32);
  return state->builder.CreateBitOrPointerCast(value, state->builder.getIntNTy(widthsOf(type)[0]));
}

Value Emitter::fromBits(Value bits, llvm::Type *type) {
  if (type->isAggregateType())
    return llvm::UndefValue::get(type);
  return state->builder.CreateBitOrPointerCast(resize(bits, widthsOf(type)[0]), type);
}

llvm::SmallVector<unsigned, 4> Emitter::widthsOf(llvm::Type *type) {
  llvm::SmallVector<unsigned, 4> widths;
  if (!type->isVoidTy())
    for (llvm::Type *member : type->isStructTy() ? type->subtypes() : llvm::ArrayRef(type))
      widths.push_back(std::max<unsigned>(1, state->module.getDataLayout().getTypeSizeInBits(member)));
  return widths;
}

Value Emitter::assemble(llvm::ArrayRef<Value> bits, llvm::Type *type) {
  if (!type->isStructTy())
    return fromBits(bits[0], type);
  Value whole = llvm::UndefValue::get(type);
  for (unsigned index = 0; index < bits.size(); ++index)
    whole = state->builder.CreateInsertValue(whole, fromBits(bits[index], type->getStructElementType(index)),
                                             index);
  return whole;
}

llvm::AllocaInst *Emitter::variable(unsigned width) {
  return new llvm::AllocaInst(state->builder.getIntNTy(width), 0, "",
                              state->function.getEntryBlock().begin());
}

unsigned Emitter::widthOf(llvm::AllocaInst *variable) {
  return variable->getAllocatedType()->getIntegerBitWidth();
}

Value Emitter::get(llvm::AllocaInst *variable) {
  return state->builder.CreateLoad(variable->getAllocatedType(), variable);
}

void Emitter::set(llvm::AllocaInst *variable, Value value) {
  storeThrough(variable, resize(value, widthOf(variable)));
}

void Emitter::storeThrough(Value pointer, Value value) { state->builder.CreateStore(value, pointer); }

void Emitter::when(Value condition, llvm::function_ref<void()> body) {
  llvm::BasicBlock *head = state->cut();
  llvm::BasicBlock *tail = state->builder.GetInsertBlock();
  llvm::BasicBlock *inside = newLabel();
  llvm::BranchInst::Create(inside, tail, condition, head)->setDebugLoc(state->place.getDebugLoc());
  inside->getTerminator()->eraseFromParent();
  state->moveBefore(*llvm::BranchInst::Create(tail, inside));
  body();
  state->moveBefore(tail->front());
}

llvm::BasicBlock *Emitter::newLabel() {
  llvm::BasicBlock *label = llvm::BasicBlock::Create(state->module.getContext(), "", &state->function);
  new llvm::UnreachableInst(label->getContext(), label);
  return label;
}

void Emitter::placeLabel(llvm::BasicBlock *label) {
  jump(label);
  label->getTerminator()->eraseFromParent();
  llvm::BranchInst::Create(state->builder.GetInsertBlock(), label);
}

void Emitter::jump(llvm::BasicBlock *label) {
  llvm::BranchInst::Create(label, state->cut())->setDebugLoc(state->place.getDebugLoc());
}

void Emitter::trap() {
  (new llvm::UnreachableInst(state->module.getContext(), state->cut()))
      ->setDebugLoc(state->place.getDebugLoc());
}

void Emitter::exit() {
  state->builder.CreateCall(state->module.getOrInsertFunction(kExitFunction, state->builder.getVoidTy()));
  trap();
}

std::optional<model::Op> decodePlaceholder(const llvm::CallBase &call) {
  const llvm::Function *callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isVarArg() || !callee->getName().starts_with(kPlaceholder))
    return std::nullopt;
  const auto argument = [&](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getSExtValue();
  };
  const auto fields = llvm::bit_cast<Descriptor>(argument(0));
  return model::Op{fields.kind,     fields.width, fields.mode, fields.flags,
                   fields.ordering, fields.scope, fields.size, argument(1)};
}

llvm::StringRef noteOf(const llvm::CallBase &call) {
  return call.getFnAttr(kNoteAttribute).getValueAsString();
}

int64_t opaqueIdentity(llvm::StringRef function, unsigned result) {
  // Positive and short of 63 bits, which leaves other values to the analyses.
  return static_cast<int64_t>((llvm::xxh3_64bits(function) >> 24 << 8) + result);
}

} // namespace warpcheck::ptx
