#include "analyzer/triton/Fixes.h"

#include "analyzer/model/Source.h"
#include "analyzer/ranges/Dataflow.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::triton {

using model::Op;
using model::OpId;
using model::OpKind;

namespace {

/// The expressions to cast, each with the operation that becomes 64-bit.
using Casts = std::map<OpId, Node>;

report::Location at(Node node, std::pair<uint32_t, uint32_t> point) {
  return {node.module().path, point.first, point.second};
}

std::string spellInt64(const Module &module) {
  std::set<std::string> spellings;
  for (const auto &entry : module.imports)
    if (entry.second == "triton.language" || entry.second == "triton.language.int64")
      spellings.insert(entry.first().str() + (entry.second == "triton.language" ? ".int64" : ""));
  return spellings.empty() ? "triton.language.int64" : *spellings.begin();
}

class Fixer {
public:
  explicit Fixer(const Lowered &lowered) : lowered(lowered), kernel(lowered.kernel), flow(kernel) {}

  /// Nothing if some of the index comes from a loop's counter, or from another file.
  std::optional<Casts> atRoots(llvm::ArrayRef<OpId> products) const {
    Casts casts;
    for (const OpId product : products) {
      llvm::SetVector<OpId> slice;
      slice.insert(product);
      bool found = false;
      for (size_t next = 0; next < slice.size(); ++next) {
        const OpId id = slice[next];
        const Op &op = kernel.ops[id];
        if (const auto root = lowered.roots.find(id); root != lowered.roots.end()) {
          if (&root->second.module() != &lowered.functions[0].module())
            return std::nullopt;
          casts.insert(*root);
          found = true;
          continue;
        }
        // One wide operand widens an operator; a branch needs all its sides.
        for (const OpId operand : llvm::ArrayRef(op.operands).drop_front(op.kind == OpKind::Select ? 1 : 0))
          if (flow.has(operand, ranges::kBlock | ranges::kLoadedIndex) && slice.insert(operand) &&
              op.kind != OpKind::Phi)
            break;
      }
      if (!found)
        return std::nullopt;
    }
    const auto wide = widened(casts);
    const bool complete = llvm::all_of(products, [&](OpId product) { return wide.contains(product); });
    return complete ? std::optional(casts) : std::nullopt;
  }

  Casts atProducts(llvm::ArrayRef<OpId> products) const {
    Casts casts;
    for (const OpId product : llvm::reverse(products))
      if (const auto factors = lowered.factors.find(product); factors != lowered.factors.end())
        casts[product] = factors->second[flow.has(kernel.ops[product].left(), ranges::kGrowing) ? 0 : 1];
    // A product that holds a widened one needs no cast of its own.
    for (const OpId product : products) {
      Casts others = casts;
      if (others.erase(product) != 0 && widened(others).contains(product))
        casts = std::move(others);
    }
    return casts;
  }

  /// Whether Triton still accepts the kernel.
  bool keepsTypes(const Casts &casts) const {
    const auto wide = widened(casts);
    return llvm::none_of(wide, [&](OpId id) {
      const auto isWide = [&](OpId operand) { return wide.contains(operand); };
      const bool mixed = lowered.fixedTypes.contains(id) &&
                         (flow.isLoopVariable(id) ? !isWide(kernel.ops[id].operands.front())
                                                  : !llvm::all_of(kernel.ops[id].operands, isWide));
      return mixed || lowered.mustStayNarrow.contains(id) || kernel.ops[id].kind == OpKind::Xor;
    });
  }

private:
  /// The values whose type follows from the casts.
  llvm::SetVector<OpId> widened(const Casts &casts) const {
    llvm::SetVector<OpId> wide;
    for (const auto &cast : casts)
      wide.insert(cast.first);
    for (size_t next = 0; next < wide.size(); ++next)
      for (const OpId user : flow.users(wide[next]))
        if (const Op &op = kernel.ops[user];
            op.width == 32 && (op.kind == OpKind::Phi || op.kind == OpKind::Special ||
                               (op.is(model::kInteger) && !op.is(model::kCasts))))
          wide.insert(user);
    return wide;
  }

  const Lowered &lowered;
  const model::Kernel &kernel;
  ranges::Dataflow flow;
};

} // namespace

void addFix(const Lowered &lowered, report::Finding &finding) {
  std::vector<OpId> products;
  for (const auto [id, op] : llvm::enumerate(lowered.kernel.ops)) {
    const bool isArithmetic = op.kind == OpKind::Mul || op.kind == OpKind::Shl || op.kind == OpKind::Add;
    if (op.width == 32 && op.block != model::kNone && isArithmetic &&
        llvm::is_contained(finding.culprits, report::Culprit{model::locationOf(lowered.kernel, op.site)}))
      products.push_back(id);
  }
  const Fixer fixer(lowered);
  std::optional<Casts> casts = fixer.atRoots(products);
  if (!casts || !fixer.keepsTypes(*casts))
    casts = fixer.atProducts(products);
  if (casts->empty())
    return;
  const Node first = casts->begin()->second;
  report::Fix fix{.safe = fixer.keepsTypes(*casts)};
  fix.description = "add '.to(" + spellInt64(first.module()) + ")' to '" +
                    first.text().split('\n').first.take_front(60).str() + "'";
  std::set<report::Edit> edits;
  for (const auto &[id, node] : *casts) {
    const bool bare = node.is("binary_operator") || node.is("unary_operator");
    if (bare)
      edits.insert({at(node, node.start()), 0, "("});
    edits.insert({at(node, node.end()), 0, (bare ? ").to(" : ".to(") + spellInt64(node.module()) + ")"});
  }
  fix.edits.assign(edits.begin(), edits.end());
  finding.fixes.push_back(std::move(fix));
}

} // namespace warpcheck::triton
