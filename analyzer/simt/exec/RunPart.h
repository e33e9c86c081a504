#pragma once

#include "analyzer/simt/exec/Events.h"
#include "analyzer/simt/exec/Path.h"
#include "analyzer/simt/exec/Setup.h"
#include "analyzer/simt/exec/Warps.h"

namespace warpcheck::simt {

/// How a run ends. The first reason stands.
class Ending {
public:
  void set(End how) { end = end.value_or(how); }
  /// Where threads cannot regroup.
  void obey(Ruling ruling) {
    if (ruling != Ruling::GoOn)
      set(End::AtFault);
  }
  explicit operator bool() const { return end.has_value(); }
  End operator*() const {
    support::assertThat(end.has_value(), "a run ends for a reason");
    return *end;
  }

private:
  std::optional<End> end;
};

/// What each part of a run may use. All other state belongs to one part, and the others reach it only through
/// that part's methods.
class RunPart {
public:
  RunPart(const Setup &setup, Path &path, Trace &trace, Warps &warps, Observer &observer, Ending &ending)
      : plan(setup.plan), kernel(setup.kernel), addresses(setup.addresses), terms(setup.terms),
        machine(setup.machine), scenario(setup.scenario), budget(setup.budget), ledger(setup.ledger),
        reach(setup.reach), excursion(setup.excursion), path(path), trace(trace), warps(warps),
        observer(observer), ending(ending) {}

protected:
  using Op = model::Op;
  using OpKind = model::OpKind;

  const Plan &plan;
  const model::Kernel &kernel;
  const AddressMap &addresses;
  smt::Terms &terms;
  Machine &machine;
  Scenario &scenario;
  Budget &budget;
  model::Recorder &ledger;
  Reach &reach;
  const Excursion &excursion;
  Path &path;
  Trace &trace;
  Warps &warps;
  Observer &observer;
  Ending &ending;
};

} // namespace warpcheck::simt
