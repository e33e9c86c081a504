#include "analyzer/pairs/shared/Sites.h"

namespace warpcheck::proof {
namespace {

void addSites(Team &team, const Frame &frame, std::vector<Site> &sites) {
  Thread &any = team.first();
  for (const BlockId node : team.outline.nodesOf(frame.loop)) {
    const uint32_t inner = team.outline.loopWithin(frame.loop, node);
    const bool hasEvents =
        inner == kNone ? !team.outline.events[node].empty() : team.outline.hasEvents(inner);
    if (!hasEvents || team.refuter.isExhausted() || any.control.reaches(node, frame).isFalse())
      continue;
    if (inner == kNone)
      for (const Event &event : team.outline.events[node])
        sites.push_back({&event, &frame});
    else
      for (const Frame *iteration : any.counters.iterations(inner, frame, Frames::Use::First))
        addSites(team, *iteration, sites);
  }
}

/// Shared addresses have 32 bits, so an index that was widened as unsigned can count backwards.
Term withSignedIndices(smt::Terms &terms, Term address) {
  for (const Term addend : smt::addendsOf(address))
    if (const smt::Node &node = *addend.base;
        node.kind == smt::Kind::Mod && node.operands[1].is(int64_t{1} << 32)) {
      const Term index{node.operands[0].base, static_cast<int32_t>(node.operands[0].offset)};
      address = terms.add(address, terms.scale(terms.sub(index, {&node, 0}), addend.offset));
    }
  return {address.base, static_cast<int32_t>(address.offset)};
}

} // namespace

std::vector<Site> allSites(Team &team) {
  std::vector<Site> sites;
  addSites(team, team.frames.body(), sites);
  return sites;
}

Footprint::Footprint(Thread &thread, Site access)
    : address(thread.valueOf(access.event->pointer, *access.frame)) {
  const Outline &outline = thread.team.outline;
  const model::Op &op = outline.kernel.ops[access.op()];
  size = op.has(model::Role::Bytes) ? thread.valueOf(op[model::Role::Bytes], *access.frame)
                                    : Term::constant(op.size);
  if (!outline.mayLieElsewhere(access.event->pointer))
    address = withSignedIndices(thread.team.terms, address);
}

llvm::SmallVector<uint32_t, 1> objectsOf(const Outline &outline, const Event &access) {
  llvm::SmallVector<uint32_t, 1> objects;
  for (const unsigned object : outline.pointsTo.objects(access.pointer).set_bits())
    if (outline.kernel.objects[object].space == model::Space::Shared &&
        !outline.kernel.objects[object].reserved)
      objects.push_back(object);
  return objects;
}

} // namespace warpcheck::proof
