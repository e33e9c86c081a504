#include "analyzer/pairs/shared/Overruns.h"

#include "analyzer/model/Claims.h"
#include "analyzer/model/Operands.h"
#include "analyzer/smt/Variables.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::proof {
namespace {

using model::kLargestDynamicShared;

/// Code that rounds a pointer up needs slack that depends on where the object lies.
bool roundsPointer(const Outline &outline, OpId pointer) {
  bool rounds = false;
  model::walkOperands(outline.kernel, pointer, [&](OpId id) {
    const model::Op &op = outline.kernel.ops[id];
    const bool isPointer = outline.pointsTo.mayBeIn(id, model::Space::Shared);
    rounds |= isPointer && (op.kind == model::OpKind::And || op.is(model::kDivides));
    return isPointer;
  });
  return rounds;
}

class Access {
public:
  Access(Team &team, Site site)
      : team(team), terms(team.terms), site(site), touched(team.first(), site),
        objects(objectsOf(team.outline, *site.event)) {}

  std::optional<Overrun> overrun() {
    const bool hasSize = team.inputs.dynamicSharedBytes || !mayBeDynamic();
    const Term outside = isOutside(0);
    const Term condition = terms.all({team.first().exists(), reaches(team.first(), site), outside});
    if (team.refuter.refutes(outside) || team.refuter.refutes(condition)) {
      if (hasSize && !roundsPointer(team.outline, site.event->pointer))
        return std::nullopt;
      return Overrun{site, condition, true};
    }
    if (touched.address.has(smt::kData) || team.outline.mayLieElsewhere(site.event->pointer))
      return Overrun{site, condition, true};
    const bool isUnlimited = !team.refuter.refutes(terms.both(condition, isOutside(kLargestDynamicShared)));
    const bool isFixed = !mayBeDynamic() || (hasSize && team.inputs.dynamicSharedBytes->isConstant());
    const bool isStated = isFixed && !isUnlimited && staysNearByItself(condition);
    return Overrun{site,
                   condition,
                   !isStated && (!isFixed || mayBeExcused(condition)),
                   isUnlimited,
                   !isUnlimited && hasSize,
                   isStated};
  }

private:
  bool mayBeDynamic() const {
    return llvm::any_of(objects, [&](uint32_t object) { return team.kernel.objects[object].dynamic; });
  }

  Term capacityOf(uint32_t number) const {
    const model::MemoryObject &object = team.kernel.objects[number];
    return object.dynamic ? team.inputs.dynamicSharedBytes.value_or(Term::constant(kLargestDynamicShared))
                          : Term::constant(static_cast<int64_t>(object.size));
  }

  /// With a margin: so far outside that no size of the object would hold it.
  Term isOutside(int64_t margin) {
    Term outside = terms.lt({}, touched.size);
    for (const uint32_t number : objects) {
      const Term capacity = margin != 0 ? Term::constant(kLargestDynamicShared) : capacityOf(number);
      const Term offset = touched.address.plus(-team.inputs.addressOf(number));
      outside = terms.both(outside, terms.either(terms.lt(offset, Term::constant(-margin)),
                                                 terms.lt(capacity, terms.add(offset, touched.size))));
    }
    return outside;
  }

  bool mayBeExcused(Term condition) {
    return condition.has(smt::kData) ||
           llvm::any_of(smt::variablesOf(condition), [&](const smt::Node *variable) {
             return (variable->traits & smt::kArgument) != 0 &&
                    !team.refuter.refutes(terms.lt(Term::constant(kLargestDynamicShared), {variable, 0}));
           });
  }

  /// Whether the code keeps the address near its object, and no test on the way may be an unspoken limit. A
  /// test of a loop that can go on for any time is none: the address stays near all the same.
  bool staysNearByItself(Term condition) {
    const int64_t near = model::kNearCapacities * capacityOf(objects.front()).offset;
    const auto exceeds = [&](Term value, int64_t most) {
      return !team.refuter.refutes(terms.both(condition, terms.lt(Term::constant(most), value)));
    };
    const Term offset = touched.address.plus(-team.inputs.addressOf(objects.front()));
    if (objects.size() != 1 || condition.has(smt::kData | smt::kApproximate) ||
        touched.address.has(smt::kBlockIndex) || exceeds(offset, near) || exceeds(terms.scale(offset, -1), 0))
      return false;
    const auto isLongCount = [&](const smt::Node *variable) {
      return variable->traits == 0 && variable->range.hi > kLargestDynamicShared;
    };
    const auto isUnspoken = [&](const smt::Node *variable) {
      return (variable->traits & smt::kArgument) != 0 &&
             (variable->range == smt::Range::ofUnsigned(8) || exceeds({variable, 0}, near));
    };
    return llvm::none_of(smt::conjunctsOf(condition), [&](Term test) {
      const std::vector<const smt::Node *> variables = smt::variablesOf(test);
      return !test.has(smt::kBlockIndex) && llvm::none_of(variables, isLongCount) &&
             llvm::any_of(variables, isUnspoken);
    });
  }

  Team &team;
  smt::Terms &terms;
  Site site;
  Footprint touched;
  llvm::SmallVector<uint32_t, 1> objects;
};

} // namespace

std::vector<Overrun> findOverruns(Team &team, llvm::ArrayRef<Site> sites) {
  llvm::MapVector<const Event *, Overrun> found;
  for (const Site site : sites) {
    const auto *known = found.find(site.event);
    if (site.event->kind != Event::Kind::Access || objectsOf(team.outline, *site.event).empty() ||
        (known != found.end() && !known->second.isTrusted))
      continue;
    if (const std::optional<Overrun> overrun = Access(team, site).overrun();
        overrun && (known == found.end() || !overrun->isTrusted))
      found.insert_or_assign(site.event, *overrun);
  }
  const auto overruns = llvm::make_second_range(found);
  return {overruns.begin(), overruns.end()};
}

} // namespace warpcheck::proof
