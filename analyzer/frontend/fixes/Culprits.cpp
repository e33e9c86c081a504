#include "analyzer/frontend/fixes/Culprits.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

/// A conversion has no token of its own, and is placed at its statement, which may begin this much earlier.
constexpr unsigned kLinesOfStatement = 4;

using Sites = std::vector<const Expr *>;

bool isProduct(const Expr *expression) {
  const auto *binary = dyn_cast<BinaryOperator>(expression);
  return binary != nullptr && (binary->getOpcode() == BO_Mul || binary->getOpcode() == BO_Shl);
}

/// The variable or field of which `expression` is an element, or null.
const ValueDecl *tableOf(const Expr &expression) {
  const auto *element = dyn_cast<ArraySubscriptExpr>(&expression);
  return element != nullptr ? dyn_cast_or_null<ValueDecl>(element->getBase()->getReferencedDeclOfCallee())
                            : nullptr;
}

/// The innermost field of `type` that covers the byte at `offset`. An array of numbers is one field.
const FieldDecl *fieldAt(const ASTContext &context, QualType type, uint64_t offset) {
  const CXXRecordDecl *record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isInvalidDecl())
    return nullptr;
  const ASTRecordLayout &layout = context.getASTRecordLayout(record);
  offset %= std::max<int64_t>(layout.getSize().getQuantity(), 1);
  const auto fields = llvm::to_vector(record->fields());
  for (const FieldDecl *field : llvm::reverse(fields))
    if (const uint64_t start = layout.getFieldOffset(field->getFieldIndex()) / CHAR_BIT; start <= offset) {
      const FieldDecl *inner = fieldAt(context, field->getType(), offset - start);
      return inner != nullptr ? inner : field;
    }
  for (const CXXBaseSpecifier &base : llvm::reverse(record->bases())) {
    const CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl();
    if (base.isVirtual() || part->isEmpty())
      continue;
    if (const uint64_t start = layout.getBaseClassOffset(part).getQuantity(); start <= offset)
      return fieldAt(context, base.getType(), offset - start);
  }
  return nullptr;
}

class Finder {
public:
  explicit Finder(const ValueFlow &flow) : flow(flow), sources(flow.context.getSourceManager()) {}

  /// Returns whether it was found.
  bool add(const report::Culprit &culprit) {
    if (culprit.parameter)
      return addParameter(culprit.location, *culprit.parameter, culprit.fieldOffset);
    const Sites sites = culprit.narrows ? conversionsAt(culprit.location) : operatorsAt(culprit.location);
    if (culprit.sizesGrid) {
      for (const Expr *site : sites)
        addUpToQuotient(*site);
      return !sites.empty();
    }
    // One place stands for a whole line or macro, so those that plainly make an address come first.
    const size_t known = seeds.expressions.size();
    llvm::copy_if(sites, std::back_inserter(seeds.expressions), [&](const Expr *site) {
      return flow.addresses.contains(site) || flow.addresses.contains(flow.holderUpdated(*site));
    });
    for (const bool doubtfulToo : {false, true}) {
      if (seeds.expressions.size() > known)
        break;
      llvm::copy_if(sites, std::back_inserter(seeds.expressions),
                    [&](const Expr *site) { return wantWaysFrom(*site, doubtfulToo); });
      seeds.isDoubtful |= doubtfulToo && seeds.expressions.size() > known;
    }
    if (seeds.expressions.size() == known)
      return false;
    if (culprit.narrows)
      for (const Expr *site : sites)
        addOtherEnds(*site);
    return true;
  }

  Seeds seeds;

private:
  /// Debug information puts what a macro's argument spells at that argument.
  bool isAt(const Expr &site, const report::Location &place) const {
    return placeOf(sources, site.getExprLoc()) == place ||
           placeOf(sources, sources.getFileLoc(site.getExprLoc())) == place;
  }

  /// The end of a range is cut as its start is, and comes from the same table.
  void addOtherEnds(const Expr &start) {
    const ValueDecl *table = tableOf(start);
    if (table == nullptr)
      return;
    const report::Location place = placeOf(sources, start.getExprLoc());
    for (unsigned line = place.line; line <= place.line + kLinesOfStatement; ++line)
      for (const Expr *end : flow.byLine.of(line))
        if (tableOf(*end) == table && isNarrowed(*end) && !llvm::is_contained(seeds.expressions, end) &&
            wantWaysFrom(*end, /*doubtfulToo=*/false))
          seeds.expressions.push_back(end);
  }

  Sites operatorsAt(const report::Location &place) const {
    Sites sites;
    for (const Expr *site : flow.byLine.of(place.line))
      if (isa<BinaryOperator, UnaryOperator>(site) && flow.isNarrow(site->getType()) && isAt(*site, place))
        sites.push_back(site);
    if (llvm::any_of(sites, isProduct))
      std::erase_if(sites, std::not_fn(isProduct));
    return sites;
  }

