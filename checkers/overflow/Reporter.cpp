#include "checkers/overflow/Reporter.h"

#include "analyzer/model/Source.h"
#include "analyzer/ranges/HostCuts.h"
#include "analyzer/ranges/Names.h"
#include "analyzer/ranges/Products.h"
#include "analyzer/ranges/Widening.h"
#include "analyzer/report/CallChain.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace warpcheck::checkers::overflow {

using llvm::formatv;
using model::kNone;
using model::Op;
using model::OpId;
using model::OpKind;
using ranges::Candidate;
using ranges::Doubt;
using ranges::Witness;
using Kind = Candidate::Kind;

namespace {

constexpr double kGiB = 0x1p30;
constexpr unsigned kHighestRank = 79; // a synchronization fault needs no large input, and has 80
constexpr double kRankPerDoubling = 7;
constexpr size_t kMostSizes = 5;

/// 79 up to 2 GiB, 37 at a device's size, and at least 1.
unsigned rankOf(double bytes) {
  const double rank = kHighestRank - (kRankPerDoubling * std::log2(std::max(bytes / (2 * kGiB), 1.0)));
  return static_cast<unsigned>(std::clamp<double>(std::round(rank), 1, kHighestRank));
}

std::string spellBytes(double bytes) {
  const auto [unit, name] = bytes >= 1024 * kGiB ? std::pair(1024 * kGiB, "TiB")
                            : bytes >= kGiB      ? std::pair(kGiB, "GiB")
                                                 : std::pair(kGiB / 1024, "MiB");
  const double amount = bytes / unit;
  return formatv(amount == std::floor(amount) || amount >= 10 ? "{0:f0} {1}" : "{0:f1} {1}", amount, name);
}

const char *spell(Doubt doubt) {
  switch (doubt) {
  case Doubt::None: break;
  case Doubt::Unused: return "nothing in its package refers to this kernel";
  case Doubt::StridedVector: return "this is a vector, whose stride is 1 in most calls";
  case Doubt::PickedByArgument: return "an argument picks the row or plane, and may count only a few";
  case Doubt::InnerMatrix:
    return "this moves within one matrix of a batch, which has to be that large by itself";
  case Doubt::LikeFlatIndex:
    return "this comes from a 32-bit flat index, and nothing shows that its tensor is larger than what that "
           "counts";
  case Doubt::Indices: return "this is a table of indices, which is far smaller than what they point to";
  case Doubt::PackedWords: return "these are words of packed values, so it takes at least 2^33 of those";
  case Doubt::Scratch:
    return "the launcher gives this tensor a wide type of its own, as for sums or scales, which are far "
           "fewer than its inputs";
  case Doubt::ManyTokens:
    return "the kernel picks indices for each row, as for a token, and it takes more than 2^20 rows";
  case Doubt::ShortRow: return "the launch makes the rows short, so it takes more than 2^25 of them";
  case Doubt::LargeTensor: return "this tensor alone then takes at least a quarter of a device";
  case Doubt::LongRow: return "it takes a row of more than 2^20 elements, or a stride of more than 2^26";
  case Doubt::Unconfirmed:
    return "the solver found no shape that also has rows of a usual length and fits the host's 32-bit sizes";
  case Doubt::HostWraps:
    return "the host makes a size in 32 bits on its way to the launch, which wraps first: widen that too";
  }
  return "";
}

} // namespace

void Reporter::add(report::Finding &finding, const Candidate &candidate, const Witness &witness) const {
  report::Product product = describe(candidate, witness);
  if (finding.products.empty())
    finding.location = product.location;
  if (std::ranges::count(finding.products, product.location, &report::Product::location) == 0)
    finding.products.push_back(std::move(product));
  for (const OpId id : ranges::operationsToWiden(flow, candidate)) {
    const Op &op = kernel.ops[id];
    const auto slot = id == candidate.op ? candidate.slot : std::nullopt;
    report::Culprit culprit{model::locationOf(kernel, slot ? kNone : op.site)};
    if (slot)
      std::tie(culprit.parameter, culprit.fieldOffset) = *slot;
    culprit.narrows = op.kind == OpKind::Trunc;
    if (!llvm::is_contained(finding.culprits, culprit))
      finding.culprits.push_back(std::move(culprit));
  }
  for (const model::Launch::NarrowCount &twin : witness.twins) {
    const report::Culprit culprit{.location = twin.place, .narrows = twin.isCut, .sizesGrid = true};
    if (llvm::is_contained(finding.culprits, culprit))
      continue;
    finding.culprits.push_back(culprit);
    finding.notes.push_back({twin.place, "likewise, the host has this count in 32 bits"});
  }
}

report::Location Reporter::placeOf(OpId op) const {
  return model::locationOf(kernel, model::userSite(kernel, kernel.ops[op].site));
}

report::Product Reporter::describe(const Candidate &candidate, const Witness &witness) const {
  const Op &op = kernel.ops[candidate.op];
  const model::Launch *launch = witness.launch;
  const report::Location launched =
      launch ? report::Location{launch->file, launch->line, launch->column} : report::Location();
  const bool isOnHost = candidate.slot.has_value();
  report::Product product{.location = isOnHost ? launched : placeOf(candidate.op),
                          .message = problem(candidate, launch),
                          .rank = rankOf(witness.allBytes)};
  product.notes.push_back({product.location, shape(candidate, witness) + size(witness)});
  if (witness.allBytes > options.deviceBytes()) {
    product.level = report::Level::Note;
    product.notes.back().message += ", more than a device holds";
  }
  if (witness.doubt != Doubt::None &&
      (witness.doubt != Doubt::LargeTensor || product.level != report::Level::Note))
    product.demote({product.location, spell(witness.doubt)});
  if (launch != nullptr && launch->isHypothetical)
    product.demote(
        {launched, "other arguments allow that here; the calls in this program do not lead to it"});
  else if (launch != nullptr && !isOnHost)
    product.notes.push_back({launched, "nothing rules that out where it is launched"});
  if (auto chain = isOnHost ? std::vector<report::Note>() : report::callChain(kernel, op.site);
      !chain.empty())
    product.callChains.push_back(std::move(chain));
  return product;
}

