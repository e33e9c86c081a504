// The prover and the run share no judge, so each is an oracle for the other. A finding withdraws a proof
// before a user sees it, which would hide a false one from every other test.
#include "analyzer/frontend/LowerUnit.h"
#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/simt/explore/Explorer.h"
#include "checkers/sync/Mutants.h"
#include "tests/kernels/ReferenceKernel.h"

#include <gmock/gmock.h>

#include <map>

namespace warpcheck::tests {
namespace {

class Auditor final : public intake::KernelSink {
public:
  Definition declare(report::KernelVerdict /*definition*/) override { return 0; }
  void record(Definition /*definition*/, const model::Ledger & /*ledger*/) override {}
  bool isProvedSoFar(Definition /*definition*/) const override { return false; }
  void prove(Definition /*definition*/, const intake::Instantiation & /*instantiation*/) override {}
  void finish(Definition /*definition*/) override {}

  bool analyse(Definition /*definition*/, const intake::Instantiation &instantiation) override {
    const model::Kernel &kernel = instantiation.kernel;
    const auto audit = [&](const model::Claims &proved, const simt::Hazards &found) {
      SCOPED_TRACE(kernel.files[kernel.sites[kernel.site].file].path + ": " + kernel.name);
      // An index that leaves its object breaks a premise of the proof.
      EXPECT_FALSE(proved.hasNoRace && !found.conflicts.empty() && found.outOfBounds.empty());
      EXPECT_FALSE(proved.meetsUniformly && !found.divergences.empty());
      EXPECT_FALSE(proved.staysInBounds && !found.outOfBounds.empty());
      proofs += proved.hasNoRace ? 1 : 0;
      races += found.conflicts.empty() ? 0 : 1;
    };
    const simt::Request request{
        .launches = instantiation.launches.take_until(std::mem_fn(&model::Launch::isHypothetical)),
        .audit = audit};
    smt::Solver solver;
    const auto explore = [&](const model::Kernel &variant, llvm::ArrayRef<const simt::Conflict *> = {}) {
      return simt::explore(variant, request, solver);
    };
    const simt::Hazards hazards = explore(kernel);
    if (const unsigned before = races; hazards.claims && hazards.claims->hasNoRace) {
      checkers::sync::mutate(explore, kernel, hazards);
      racesOfMutants += races - before;
    }
    return true;
  }

  unsigned proofs = 0;
  unsigned races = 0;
  unsigned racesOfMutants = 0;
};

TEST(Proofs, NoneHoldsWhereARunFindsTheFault) {
  std::map<std::string, std::vector<const ReferenceKernel *>> byArchitecture;
  for (const ReferenceKernel &kernel : referenceKernels())
    byArchitecture[kernel.architecture].push_back(&kernel);
  Auditor auditor;
  for (const auto &[architecture, kernels] : byArchitecture)
    for (const char *form : {"-UFIXED", "-DFIXED"}) {
      const command::Unit unit{
          .file = "batch.cu", .flags = {form}, .architecture = architecture, .contents = combine(kernels)};
      const auto lower = [&](clang::ASTContext &context, clang::Preprocessor &preprocessor) {
        return frontend::lowerUnit(context, preprocessor, {}, auditor);
      };
      EXPECT_TRUE(frontend::parseUnit(unit, lower).errors.empty());
    }
  // The two would also agree if either found nothing.
  EXPECT_GE(auditor.proofs, 100U);
  EXPECT_GE(auditor.racesOfMutants, 100U);
  EXPECT_GE(auditor.races - auditor.racesOfMutants, 50U);
}

} // namespace
} // namespace warpcheck::tests
