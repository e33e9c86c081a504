#include "analyzer/triton/TypeFlow.h"

#include "analyzer/triton/Wrapping.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;
using model::Op;
using model::OpKind;
using Kind = Use::Kind;

namespace {

/// One wide operand makes it wide. Any other use is wide only if all its operands are.
bool promotes(const Use &use) { return use.kind == Kind::Arithmetic || use.kind == Kind::Counter; }

bool hasOwnType(const Use &use) { return use.kind == Kind::Conversion || use.operands.empty(); }

bool isCast(const Use &use, const Casts &casts) {
  if (use.kind == Kind::Conversion)
    return casts.retyped.contains(use.node);
  const Place place = placeOf(use);
  return place.node && llvm::is_contained(casts.widened, place);
}

bool isRestored(const Use &use, const Casts &casts) {
  return use.kind == Kind::Expression && casts.restored.contains(use.node);
}

/// Whether an identifier reads a variable, unlike a target, a keyword or an attribute.
bool isReading(Node name) {
  Node parent = name.parent();
  for (; parent.isSequence(); parent = parent.parent())
    name = parent;
  if (parent.is("assignment") || parent.is("for_statement"))
    return parent["left"] != name;
  return parent["attribute"] != name && parent["name"] != name;
}

} // namespace

TypeFlow::TypeFlow(const Lowered &lowered, const std::set<Node> &read,
                   llvm::ArrayRef<report::Culprit> culprits)
    : lowered(lowered), graph(lowered), uses(lowered.uses), goals(findGoals(graph, culprits)),
      narrowBefore(narrowUnder({})), mayWrapOnPurpose(findIntendedWraps(graph, goals.inAddress)) {
  findUnread(read);
  findPlainAndOpen();
  // What nothing uses may become anything. It is how an offset into an unused pointer looks.
  UseSet used = graph.select([](const Use &use) {
    return use.isObserved || llvm::is_contained({Kind::Comparison, Kind::Counter, Kind::Address,
                                                 Kind::Position, Kind::Conversion, Kind::Stored},
                                                use.kind);
  });
  used |= unread;
  mayWrapOnPurpose &= graph.leadingTo(std::move(used), [](const Use &) { return true; });
}

UseSet TypeFlow::narrowUnder(const Casts &casts) const {
  return graph.leastSet([&](UseId id, const UseSet &narrow) {
    const Use &use = uses[id];
    if (isCast(use, casts) || isRestored(use, casts))
      return isRestored(use, casts);
    if (hasOwnType(use))
      return graph.opOf(uses[id]) == nullptr || graph.opOf(uses[id])->width < 64;
    return promotes(use) ? allIn(use.operands, narrow) : anyIn(use.operands, narrow);
  });
}

TypeFlow::Effect TypeFlow::effectOf(const Casts &casts) const {
  return {narrowUnder(casts), graph.leastSet([&](UseId id, const UseSet &changed) {
            const Use &use = uses[id];
            return narrowBefore[id] && !isRestored(use, casts) &&
                   (isCast(use, casts) || (!hasOwnType(use) && anyIn(use.operands, changed)));
          })};
}

std::optional<TypeFlow::Harm> TypeFlow::harmTo(UseId use, const Effect &effect) const {
  const Kind kind = uses[use].kind;
  if (!effect.changed[use])
    return std::nullopt;
  if (kind == Kind::Position)
    return Harm::Position;
  if (kind == Kind::Stored)
    return Harm::Stored;
  if (kind == Kind::Join && effect.narrow[use])
    return Harm::Mismatch;
  if (uses[use].isObserved || mayWrapOnPurpose[use])
    return Harm::Changes;
  return unread[use] ? std::optional(Harm::Unknown) : std::nullopt;
}

void TypeFlow::findUnread(const std::set<Node> &read) {
  std::set<std::pair<Node, StringRef>> names;
  for (const Node function : std::set(lowered.functions.begin(), lowered.functions.end())) {
    function["body"].walk([&](Node node) {
      if (node.is("identifier") && !read.contains(node) && isReading(node))
        names.emplace(function, node.text());
      return true;
    });
  }
  unread = graph.leastSet([&](UseId id, const UseSet &) {
    const Use &use = uses[id];
    return (use.kind == Kind::Variable || use.kind == Kind::Parameter) &&
           names.contains({use.node, use.name});
  });
}

void TypeFlow::findPlainAndOpen() {
  plain = graph.leastSet([&](UseId id, const UseSet &set) {
    const Use &use = uses[id];
    if (use.kind == Kind::Counter || use.kind == Kind::Parameter)
      return true;
    if (hasOwnType(use)) {
      const Op *op = graph.opOf(uses[id]);
      const bool isTensor = op != nullptr && (op->kind == OpKind::Special || op->kind == OpKind::Load ||
                                              op->kind == OpKind::Atomic || op->kind == OpKind::Phi);
      return use.kind != Kind::Conversion && !isTensor;
    }
    // Python's own min and max give one of their operands.
    return promotes(use) && use.name != "min" && use.name != "max" ? allIn(use.operands, set)
                                                                   : anyIn(use.operands, set);
  });
  openType = graph.leastSet([&](UseId id, const UseSet &set) {
    const Op *op = graph.opOf(uses[id]);
    // Another caller may pass another type.
    if (uses[id].kind == Kind::Parameter && !uses[id].operands.empty())
      return true;
    if (!hasOwnType(uses[id]) || op == nullptr)
      return op == nullptr || uses[id].kind == Kind::Choice || anyIn(uses[id].operands, set);
    if (op->kind == OpKind::Argument && uses[id].kind != Kind::Conversion)
      return lowered.kernel.parameters[op->immediate].width != op->width;
    return uses[id].kind != Kind::Conversion && op->kind != OpKind::Special && op->kind != OpKind::Constant;
  });
}

} // namespace warpcheck::triton