std::string Reporter::nameOf(OpId value, const char *otherwise) const {
  const std::string name = value == kNone ? "" : ranges::spell(flow, value);
  return name.empty() ? otherwise : name;
}

std::string Reporter::problem(const Candidate &candidate, const model::Launch *launch) const {
  const std::string index = nameOf(candidate.index, "");
  const std::string factor = nameOf(candidate.factor, "");
  const bool shifts = kernel.ops[candidate.op].kind == OpKind::Shl;
  const model::SiteId site = kernel.ops[candidate.op].site;
  std::string product =
      site != kNone && ranges::isProduct(kernel.ops[candidate.op]) ? kernel.sites[site].subject : "";
  if (product.empty() && !index.empty() && !factor.empty())
    product = index + (shifts ? " << " : " * ") + factor;
  product = product.empty() ? "" : "'" + product + "' ";
  const std::string offset = product.empty() ? "this offset " : product;
  const std::string name = nameOf(candidate.value, "");
  const std::string quoted = name.empty() ? "" : "'" + name + "' ";
  switch (candidate.kind) {
  case Kind::Product: return offset + "is computed in 32 bits and wraps on a large tensor";
  case Kind::Accumulation: return "this offset is summed in 32 bits and wraps on a large tensor";
  case Kind::NarrowedOffset: return offset + "is cut to 32 bits and wraps on a large tensor";
  case Kind::NarrowedStride: return "the 64-bit stride " + quoted + "is cut to 32 bits";
  case Kind::NarrowedCount:
    if (candidate.slot && ranges::isNarrowProduct(*launch, *candidate.slot))
      return "the count " + quoted + "is a product that the host keeps in 32 bits";
    return "the 64-bit count " + quoted + "is cut to 32 bits";
  case Kind::NarrowedStart:
    return "the 64-bit offset " + quoted + "is cut to 32 bits" +
           (candidate.slot ? "" : " after it is loaded");
  case Kind::Count: return "the count " + product + "is computed in 32 bits and wraps on a large tensor";
  case Kind::ShortProduct:
    return offset +
           formatv("is computed in {0} bits and wraps", unsigned{kernel.ops[candidate.op].width}).str();
  case Kind::Counter: break;
  }
  return "the 32-bit counter " + quoted + "wraps before it reaches its 64-bit bound";
}

std::string Reporter::shape(const Candidate &candidate, const Witness &witness) const {
  if (candidate.factor == kNone || candidate.kind == Kind::NarrowedStride)
    return formatv("wraps from {0} = 2^{1}", nameOf(candidate.value, "a value"), witness.bits);
  if (const auto times =
          candidate.index != kNone ? ranges::constantOf(kernel, candidate.index) : std::nullopt;
      times > 0)
    return formatv("wraps from {0} = {1}", nameOf(candidate.factor, "the stride"),
                   llvm::divideCeil(uint64_t{1} << witness.bits, static_cast<uint64_t>(*times)));
  std::string text = candidate.kind == Kind::Accumulation
                         ? formatv("wraps from iteration {0}", witness.firstIndex).str()
                         : formatv("wraps {0} {1} = {2}", witness.factor != 0 ? "from" : "at",
                                   nameOf(candidate.index, "index"), witness.firstIndex)
                               .str();
  if (witness.factor != 0 && kernel.ops[candidate.factor].kind != OpKind::Constant)
    text += formatv(" when {0} = {1}", nameOf(candidate.factor, "the stride"), witness.factor);
  llvm::SmallVector<std::string> sizes;
  for (const auto &[name, value] : witness.sizes)
    sizes.push_back(formatv("{0} = {1}", name, value));
  if (!sizes.empty() && sizes.size() <= kMostSizes)
    text += " (" + llvm::join(sizes, ", ") + ")";
  if (const Op &root = kernel.ops[candidate.root]; root.kind == OpKind::Load && root.size == 0)
    text += " and the host passes int32 indices";
  return text;
}

std::string Reporter::size(const Witness &witness) const {
  if (witness.allBytes == 0)
    return "";
  if (witness.route->bytes == 0)
    return ", before the division";
  // A quotient reaches fewer elements than the product counts.
  if (witness.route->divided)
    return ", before the division; the kernel's tensors then take about " + spellBytes(witness.allBytes);
  std::string text = formatv(": a tensor of 2^{0} elements", witness.bits);
  const Op &access = kernel.ops[witness.route->access];
  const bool isSized = (access.size != 0 || !access.is(model::kScalarAccess)) && kernel.placeholderBytes == 0;
  if (isSized)
    text += ", " + spellBytes(witness.tensorBytes);
  if (!isSized || witness.allBytes > witness.tensorBytes)
    text += "; the kernel's tensors then take about " + spellBytes(witness.allBytes);
  return text;
}

} // namespace warpcheck::checkers::overflow
