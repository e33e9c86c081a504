#include "checkers/StrideOverflow.h"

#include "analyzer/model/Recorder.h"
#include "analyzer/model/Source.h"
#include "analyzer/ranges/Names.h"
#include "analyzer/ranges/Widening.h"
#include "analyzer/ranges/Witness.h"
#include "analyzer/report/CallChain.h"
#include "analyzer/support/Sorting.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace warpcheck::checkers {
namespace {

using llvm::formatv;
using model::kNone;
using model::Op;
using model::OpId;
using model::OpKind;
using ranges::Candidate;
using ranges::Witness;
using Kind = Candidate::Kind;

constexpr llvm::StringLiteral kLikewise = "likewise, ";
constexpr unsigned kRank = 40;
constexpr unsigned kRankBesideWideOffsets = 65;

std::string sizeInBytes(double bytes) {
  const bool large = bytes >= 0x1p30;
  const double amount = bytes / (large ? 0x1p30 : 0x1p20);
  return formatv(amount == std::floor(amount) ? "{0:f0} {1}" : "{0:f1} {1}", amount, large ? "GiB" : "MiB");
}

class Reporter {
public:
  Reporter(const KernelInput &input, const ranges::Dataflow &flow) : kernel(input.kernel), flow(flow) {}

  report::Finding start(const Candidate &candidate, const Witness &witness) const {
    report::Finding finding{.rule = "stride-overflow", .message = problem(candidate)};
    finding.location = placeOf(candidate, witness);
    finding.rank = hasWideOffset() ? kRankBesideWideOffsets : kRank;
    finding.notes.push_back({finding.location, shape(candidate, witness)});
    const model::Launch *launch = witness.launch;
    if (launch != nullptr && kernel.ops[candidate.op].kind != OpKind::Argument)
      finding.notes.push_back(
          {{launch->file, launch->line, launch->column}, "nothing rules that out where it is launched"});
    if (kernel.ops[candidate.op].kind != OpKind::Argument)
      if (auto chain = report::callChain(kernel, kernel.ops[candidate.op].site); !chain.empty())
        finding.callChains.push_back(std::move(chain));
    addCulprits(finding, candidate);
    return finding;
  }

  void extend(report::Finding &finding, const Candidate &candidate, const Witness &witness) const {
    const report::Location place = placeOf(candidate, witness);
    if (llvm::none_of(finding.notes, [&](const report::Note &note) { return note.location == place; }))
      finding.notes.push_back({place, kLikewise.str() + problem(candidate), true});
    addCulprits(finding, candidate);
  }

  report::Location placeOf(OpId op) const {
    return model::locationOf(kernel, model::userSite(kernel, kernel.ops[op].site));
  }

private:
  report::Location placeOf(const Candidate &candidate, const Witness &witness) const {
    if (kernel.ops[candidate.op].kind != OpKind::Argument)
      return placeOf(candidate.op);
    return {witness.launch->file, witness.launch->line, witness.launch->column};
  }

  void addCulprits(report::Finding &finding, const Candidate &candidate) const {
    for (const OpId id : ranges::operationsToWiden(flow, candidate)) {
      const Op &op = kernel.ops[id];
      report::Culprit culprit{model::locationOf(kernel, op.kind == OpKind::Argument ? kNone : op.site)};
      if (op.kind == OpKind::Argument)
        culprit.parameter = static_cast<unsigned>(op.immediate);
      culprit.narrows = op.kind == OpKind::Trunc;
      if (!llvm::is_contained(finding.culprits, culprit))
        finding.culprits.push_back(std::move(culprit));
    }
  }

  std::string nameOf(OpId value, const char *otherwise) const {
    const std::string name = value == kNone ? "" : ranges::spell(flow, value);
    return name.empty() ? otherwise : name;
  }

  std::string problem(const Candidate &candidate) const {
    const std::string index = nameOf(candidate.index, "");
    const std::string factor = nameOf(candidate.factor, "");
    const bool shifts = kernel.ops[candidate.op].kind == OpKind::Shl;
    const std::string product = index.empty() || factor.empty()
                                    ? "this offset"
                                    : "'" + index + (shifts ? " << " : " * ") + factor + "'";
    switch (candidate.kind) {
    case Kind::Product: return product + " is computed in 32 bits and wraps on a large tensor";
    case Kind::Accumulation: return "this offset is summed in 32 bits and wraps on a large tensor";
    case Kind::NarrowedOffset: return product + " is cut to 32 bits and wraps on a large tensor";
    case Kind::NarrowedStride: break;
    }
    return "the 64-bit stride " + (factor.empty() ? "" : "'" + factor + "' ") + "is cut to 32 bits";
  }

  std::string shape(const Candidate &candidate, const Witness &witness) const {
    const std::string factor = nameOf(candidate.factor, "the stride");
    std::string text;
    if (candidate.kind == Kind::NarrowedStride)
      text = formatv("wraps from {0} = 2^{1}", factor, witness.bits);
    else if (candidate.kind == Kind::Accumulation)
      text = formatv("wraps from iteration {0}", witness.firstIndex);
    else
      text = formatv("wraps from {0} = {1}", nameOf(candidate.index, "index"), witness.firstIndex);
    if (candidate.kind != Kind::NarrowedStride && kernel.ops[candidate.factor].kind != OpKind::Constant)
      text += formatv(" when {0} = {1}", factor, witness.factor);
    if (const Op &root = kernel.ops[candidate.root]; root.kind == OpKind::Load && root.size == 0)
      text += " and the host passes int32 indices";
    const ranges::Route &route = *witness.route;
    if (route.bytes == 0)
      return text + ", before the division";
    text += formatv(": a tensor of 2^{0} elements", witness.bits);
    if (const Op &access = kernel.ops[route.access]; access.size != 0 || !access.is(model::kScalarAccess))
      text += ", " + sizeInBytes(std::exp2(witness.bits) * route.bytes);
    return text;
  }

