#include "checkers/DependentLaunch.h"

#include "analyzer/model/Buffers.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/model/Source.h"
#include "analyzer/publication/GridDependency.h"
#include "analyzer/report/CallChain.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers {
namespace {

using llvm::formatv;
using model::BufferUse;
using model::Launch;

class Check {
public:
  Check(const KernelInput &input, KernelOutput &output)
      : input(input), kernel(input.kernel), output(output), dependency(kernel),
        uses(model::bufferUsesOf(kernel)) {
    llvm::copy_if(uses, std::back_inserter(exposed),
                  [&](const BufferUse &use) { return dependency.isExposed(use.op); });
  }

  void run() {
    for (const Launch &launch : input.launches)
      for (const BufferUse &use : exposed)
        holdAgainst(launch, use);
    const bool isUnknown = input.launches.empty() || llvm::any_of(input.launches, [](const Launch &launch) {
                             return launch.overlap == Launch::Overlap::WithUnknown;
                           });
    if (!isUnknown || exposed.empty())
      return;
    output.ledger.record(model::Reason::UnknownPredecessor, placeOf(exposed.front().op));
    if (!dependency.waits.empty() && reported.empty())
      judgeAlone();
  }

private:
  model::Location placeOf(model::OpId id) const {
    return model::locationOf(kernel, model::userSite(kernel, kernel.ops[id].site));
  }

  std::string nameOf(const BufferUse &use) const {
    const model::Parameter &parameter = kernel.parameters[use.slot.first];
    const model::Parameter::Field *field = use.throughMap ? nullptr : fieldAt(parameter, use.slot.second);
    return formatv("{0}'{1}'", use.throughMap ? "the tensor of " : "", field ? field->name : parameter.name);
  }

  /// One finding for each buffer.
  void warn(const BufferUse &use, const std::string &why, std::vector<report::Note> notes) {
    if (!reported.insert(use.slot).second)
      return;
    report::Finding finding{.rule = "dependent-launch",
                            .location = placeOf(use.op),
                            .message = formatv("{0} is {1} {2} 'griddepcontrol.wait', {3}", nameOf(use),
                                               use.writes ? "written" : "read",
                                               dependency.waits.empty() ? "with no" : "before", why),
                            .notes = std::move(notes),
                            .rank = 75};
    if (dependency.waits.empty())
      finding.notes.push_back({finding.location, "call 'cudaGridDependencySynchronize()' first"});
    else
      finding.notes.push_back(
          {placeOf(dependency.waits.front()), "the wait is here, and holds only the threads that run it"});
    if (std::vector<report::Note> chain = report::callChain(kernel, kernel.ops[use.op].site); !chain.empty())
      finding.callChains.push_back(std::move(chain));
    output.findings.push_back(std::move(finding));
  }

  void holdAgainst(const Launch &launch, const BufferUse &use) {
    // Atomic and volatile accesses are how overlapping kernels talk on purpose.
    if (kernel.ops[use.op].isStrong())
      return;
    for (const Launch::PendingUse &pending : launch.pendingUses)
      if (pending.buffer == model::bufferOf(use, launch) && (pending.writes || use.writes))
        warn(use,
             formatv("while '{0}' can still be {1} it", pending.kernel,
                     pending.writes ? "writing" : "reading"),
             {{pending.place, formatv("'{0}' {1} the same buffer here", pending.kernel,
                                      pending.writes ? "writes" : "reads")},
              {{launch.file, launch.line, launch.column},
               "launched here with programmatic stream serialization, right after that kernel"}});
  }

  /// Constants may be fetched early. What the kernel itself updates is none, and a wait has to be there for
  /// something.
  void judgeAlone() {
    const auto isLateRead = [&](const BufferUse &use) {
      return !use.writes && !dependency.isExposed(use.op);
    };
    const bool waitsForInput =
        llvm::any_of(uses, isLateRead) ||
        llvm::any_of(kernel.ops, [&](const model::Op &op) { return op.kind == model::OpKind::Unmodelled; });
    for (const BufferUse &use : exposed) {
      if (use.writes || kernel.ops[use.op].isStrong())
        continue;
      if (const auto write = llvm::find_if(
              uses, [&](const BufferUse &other) { return other.writes && other.slot == use.slot; });
          write != uses.end())
        warn(use, "though it is no constant",
             {{placeOf(write->op), "the kernel updates it here, so the one before it may do so too"}});
      else if (!waitsForInput && reported.empty())
        warn(use, "and nothing is read after the wait", {});
    }
  }

  const KernelInput &input;
  const model::Kernel &kernel;
  KernelOutput &output;
  publication::GridDependency dependency;
  std::vector<BufferUse> uses;
  std::vector<BufferUse> exposed;
  std::set<model::Slot> reported;
};

} // namespace

void checkDependentLaunch(const KernelInput &input, KernelOutput &output) {
  const bool mayOverlap =
      input.launches.empty()
          ? llvm::any_of(input.kernel.ops,
                         [](const model::Op &op) { return op.kind == model::OpKind::GridWait; })
          : llvm::any_of(input.launches,
                         [](const Launch &launch) { return launch.overlap != Launch::Overlap::Never; });
  if (mayOverlap)
    Check(input, output).run();
}

} // namespace warpcheck::checkers
