#pragma once

#include "analyzer/intake/KernelSink.h"
#include "checkers/Check.h"

namespace warpcheck::project {
class KernelMemo;
} // namespace warpcheck::project

namespace warpcheck::driver {

struct Request {
  const Options &options;
  project::KernelMemo *memo = nullptr; ///< a kernel that it knows is not run again
  /// Whether a kernel that does not compile is an error of the unit. In an editor Clang's own errors say it.
  bool compileErrorsFail = true;
  unsigned processes = 1;         ///< over which the kernels may be spread, if there is a memo
  bool findsSurroundings = false; ///< see KernelVerdict
};

/// The one path from a model to findings and a ledger, for CUDA and Triton: it verifies the model, runs the
/// checks, and makes one finding of what several instantiations show. In a worker it sends each kernel's
/// state as a checkpoint, so that a time limit costs only what is unfinished.
class Driver final : public intake::KernelSink {
public:
  explicit Driver(const Request &request);

  Definition declare(report::KernelVerdict definition) override;
  void record(Definition definition, const model::Ledger &ledger) override;
  void outline(llvm::function_ref<std::vector<report::Declaration>()> declarations) override;
  void rehearse(size_t count, llvm::function_ref<void(size_t index)> handOver) override;
  bool analyse(Definition definition, const intake::Instantiation &instantiation) override;
  bool isProvedSoFar(Definition definition) const override;
  void prove(Definition definition, const intake::Instantiation &instantiation) override;
  void finish(Definition definition) override;

  /// Adds the findings, the kernels and the time since this was made. The verdicts are still to be concluded.
  void addTo(report::UnitResult &result) &&;

private:
  struct Progress {
    report::KernelVerdict verdict;
    std::vector<report::Finding> findings;
    bool finished = false;
  };

  /// Moves the findings to `progress`.
  checkers::KernelOutput check(Progress &progress, const intake::Instantiation &instantiation,
                               const Options &options);
  static void addProgress(Progress progress, report::UnitResult &result);
  static void sendCheckpoint(const Progress &progress);

  Request request;
  std::vector<Progress> kernels;
  std::string dump;
  report::Timings timings;
  report::Timings ofHelpers;
  double started;
};

} // namespace warpcheck::driver
