#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class AllocaInst;
class BasicBlock;
class CallBase;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace warpcheck::ptx {

/// Always of an integer type, unless said otherwise.
using Value = llvm::Value *;

/// Writes operations of the model into LLVM IR, so that LLVM's inliner and SSA construction serve them too.
/// What LLVM has no instruction for becomes a placeholder call, which decodePlaceholder() reads back.
class Emitter {
public:
  /// Emits in front of `place`, with its source location.
  explicit Emitter(llvm::Instruction &place);
  ~Emitter();

  Value constant(unsigned width, int64_t value);
  Value undefined(unsigned width);
  Value special(model::Special which);
  /// The 32-bit address of the shared memory that the driver reserves.
  Value reservedShared();
  static unsigned widthOf(Value value);
  static std::optional<int64_t> constantIn(Value value);

  Value resize(Value value, unsigned width, bool isSigned = false);
  /// Any operation of the model on two integers of one width.
  Value binary(model::OpKind kind, Value a, Value b);
  Value binary(model::OpKind kind, Value a, int64_t b) { return binary(kind, a, constant(widthOf(a), b)); }
  Value invert(Value value) { return binary(model::OpKind::Xor, value, -1); }
  Value select(Value condition, Value then, Value otherwise);
  Value emit(const model::Op &op, llvm::ArrayRef<Value> operands = {});
  Value opaque(llvm::StringRef function, unsigned result, unsigned width, llvm::ArrayRef<Value> operands,
               uint8_t flags = 0);
  void unmodelled(llvm::StringRef note);

  /// Between a scalar or a short vector of any type and its bits.
  Value toBits(Value value);
  Value fromBits(Value bits, llvm::Type *type);
  /// The members of a struct, or the one value of any other type.
  Value assemble(llvm::ArrayRef<Value> bits, llvm::Type *type);
  llvm::SmallVector<unsigned, 4> widthsOf(llvm::Type *type);

  llvm::AllocaInst *variable(unsigned width);
  static unsigned widthOf(llvm::AllocaInst *variable);
  Value get(llvm::AllocaInst *variable);
  void set(llvm::AllocaInst *variable, Value value);
  /// Stores through a pointer, and leaves its local promotable.
  void storeThrough(Value pointer, Value value);

  void when(Value condition, llvm::function_ref<void()> body);
  llvm::BasicBlock *newLabel();
  void placeLabel(llvm::BasicBlock *label);
  void jump(llvm::BasicBlock *label);
  void trap();
  /// Ends the thread, from any depth of calls.
  void exit();

private:
  struct State;
  std::unique_ptr<State> state;
};

inline constexpr llvm::StringLiteral kReservedShared = "warpcheck.reserved";
inline constexpr llvm::StringLiteral kExitFunction = "warpcheck.exit";
/// The arguments of a placeholder from here on are the operation's operands.
inline constexpr unsigned kFirstPlaceholderOperand = 2;

/// The operation that `call` stands for, without operands.
std::optional<model::Op> decodePlaceholder(const llvm::CallBase &call);
/// Why an Unmodelled placeholder is there.
llvm::StringRef noteOf(const llvm::CallBase &call);
/// The `immediate` of an Opaque operation.
int64_t opaqueIdentity(llvm::StringRef function, unsigned result);

} // namespace warpcheck::ptx