  /// An author who widens one offset expects large tensors.
  bool hasWideOffset() const {
    return llvm::any_of(llvm::enumerate(kernel.ops), [&](const auto &entry) {
      const Op &op = entry.value();
      return op.kind == OpKind::Mul && op.width == 64 && flow.has(entry.index(), ranges::kGrowing) &&
             flow.has(entry.index(), ranges::kExtent);
    });
  }

  const model::Kernel &kernel;
  const ranges::Dataflow &flow;
};

/// Copies of one load are one root. So are all loops that step by one stride, and all narrowed strides.
std::tuple<int, uint32_t, uint32_t, uint32_t> rootKey(const model::Kernel &kernel,
                                                      const Candidate &candidate) {
  const Op &root = kernel.ops[candidate.root];
  if (candidate.kind == Kind::NarrowedStride)
    return {root.kind == OpKind::Argument ? -1 : -2, 0, 0, 0};
  if (root.kind == OpKind::Special)
    return {root.mode, 0, 0, 0};
  if (root.kind == OpKind::Phi || root.site == kNone)
    return {-3, candidate.factor, 0, 0};
  const model::Site &site = kernel.sites[root.site];
  return {-4, site.file, site.line, site.column};
}

} // namespace

void checkStrideOverflow(const KernelInput &input, KernelOutput &output) {
  const ranges::Dataflow flow(input.kernel);
  model::Recorder ledger(input.kernel, output.ledger);
  ranges::Layout layout(flow);
  std::vector<Candidate> candidates = ranges::findCandidates(flow, layout, ledger);
  // A product with an extent wraps sooner than a flat index, so it heads the finding.
  sortBy(candidates, [](const Candidate &one) { return one.factorKind != Candidate::Factor::Extent; });
  ranges::WitnessSearch search(flow, input.launches, input.options, ledger);
  const Reporter reporter(input, flow);

  std::map<std::tuple<int, uint32_t, uint32_t, uint32_t>, size_t> findingOfRoot;
  std::set<report::Location> reported;
  // Returns whether it is decided.
  const auto decide = [&](const Candidate &candidate, smt::Method method) {
    const bool hasPlace = input.kernel.ops[candidate.op].kind != OpKind::Argument;
    if (hasPlace && reported.contains(reporter.placeOf(candidate.op)))
      return true;
    Witness witness;
    if (const smt::Answer answer = search.find(candidate, method, witness); answer != smt::Answer::Sat)
      return answer == smt::Answer::Unsat;
    if (hasPlace)
      reported.insert(reporter.placeOf(candidate.op));
    if (const auto [entry, isNew] =
            findingOfRoot.try_emplace(rootKey(input.kernel, candidate), output.findings.size());
        isNew)
      output.findings.push_back(reporter.start(candidate, witness));
    else
      reporter.extend(output.findings[entry->second], candidate, witness);
    return true;
  };
  // The products of a root that has its warning only add notes, so the others get the solver's time first.
  std::vector<const Candidate *> open;
  for (const Candidate &candidate : candidates)
    if (!decide(candidate, findingOfRoot.contains(rootKey(input.kernel, candidate)) ? smt::Method::Quick
                                                                                    : smt::Method::Complete))
      open.push_back(&candidate);
  for (const Candidate *candidate : open)
    if (!decide(*candidate, smt::Method::Complete))
      ledger.record(model::Reason::Undecided, input.kernel.ops[candidate->op].site,
                    "whether an offset wraps");
  output.solverSeconds += search.solverSeconds();
}

bool absorbOverflow(llvm::MutableArrayRef<report::Finding> known, const report::Finding &other) {
  auto *kept = llvm::find_if(known, [&](const report::Finding &finding) {
    return finding.kernel == other.kernel &&
           std::ranges::find_first_of(finding.culprits, other.culprits) != finding.culprits.end();
  });
  if (kept == known.end())
    return false;
  std::vector<report::Note> places{{other.location, kLikewise.str() + other.message, true}};
  llvm::copy_if(other.notes, std::back_inserter(places),
                [](const report::Note &note) { return note.repeatsFinding; });
  for (const report::Note &place : places)
    if (llvm::none_of(kept->notes, [&](const report::Note &note) { return note.location == place.location; }))
      kept->notes.push_back(place);
  const size_t blamed = kept->culprits.size();
  llvm::copy_if(other.culprits, std::back_inserter(kept->culprits),
                [&](const report::Culprit &culprit) { return !llvm::is_contained(kept->culprits, culprit); });
  if (kept->culprits.size() > blamed && !kept->fixes.empty() && !other.fixes.empty()) {
    report::Fix &fix = kept->fixes.front();
    fix.safe &= other.fixes.front().safe;
    llvm::append_range(fix.edits, other.fixes.front().edits);
    llvm::sort(fix.edits);
    fix.edits.erase(llvm::unique(fix.edits), fix.edits.end());
  }
  return true;
}

} // namespace warpcheck::checkers
