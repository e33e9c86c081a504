#include "checkers/sync/Phrases.h"

#include "analyzer/model/Induction.h"
#include "analyzer/model/Source.h"
#include "analyzer/report/CallChain.h"
#include "analyzer/report/Elements.h"
#include "checkers/sync/Pictures.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;
using model::OpKind;

namespace {

constexpr size_t kMostFurtherNotes = 16;

} // namespace

report::Location Phrases::place(SiteId site) const {
  return model::locationOf(kernel, model::userSite(kernel, site));
}

llvm::StringRef Phrases::subject(const simt::Element &element, OpId op) const {
  if (op == kNone || element.object == kNone || !isCarvedUp(kernel.objects[element.object]))
    return "";
  const bool copies = kernel.ops[op].has(model::Role::Source);
  for (SiteId site = kernel.ops[op].site; site != kNone; site = kernel.sites[site].caller)
    if (const llvm::StringRef text = kernel.sites[site].subject;
        !text.empty() && (!copies || kernel.sites[site].subjectIsShared))
      return text.starts_with(kernel.objects[element.object].name + "[") && text.ends_with("]") ? "" : text;
  return "";
}

std::string Phrases::object(const simt::Element &element, OpId op) const {
  if (const llvm::StringRef text = subject(element, op); !text.empty())
    return formatv("'{0}'", text);
  if (element.object == kNone)
    return "shared memory";
  const model::MemoryObject &object = kernel.objects[element.object];
  return object.space == model::Space::Tensor ? object.name : "'" + object.name + "'";
}

std::string Phrases::element(const simt::Element &element, OpId op) const {
  if (element.object == kNone)
    return "shared memory";
  const model::MemoryObject &object = kernel.objects[element.object];
  if (const llvm::StringRef text = subject(element, op); !text.empty())
    return formatv("{0} (byte {1} of {2})", text, element.offset, object.name);
  if (object.space == model::Space::Tensor)
    return formatv("column {0} of tensor memory", element.offset % model::kTensorColumns);
  return report::spellElement(object, element.offset);
}

std::string Phrases::thread(const simt::Endpoint &endpoint, const simt::Witness &witness) {
  std::string text = "thread " + model::spell(model::coordinatesOf(endpoint.thread, witness.setting.block));
  if (simt::volumeOf(witness.cluster) > 1)
    text += formatv(" of cluster block {0}", endpoint.rank);
  return text;
}

std::string Phrases::iteration(const simt::Endpoint &endpoint) const {
  if (endpoint.op == kNone)
    return "";
  llvm::SmallVector<std::string> numbers;
  for (const auto [loop, number] :
       llvm::zip(model::loopsAround(kernel, kernel.ops[endpoint.op].block), endpoint.iterations))
    if (const SiteId site = kernel.blocks[kernel.loops[loop].last].site;
        site == model::userSite(kernel, site))
      numbers.push_back(std::to_string(number));
  // The first pass of an inner loop goes without saying.
  while (numbers.size() > 1 && numbers.back() == "0")
    numbers.pop_back();
  if (numbers.size() <= 1)
    return numbers.empty() ? "" : " in iteration " + numbers[0];
  return " in iteration (" + llvm::join(numbers, ",") + ")";
}

std::string Phrases::synchronization(OpId op) const {
  switch (kernel.ops[op].kind) {
  case OpKind::Barrier: return kernel.ops[op].has(model::kAligned) ? "block barrier" : "barrier";
  case OpKind::WarpSync: return "warp barrier";
  case OpKind::Shuffle: return "shuffle";
  case OpKind::Vote: return "vote";
  case OpKind::Elect: return "election";
  case OpKind::WarpMeet: return "instruction of the whole warp";
  case OpKind::MatchAny:
  case OpKind::WarpReduce: return "warp collective";
  case OpKind::ClusterArrive:
  case OpKind::ClusterWait: return "cluster barrier";
  default: return "mbarrier";
  }
}

std::string Phrases::unit(OpId id) const {
  const model::Op &op = kernel.ops[id];
  if (op.kind == OpKind::TensorAccess)
    return std::array{"load", "store", "product", "product", "copy"}.at(op.mode);
  return op.kind == OpKind::MatrixRead ? "product" : "copy";
}

report::Finding Phrases::start(std::string rule, SiteId site, std::string message) const {
  return {.rule = std::move(rule), .location = place(site), .message = std::move(message), .rank = 80};
}

