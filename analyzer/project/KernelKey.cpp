// Each struct is taken apart by a structured binding. A field that is added to one stops this file from
// compiling, so none can be left out of the key.

#include "analyzer/project/KernelKey.h"

#include "analyzer/project/Settings.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <set>

namespace warpcheck::project {
namespace {

using Line = std::pair<llvm::StringRef, uint32_t>;

std::vector<Line> linesOf(const checkers::KernelInput &input) {
  std::set<Line> lines;
  for (const model::Site &site : input.kernel.sites)
    lines.emplace(input.kernel.files[site.file].path, site.line);
  for (const model::Launch &launch : llvm::concat<const model::Launch>(input.launches, input.hypothetical)) {
    lines.emplace(launch.file, launch.line);
    for (const model::Launch::PendingUse &use : launch.pendingUses)
      lines.emplace(use.place.file, use.place.line);
    for (const model::Launch::NarrowCount &count : launch.gridCounts)
      lines.emplace(count.place.file, count.place.line);
  }
  return {lines.begin(), lines.end()};
}

class Writer {
public:
  Writer(llvm::ArrayRef<model::SourceFile> files, llvm::ArrayRef<Line> lines) : files(files), lines(lines) {}

  template <class... Values>
  void all(const Values &...values) {
    (add(values), ...);
  }

  std::string bytes;

private:
  template <class Value>
    requires std::is_integral_v<Value> || std::is_enum_v<Value>
  void add(Value value) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  }

  template <std::ranges::sized_range Range>
  void add(const Range &range) {
    add(std::ranges::size(range));
    for (const auto &element : range)
      add(element);
  }

  template <class Value>
  void add(const std::optional<Value> &value) {
    add(value.has_value());
    if (value)
      add(*value);
  }

  template <class First, class Second>
  void add(const std::pair<First, Second> &pair) {
    all(pair.first, pair.second);
  }

  void addLine(llvm::StringRef file, uint32_t line) {
    all(line == 0, llvm::lower_bound(lines, Line(file, line)) - lines.begin());
  }

  void add(const smt::Term &term) {
    const auto &[base, offset] = term;
    const auto [known, isNew] = nodes.try_emplace(base, nodes.size());
    all(offset, base == nullptr, known->second);
    if (!base || !isNew)
      return;
    // The id also counts the terms of other launches.
    const auto &[kind, traits, depth, id, range, value, operands, name, firstUser, nextUser] = *base;
    all(kind, traits, range.lo, range.hi, value, operands, name);
  }

  void add(const model::Launch::Argument &argument) {
    const auto &[parameter, offset, width, value, isPointer, narrowed, buffer, isOwnSize, bitsKept] =
        argument;
    all(parameter, offset, width, value, isPointer, narrowed, buffer, isOwnSize, bitsKept);
  }

  void add(const model::Launch::TensorMap &map) {
    const auto &[parameter, offset, distance, size, buffer] = map;
    all(parameter, offset, distance, size, buffer);
  }

  void add(const model::Launch::PendingUse &use) {
    const auto &[buffer, writes, kernel, place] = use;
    all(buffer, writes, kernel, place.file, place.column);
    addLine(place.file, place.line);
  }

  void add(const model::Launch::NarrowCount &count) {
    const auto &[value, place, isCut] = count;
    all(value, place.file, place.column, isCut);
    addLine(place.file, place.line);
  }

  void add(const model::Launch &launch) {
    const auto &[file, line, column, grid, block, cluster, sharedBytes, arguments, conditions,
                 isByOtherCaller, isHypothetical, mayHaveCluster, tensorMaps, overlap, pendingUses, sizesFit,
                 gridCounts] = launch;
    all(file, column, grid, block, cluster, sharedBytes, arguments, conditions, isByOtherCaller,
        isHypothetical, mayHaveCluster, tensorMaps, overlap, pendingUses, sizesFit, gridCounts);
    addLine(file, line);
  }

  void add(const model::Site &site) {
    const auto &[file, line, column, caller, function, subject, subjectIsShared] = site;
    all(file, column, caller, function, subject, subjectIsShared);
    addLine(files[file].path, line);
  }

  void add(const model::SourceFile &file) {
    const auto &[path, library] = file;
    all(path, library);
  }

  void add(const model::MemoryObject &object) {
    const auto &[name, space, size, dynamic, reserved, elementSize, extents, contents, site] = object;
    all(name, space, size, dynamic, reserved, elementSize, extents, contents, site);
  }

  void add(const model::Parameter::Field &field) {
    const auto &[offset, name, isPointer, isUnsigned] = field;
    all(offset, name, isPointer, isUnsigned);
  }

  void add(const model::Parameter &parameter) {
    const auto &[name, width, isPointer, isFloat, isUnsigned, isConstexpr, isTile, object, fields] =
        parameter;
    all(name, width, isPointer, isFloat, isUnsigned, isConstexpr, isTile, object, fields);
  }

  void add(const model::Op &op) {
    const auto &[kind, width, mode, flags, ordering, scope, size, immediate, operands, block, site] = op;
    all(kind, width, mode, flags, ordering, scope, size, immediate, operands, block, site);
  }

  void add(const model::Block &block) {
    const auto &[ops, successors, predecessors, condition, site, traps, dominator, postDominator, loop] =
        block;
    all(ops, successors, predecessors, condition, site, traps, dominator, postDominator, loop);
  }

  void add(const model::Loop &loop) {
    const auto &[header, last, parent] = loop;
    all(header, last, parent);
  }

  void add(const model::Kernel &kernel) {
    const auto &[name, site, sources, sites, parameters, objects, ops, blocks, loops, notes, valueNames,
                 maxThreads, clusterShape, language, isUnused, placeholderBytes, ledger] = kernel;
    // No check reads the front end's ledger.
    all(name, site, sources, sites, parameters, objects, ops, blocks, loops, notes, valueNames, maxThreads,
        clusterShape, language, isUnused, placeholderBytes);
  }

  llvm::ArrayRef<model::SourceFile> files;
  llvm::ArrayRef<Line> lines;
  llvm::DenseMap<const smt::Node *, unsigned> nodes;
};

} // namespace

KernelKey keyOf(const checkers::KernelInput &input) {
  const auto &[kernel, launches, options, hypothetical, mayBeProved] = input;
  const std::vector<Line> lines = linesOf(input);
  Writer writer(kernel.files, lines);
  writer.all(kernel, launches, hypothetical, mayBeProved, describe(options));
  return {llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(writer.bytes))),
          {lines.begin(), lines.end()}};
}

} // namespace warpcheck::project
