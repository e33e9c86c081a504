#pragma once

#include "analyzer/model/Recorder.h"
#include "analyzer/unwritten/Memory.h"
#include "analyzer/unwritten/Sides.h"

namespace warpcheck::unwritten {

/// Where garbage does harm.
struct Use {
  enum class Kind : uint8_t { Stored, Address, Branch };

  Kind kind = Kind::Stored;
  Moment at;
  uint32_t read = 0; ///< in Memory::reads
};

/// What the threads of one run have in common.
struct Block {
  const model::Kernel &kernel;
  const Inputs &inputs;
  Sides &sides;
  model::Recorder &ledger;
  Memory memory;
  std::vector<Use> uses;
  uint64_t steps = 0;
};

/// One concrete thread, which carries garbage from unwritten shared memory through its registers.
///
/// Data gets sample bits. Where it decides a branch or an address, whatever could have been written instead
/// counts as written, so garbage is garbage under any data.
class Thread {
public:
  enum class State : uint8_t {
    Running,
    Meeting, ///< at a barrier or a warp's collective, which is the scheduler's to do
    Exited,
    Invalid,    ///< it overran an object or trapped, so the inputs are none that the kernel is meant for
    Unfollowed, ///< at an operation that the search lacks
  };

  Thread(Block &block, uint32_t index);

  /// Up to the end of its present basic block at most.
  void advance();
  /// Ends a meeting.
  void resume(const Value &result);

  OpId current() const { return kernel.blocks[at].ops[position]; }
  std::pair<BlockId, uint32_t> place() const { return {at, position}; }
  const Value &operator[](OpId id) const { return registers[id]; }

  State state = State::Running;

private:
  /// A branch on garbage or data whose sides have not met again.
  struct Choice {
    BlockId join;
    Value condition;
  };

  Value leaf(const model::Op &op) const;
  Value special(model::Special which) const;
  Value control() const;
  void execute(OpId id);
  void compute(OpId id);
  void branch();
  void enter(BlockId next);
  std::optional<uint32_t> locate(OpId id, const Value &address, int64_t size);
  Value load(OpId id, const Value &address, int64_t size);
  void store(OpId id, const Value &address, int64_t size, Value value);
  Value update(OpId id);
  void copy(OpId id);
  void use(Use::Kind kind, OpId id, const Value &value);

  Block &block;
  const model::Kernel &kernel;
  uint32_t index;
  std::vector<Value> registers;
  BlockId at = 0;
  uint32_t position = 0;
  llvm::SmallVector<Choice, 2> choices;
};

} // namespace warpcheck::unwritten
