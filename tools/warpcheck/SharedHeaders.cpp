#include "tools/warpcheck/SharedHeaders.h"

#include "analyzer/command/DevicePass.h"
#include "analyzer/command/Flags.h"
#include "analyzer/command/Includes.h"
#include "analyzer/command/Toolkit.h"
#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/report/Serialize.h"
#include "analyzer/support/CpuTime.h"
#include "tools/warpcheck/Inputs.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>

#include <map>
#include <set>

namespace warpcheck::cli {
namespace {

/// Writing a header costs about half a parse more, and loading it is not free.
constexpr unsigned kFewestUsers = 3;

/// A unit's command with a header in place of its file.
using Key = std::vector<std::string>;

/// What the unit could start from, the most useful first.
std::vector<Key> candidatesOf(const command::Unit &unit, command::Includes &includes) {
  auto words = command::isPython(unit.file) ? std::nullopt
                                            : llvm::expectedToOptional(command::devicePassCommand(unit));
  // A header that the command forces in would be read twice.
  if (!words || llvm::any_of(*words, command::forcesHeaderIn))
    return {};
  std::vector<std::string> chain = includes.leadingChain(unit);
  chain.push_back(command::preludePath());
  std::vector<Key> keys;
  for (const std::string &header : chain) {
    words->back() = header;
    keys.push_back(*words);
  }
  return keys;
}

} // namespace

SharedHeaders::SharedHeaders(llvm::ArrayRef<command::Unit> units, unsigned jobs, support::Limits limits)
    : headerOfUnit(units.size()) {
  plan(units);
  if (headers.empty() || llvm::sys::fs::createUniqueDirectory("warpcheck", folder))
    return;
  std::map<unsigned, std::vector<size_t>> byDepth;
  for (auto [index, header] : llvm::enumerate(headers))
    byDepth[header.depth].push_back(index);
  for (const auto &[depth, batch] : byDepth)
    build(batch, jobs, limits);
}

SharedHeaders::~SharedHeaders() {
  if (!folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(folder);
}

void SharedHeaders::plan(llvm::ArrayRef<command::Unit> units) {
  command::Includes includes;
  std::vector<std::vector<Key>> candidates;
  std::map<Key, unsigned> users;
  for (const command::Unit &unit : units)
    for (const Key &key : candidates.emplace_back(candidatesOf(unit, includes)))
      ++users[key];
  std::set<Key> wanted;
  for (const std::vector<Key> &keys : candidates) {
    unsigned served = kFewestUsers - 1;
    for (const Key &key : keys)
      if (users[key] > served) {
        wanted.insert(key);
        served = users[key];
      }
  }
  std::map<Key, size_t> indices;
  for (auto [unit, keys, last] : llvm::zip(units, candidates, headerOfUnit))
    for (const Key &key : llvm::reverse(keys)) {
      if (!wanted.contains(key))
        continue;
      auto [known, isNew] = indices.try_emplace(key, headers.size());
      if (isNew) {
        headers.push_back({.source = unit, .base = last, .depth = last ? headers[*last].depth + 1 : 0});
        headers.back().source.file = key.back();
      }
      last = known->second;
    }
}

void SharedHeaders::build(llvm::ArrayRef<size_t> batch, unsigned jobs, support::Limits limits) {
  auto pathOf = [&](size_t job) { return (folder + "/" + llvm::Twine(batch[job]) + ".pch").str(); };
  for (auto [job, index] : llvm::enumerate(batch)) {
    llvm::sys::RemoveFileOnSignal(pathOf(job));
    if (const Header *base = nearestBuilt(headers[index].base)) {
      headers[index].source.precompiledHeader = base->path;
      headers[index].inputs = base->inputs;
    }
  }
  auto precompile = [&](size_t job) {
    report::UnitResult result;
    result.inputs =
        frontend::precompileHeader(headers[batch[job]].source, pathOf(job)).value_or(result.inputs);
    result.timings.parse = support::cpuSeconds();
    return report::serialize(result);
  };
  auto done = [&](size_t job, llvm::Expected<std::string> output) {
    // Its units then parse it themselves, and report the fault.
    auto result = llvm::expectedToOptional(output ? report::deserialize(*output) : output.takeError());
    if (!result)
      return;
    seconds += result->timings.parse;
    if (result->inputs.empty())
      return;
    headers[batch[job]].path = pathOf(job);
    llvm::append_range(headers[batch[job]].inputs, result->inputs);
  };
  support::runInWorkers(batch.size(), jobs, limits, precompile, done);
}

const SharedHeaders::Header *SharedHeaders::nearestBuilt(std::optional<size_t> index) const {
  while (index && headers[*index].path.empty())
    index = headers[*index].base;
  return index ? &headers[*index] : nullptr;
}

const SharedHeaders::Header *SharedHeaders::of(size_t unit) const {
  return unit < headerOfUnit.size() ? nearestBuilt(headerOfUnit[unit]) : nullptr;
}

} // namespace warpcheck::cli