  bool isNarrowed(const Expr &value) const {
    return flow.isWide(value.getType()) && flow.isNarrow(flow.useOf(value).type) && !flow.constantOf(value);
  }

  Sites conversionsAt(const report::Location &place) const {
    Sites sites;
    for (unsigned line = place.line; sites.empty() && line <= place.line + kLinesOfStatement; ++line)
      for (const Expr *value : flow.byLine.of(line))
        if (isNarrowed(*value) && placeOf(sources, value->getExprLoc()).file == place.file)
          sites.push_back(value);
    return sites;
  }

  /// The launches have to hand over all the bits too.
  bool addParameter(const report::Location &place, unsigned position, uint64_t fieldOffset) {
    const size_t known = seeds.parameters.size();
    for (const FunctionDecl *kernel : flow.kernels) {
      const report::Location start = placeOf(sources, writtenAs(*kernel).getLocation());
      if (start.file != place.file || start.line != place.line || position >= kernel->getNumParams())
        continue;
      Holder passed = kernel->getParamDecl(position);
      if (const FieldDecl *field = fieldAt(flow.context, passed->getType(), fieldOffset))
        passed = field;
      if (const Holder parameter =
              flow.holders.lookup({passed->getLocation(), flow.widthOf(typeHeld(passed))}))
        seeds.parameters.push_back(parameter);
    }
    for (const Holder parameter : llvm::drop_begin(seeds.parameters, known)) {
      flow.addWithSources(parameter, seeds.wanted);
      addNarrowedSources(parameter);
    }
    return seeds.parameters.size() > known;
  }

  void addNarrowedSources(Holder parameter) {
    llvm::SetVector<const Expr *> copies(llvm::from_range, flow.stores.of(parameter));
    for (size_t next = 0; next < copies.size(); ++next) {
      const Expr &value = *copies[next];
      if (isNarrowed(value) || isProduct(&value))
        seeds.expressions.push_back(&value);
      else if (const Holder holder = flow.holderRead.lookup(&value))
        copies.insert_range(flow.stores.of(holder));
      else if (isa<ExplicitCastExpr, BinaryOperator>(value))
        copies.insert_range(flow.operandsOf(value));
    }
  }

  /// A count is large until it is divided into blocks. Where its type picks an overload or an instantiation,
  /// the finding's note has to do.
  void addUpToQuotient(const Expr &count) {
    bool isDivided = false;
    llvm::SetVector<const Expr *> reached;
    reached.insert(&count);
    for (size_t next = 0; next < reached.size(); ++next) {
      const Use &use = flow.useOf(*reached[next]);
      if (use.typeMatters)
        continue;
      if (use.role == Role::Divided || use.role == Role::Floated) {
        flow.addWithSources(reached[next], seeds.wanted);
        isDivided = true;
      } else if (use.holder != nullptr) {
        reached.insert_range(flow.reads.of(use.holder));
      } else if (use.continuesOffset() && flow.uses.contains(use.user)) {
        reached.insert(use.user);
      }
    }
    if (isDivided)
      seeds.expressions.push_back(&count);
  }

  /// For a culprit that bounds an index, or whose address is made where the syntax does not show it.
  bool wantWaysFrom(const Expr &site, bool doubtfulToo) {
    bool found = false;
    llvm::SetVector<const Expr *> reached;
    reached.insert(&site);
    reached.insert_range(flow.reads.of(flow.holderUpdated(site)));
    for (size_t next = 0; next < reached.size(); ++next) {
      const Expr *value = reached[next];
      const Use &use = flow.useOf(*value);
      const bool leaves = flow.isNarrow(value->getType()) && flow.isWide(use.type);
      if (use.role == Role::Compared || leaves ||
          (doubtfulToo && (use.role == Role::Deduced || use.role == Role::HighBits))) {
        flow.addWithSources(value, seeds.wanted);
        if (use.role == Role::HighBits || use.role == Role::Deduced)
          seeds.wanted.insert(use.user);
        found = true;
      } else if (use.holder != nullptr) {
        reached.insert_range(flow.reads.of(use.holder));
      } else if (use.continuesOffset() && flow.uses.contains(use.user)) {
        reached.insert(use.user);
      }
    }
    return found;
  }

  const ValueFlow &flow;
  const SourceManager &sources;
};

} // namespace

void Seeds::add(const Seeds &other) {
  llvm::append_range(expressions, other.expressions);
  llvm::append_range(parameters, other.parameters);
  wanted.insert_range(other.wanted);
  isDoubtful |= other.isDoubtful;
}

std::optional<Seeds> seedsOf(const ValueFlow &flow, llvm::ArrayRef<report::Culprit> culprits) {
  Finder finder(flow);
  if (!finder.add(culprits.front()))
    return std::nullopt;
  for (const report::Culprit &culprit : culprits.drop_front())
    finder.add(culprit);
  return std::move(finder.seeds);
}

} // namespace warpcheck::frontend