void Phrases::note(report::Finding &finding, OpId op, std::string message) const {
  finding.notes.push_back({placeOfOp(op), std::move(message)});
  std::vector<report::Note> chain = report::callChain(kernel, kernel.ops[op].site);
  if (!chain.empty() && !llvm::is_contained(finding.callChains, chain))
    finding.callChains.push_back(std::move(chain));
}

void Phrases::addAccesses(report::Finding &finding, const simt::Conflict &conflict) const {
  const auto subject = [&](const simt::Endpoint &access) {
    return (access.asynchronous ? "a " + unit(access.op) + " issued by " : "") +
           thread(access, conflict.witness);
  };
  const auto updates = [&](const simt::Endpoint &access) {
    return kernel.ops[access.op].kind == OpKind::Atomic;
  };
  const simt::Endpoint &first = conflict.first;
  const simt::Endpoint &second = conflict.second;
  note(finding, first.op,
       formatv("{0} can still be {1} {2}{3}", subject(first),
               updates(first) ? "updating"
               : first.writes ? "writing"
                              : "reading",
               element(conflict.element, first.op), iteration(first)));
  note(finding, second.op,
       formatv("while {0} {1} {2}{3}", subject(second),
               updates(second) ? "updates"
               : second.writes ? "writes"
                               : "reads",
               element(conflict.element, second.op), iteration(second)));
  if (conflict.release != kNone)
    note(finding, conflict.release, "the reader's next arrival is here");
  if (conflict.lastWait != kNone)
    note(finding, conflict.lastWait,
         "the last wait before the second access is here, and does not cover the first");
}

void Phrases::addLaunch(report::Finding &finding, const simt::Witness &witness) const {
  const simt::Setting &setting = witness.setting;
  std::string text = "with block " + model::spell(setting.block);
  if (setting.shapeAssumed)
    text += setting.launch ? ", assumed for this launch" : ", assumed since no launch is in sight";
  else if (setting.launch)
    text += ", launched here";
  if (simt::volumeOf(witness.cluster) > 1)
    text += ", in clusters of " + model::spell(witness.cluster);
  if (!witness.values.empty())
    text += ", and " + llvm::join(witness.values, ", ");
  const model::Launch *launch = setting.launch;
  if (witness.isDoubtful) {
    finding.level = report::Level::Note;
    text += launch && launch->isHypothetical ? "; the calls in this program do not lead to it"
                                             : "; other shapes that fit do not show it";
  }
  finding.notes.push_back(
      {launch ? report::Location{launch->file, launch->line, launch->column} : place(kNone), text});
  // Library types can spell out to pages.
  constexpr size_t kLongestName = 240;
  if (const llvm::StringRef name = kernel.name; name.contains('<'))
    finding.notes.push_back(
        {place(kNone), formatv("in the instantiation '{0}{1}'", name.take_front(kLongestName),
                               name.size() > kLongestName ? "..." : "")});
}

void Phrases::finish(report::Finding &finding, const Bug &bug) const {
  const simt::Conflict &witness = *bug.conflicts.front();
  addLaunch(finding, witness.witness);
  finding.picture = pictureOf(*this, bug);
  // Lockstep cannot excuse a race with what runs beside the warp.
  const auto isOfUnit = [&](const simt::Endpoint &access) {
    return access.asynchronous && kernel.ops[access.op].kind != OpKind::AsyncCopy;
  };
  size_t further = 0;
  for (const simt::Conflict *conflict : llvm::drop_begin(bug.conflicts))
    for (const simt::Endpoint &access : {conflict->first, conflict->second}) {
      const report::Location where = placeOfOp(access.op);
      const auto onSameLine = [&](const report::Note &each) {
        return each.location.file == where.file && each.location.line == where.line;
      };
      if (llvm::none_of(finding.notes, onSameLine) && ++further <= kMostFurtherNotes)
        note(finding, access.op,
             formatv("this {0} of {1} races for the same reason", access.writes ? "write" : "read",
                     object(conflict->element, access.op)));
    }
  if (isWithinWarp(bug) && bug.rule != Rule::ScratchAliasing &&
      witness.first.thread != witness.second.thread && !isOfUnit(witness.first) &&
      !isOfUnit(witness.second)) {
    finding.message += ", within one warp";
    finding.rank -= 30;
    if (options.deliberateAsNotes)
      finding.level = report::Level::Note;
  }
  if (!bug.repair || bug.repair->before == kNone)
    return;
  const std::string call = bug.repair->wholeBlock ? "__syncthreads();" : "__syncwarp();";
  finding.fixes.push_back(
      {formatv("add '{0}' here: analysed with it, the race is gone and all threads reach it together", call),
       false,
       {{place(bug.repair->before), 0, call}}});
}

} // namespace warpcheck::checkers::sync
