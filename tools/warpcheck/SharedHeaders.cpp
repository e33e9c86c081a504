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

namespace warpcheck::cli {
namespace {

/// Writing a header costs about half a parse more, and loading it is not free.
constexpr unsigned kFewestUsers = 3;

/// A unit's command with a header in place of its file.
using Key = std::vector<std::string>;

/// What the unit could start from, the most useful first.
std::vector<Key> candidatesOf(const command::Unit &unit, command::Includes &includes) {
  auto words =
      isPython(unit.file) ? std::nullopt : llvm::expectedToOptional(command::devicePassCommand(unit));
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
  if (!headers.empty() && !llvm::sys::fs::createUniqueDirectory("warpcheck", folder))
    build(jobs, limits);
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
  std::map<Key, std::vector<size_t>> groups;
  for (auto [index, keys] : llvm::enumerate(candidates))
    if (auto best = llvm::find_if(keys, [&](const Key &key) { return users[key] >= kFewestUsers; });
        best != keys.end())
      groups[*best].push_back(index);
  for (const auto &[key, members] : groups) {
    if (members.size() < kFewestUsers)
      continue;
    for (size_t member : members)
      headerOfUnit[member] = headers.size();
    headers.push_back({.source = units[members.front()]});
    headers.back().source.file = key.back();
  }
}

void SharedHeaders::build(unsigned jobs, support::Limits limits) {
  auto pathOf = [&](size_t index) { return (folder + "/" + llvm::Twine(index) + ".pch").str(); };
  for (size_t index = 0; index < headers.size(); ++index)
    llvm::sys::RemoveFileOnSignal(pathOf(index));
  auto precompile = [&](size_t index) {
    report::UnitResult result;
    result.inputs = frontend::precompileHeader(headers[index].source, pathOf(index)).value_or(result.inputs);
    result.timings.parse = support::cpuSeconds();
    return report::serialize(result);
  };
  auto done = [&](size_t index, llvm::Expected<std::string> output) {
    // Its units are then parsed whole, and report the fault themselves.
    auto result = llvm::expectedToOptional(output ? report::deserialize(*output) : output.takeError());
    if (!result || result->inputs.empty())
      return;
    seconds += result->timings.parse;
    headers[index].path = pathOf(index);
    headers[index].inputs = std::move(result->inputs);
  };
  support::runInWorkers(headers.size(), jobs, limits, precompile, done);
}

const SharedHeaders::Header *SharedHeaders::of(size_t unit) const {
  const Header *header =
      unit < headerOfUnit.size() && headerOfUnit[unit] ? &headers[*headerOfUnit[unit]] : nullptr;
  return header && !header->path.empty() ? header : nullptr;
}

} // namespace warpcheck::cli
