#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/Launch.h"
#include "analyzer/report/Surroundings.h"

#include <llvm/ADT/ArrayRef.h>

namespace warpcheck::intake {

struct Instantiation {
  const model::Kernel &kernel;
  llvm::ArrayRef<model::Launch> launches; ///< empty when no launch is in sight
  /// Gives a finding what only the syntax can, such as the edits of its fixes. Returns false if the source
  /// shows that it does not apply.
  llvm::function_ref<bool(report::Finding &)> attachToSource;
};

/// Takes a front end's kernels. A front end knows nothing else of what is done with them.
class KernelSink {
public:
  using Definition = size_t;

  KernelSink() = default;
  KernelSink(const KernelSink &) = delete;
  KernelSink &operator=(const KernelSink &) = delete;
  virtual ~KernelSink() = default;

  /// Reads the name, the places and the number of instantiations. All of a unit's definitions come first.
  virtual Definition declare(report::KernelVerdict definition) = 0;
  virtual void record(Definition definition, const model::Ledger &ledger) = 0;
  /// Once all definitions are declared. The sink calls `declarations` if it wants them.
  virtual void outline(llvm::function_ref<std::vector<report::Declaration>()> /*declarations*/) {}
  /// If not, its instantiations need not be lowered.
  virtual bool wants(Definition /*definition*/) const { return true; }
  /// `handOver` will be called next for each index. The sink may do that first in other processes, side by
  /// side, so as to know the results by then.
  virtual void rehearse(size_t /*count*/, llvm::function_ref<void(size_t index)> /*handOver*/) {}
  /// Returns false if the instantiation only traps.
  virtual bool analyse(Definition definition, const Instantiation &instantiation) = 0;
  /// Whether each instantiation that it has been given is proved, so that the others are worth proving.
  virtual bool isProvedSoFar(Definition definition) const = 0;
  /// Runs only the checks that can prove, on an instantiation that does not count as analysed.
  virtual void prove(Definition definition, const Instantiation &instantiation) = 0;
  /// Nothing more will come for it. A definition that is never finished has a gap.
  virtual void finish(Definition definition) = 0;
};

} // namespace warpcheck::intake
