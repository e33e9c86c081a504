#include "checkers/Premises.h"

#include "analyzer/model/Assumptions.h"
#include "analyzer/model/Operands.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/smt/Solver.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace warpcheck::checkers {
namespace {

using model::Reason;

void recordGivenFacts(const KernelInput &input, model::Ledger &ledger) {
  smt::Terms terms;
  std::map<model::Slot, smt::Term> symbols;
  const auto lookUp = [&](llvm::StringRef name) -> std::optional<smt::Term> {
    const std::optional<model::Slot> slot = model::slotNamed(input.kernel, name);
    if (!slot)
      return std::nullopt;
    const auto [entry, isNew] = symbols.try_emplace(*slot);
    if (isNew)
      entry->second = terms.symbol(name, smt::Range::ofSigned(49));
    return entry->second;
  };
  std::vector<smt::Term> facts;
  std::vector<std::string> texts;
  for (const std::string &text : input.options.assumptions)
    for (const smt::Term fact : model::assumedFacts(text, terms, lookUp)) {
      ledger.record(Reason::GivenFact, {}, text);
      facts.push_back(fact);
      texts.push_back(text);
    }
  if (smt::Assignment any; !facts.empty() && smt::Solver().solve(facts, any) == smt::Answer::Unsat)
    ledger.record(Reason::Contradiction, {}, llvm::join(texts, ", "));
}

} // namespace

void recordPremises(const KernelInput &input, model::Ledger &ledger) {
  const model::Kernel &kernel = input.kernel;
  ledger.record(input.launches.empty() ? Reason::NoLaunch : Reason::OwnLaunches);
  recordGivenFacts(input, ledger);
  for (const Shape &shape : input.options.shapesGivenFor(kernel.name))
    ledger.record(Reason::GivenBlock, {}, model::spell(shape));
  if (llvm::any_of(kernel.ops, [](const model::Op &op) { return op.kind == model::OpKind::Assume; }) ||
      llvm::any_of(kernel.blocks, [](const model::Block &block) { return block.traps; }))
    ledger.record(Reason::TrapsAvoided);
  if (llvm::count_if(kernel.parameters,
                     [](const model::Parameter &each) { return each.isPointer || !each.fields.empty(); }) > 1)
    ledger.record(Reason::SeparateBuffers);
  if (llvm::any_of(kernel.parameters,
                   [](const model::Parameter &each) { return !each.isPointer && !each.isFloat; }))
    ledger.record(Reason::PositiveSizes);
}

} // namespace warpcheck::checkers
