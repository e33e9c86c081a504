#include "analyzer/smt/Query.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::smt {
namespace {

/// Nothing is known of an opaque value, whatever it was made of.
llvm::ArrayRef<Term> operandsOf(const Node &node) {
  return node.kind == Kind::Opaque ? llvm::ArrayRef<Term>() : node.operands;
}

bool isFree(const Node &node) { return node.kind == Kind::Symbol || node.kind == Kind::Opaque; }

} // namespace

Query::Query(llvm::ArrayRef<Term> constraints, const Assignment &assignment) : constraints(constraints) {
  walk(constraints, [&](const Node &node) {
    nodes.push_back(&node);
    return node.kind != Kind::Opaque;
  });
  std::ranges::sort(nodes, {}, &Node::id);
  llvm::SmallSet<int64_t, 4> tables;
  Evaluator valueOf(assignment);
  for (const auto [position, node] : llvm::enumerate(nodes)) {
    positions.set(*node, position);
    if (node->kind == Kind::Load)
      tables.insert(node->value);
    if (!isFree(*node))
      continue;
    if (const bool isSet = assignment.variables.contains(node); isSet || assignment.seed != 0)
      starts.push_back({static_cast<uint32_t>(position), valueOf({node, 0}), !isSet});
  }
  if (tables.empty())
    return;
  seed = assignment.seed;
  for (const auto &[place, value] : assignment.cells)
    if (tables.contains(place.first))
      cells.push_back({place.first, place.second, value});
  std::ranges::sort(cells);
}

QueryKey Query::keyWith(llvm::ArrayRef<int64_t> settings) const {
  llvm::SmallVector<int64_t, 512> words(settings);
  const auto add = [&](auto... values) { (words.push_back(static_cast<int64_t>(values)), ...); };
  const auto addTerms = [&](llvm::ArrayRef<Term> terms) {
    add(terms.size());
    for (const Term term : terms)
      add(term.isConstant() ? 0 : *positions.find(*term.base) + 1, term.offset);
  };
  add(nodes.size(), starts.size(), seed);
  for (const Node *node : nodes) {
    add(node->kind, node->range.lo, node->range.hi, isFree(*node) ? 0 : node->value);
    addTerms(operandsOf(*node));
  }
  addTerms(constraints);
  for (const Start &start : starts)
    add(start.position, start.value, start.isDefault);
  for (const auto &[table, address, value] : cells)
    add(table, address, value);
  const llvm::XXH128_hash_t hash =
      llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(words.data()), words.size_in_bytes()});
  return {hash.low64, hash.high64};
}

Outcome Query::solveCopy(Decide decide) const {
  std::vector<Node> copies(nodes.size());
  std::vector<llvm::SmallVector<Term, 3>> operands(nodes.size());
  const auto copyOf = [&](Term term) {
    return Term{term.isConstant() ? nullptr : &copies[*positions.find(*term.base)], term.offset};
  };
  for (const auto [position, node] : llvm::enumerate(nodes)) {
    llvm::append_range(operands[position], llvm::map_range(operandsOf(*node), copyOf));
    copies[position] = {.kind = node->kind,
                        .id = static_cast<uint32_t>(position),
                        .range = node->range,
                        .value = isFree(*node) ? 0 : node->value,
                        .operands = operands[position],
                        .name = node->name};
  }
  Assignment assignment;
  assignment.seed = seed;
  for (const Start &start : starts)
    assignment.variables[&copies[start.position]] = start.value;
  for (const auto &[table, address, value] : cells)
    assignment.cells[{table, address}] = value;

  Outcome outcome{decide(llvm::to_vector(llvm::map_range(constraints, copyOf)), assignment)};
  if (outcome.answer != Answer::Sat)
    return outcome;
  for (const Start &start : starts)
    if (start.isDefault && assignment.variables.lookup(&copies[start.position]) == start.value)
      assignment.variables.erase(&copies[start.position]);
  for (const auto &[variable, value] : assignment.variables)
    outcome.variables.emplace_back(variable->id, value);
  for (const auto &[place, value] : assignment.cells)
    outcome.cells.push_back({place.first, place.second, value});
  return outcome;
}

void Query::apply(const Outcome &outcome, Assignment &assignment) const {
  for (const auto &[position, value] : outcome.variables)
    assignment.variables[nodes[position]] = value;
  for (const auto &[table, address, value] : outcome.cells)
    assignment.cells[{table, address}] = value;
}

} // namespace warpcheck::smt
