#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace warpcheck::support {

/// For each worker. The analyses count steps; these only stop what no step count covers, such as the parser.
struct Limits {
  unsigned seconds = 600;      ///< of CPU time; 0: no limit
  uint64_t bytes = 8ULL << 30; ///< of data; 0: no limit
};

using Job = llvm::function_ref<std::string(size_t index)>;
/// Gets a job's output, or an error that completes "the worker ...".
using JobDone = llvm::function_ref<void(size_t index, llvm::Expected<std::string> output)>;

/// Gets, in order and before JobDone, the checkpoints of a job that gave no output.
using JobCutShort = llvm::function_ref<void(size_t index, llvm::StringRef checkpoint)>;

/// One job in a forked process. It is killed with this object, and when the thread that started it ends.
class Worker {
public:
  static llvm::Expected<std::unique_ptr<Worker>> start(Limits limits, llvm::function_ref<std::string()> job);
  ~Worker();
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;

  /// Waits until one of them has ended, but for no longer than `patience` between two pieces of output. Null
  /// if none has.
  static Worker *awaitAny(llvm::ArrayRef<Worker *> workers,
                          std::optional<std::chrono::milliseconds> patience = {});
  /// Once it has ended: what JobDone gets, after `cutShort` has got what JobCutShort does.
  llvm::Expected<std::string> finish(llvm::function_ref<void(llvm::StringRef checkpoint)> cutShort);

private:
  Worker(int process, int pipe, Limits limits) : process(process), pipe(pipe), limits(limits) {}
  llvm::Error reap();

  int process; ///< 0 once it is reaped
  int pipe;
  Limits limits;
  std::string output;
};

/// Runs each job in a forked process, `parallel` at a time, so that a crash costs only that job.
void runInWorkers(size_t jobs, unsigned parallel, Limits limits, Job job, JobDone done,
                  JobCutShort cutShort = {});

/// In a worker, hands over part of its work in case it is ended before the rest.
void sendCheckpoint(llvm::StringRef bytes);

/// For a worker that a worker starts: the time that this one has left. The limit on memory is inherited.
Limits limitsLeft();

/// Whether this process ends with its job, so that freeing memory is a waste of time.
bool inWorker();

} // namespace warpcheck::support
