#include "tools/warpcheck/PrecompiledHeaders.h"

#include "analyzer/command/DevicePass.h"
#include "analyzer/command/Flags.h"
#include "analyzer/command/Includes.h"
#include "analyzer/command/ProjectTree.h"
#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/report/Serialize.h"
#include "analyzer/support/CpuTime.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace warpcheck::cli {
namespace {

using Layer = PrecompiledHeaders::Layer;

/// Writing a header costs about half a parse more, and loading it is not free.
constexpr unsigned kFewestUsers = 3;
/// Clang merges the lookup tables of a longer chain, and for that loads every global name's declarations.
constexpr size_t kLongestChain = 4;

std::string nameOf(const Layer &layer) { return llvm::utohexstr(llvm::xxh3_64bits(layer.request)); }

/// Clang takes a header that was precompiled under other macros without a word, so all flags go into this.
std::optional<std::string> flagsOf(const command::Unit &unit) {
  auto words = command::isPython(unit.file) ? std::nullopt
                                            : llvm::expectedToOptional(command::devicePassCommand(unit));
  // A header that the command forces in would be read twice.
  if (!words || llvm::any_of(*words, command::forcesHeaderIn))
    return std::nullopt;
  words->back() = "precompiled";
  return command::describeInvocation(*words);
}

std::vector<command::PrecompiledHeader> headersOf(llvm::ArrayRef<Layer *> layers) {
  std::vector<command::PrecompiledHeader> headers;
  for (const Layer *layer : layers)
    if (!layer->path.empty())
      headers.push_back({layer->path, layer->inputs});
  return headers;
}

std::vector<std::string> withInputsOf(llvm::ArrayRef<Layer *> layers, llvm::ArrayRef<std::string> read) {
  std::set<std::string> all(read.begin(), read.end());
  for (const Layer *layer : layers)
    all.insert(layer->inputs.begin(), layer->inputs.end());
  for (const Layer *layer : layers)
    for (const std::string &file : layer->files)
      all.erase(file);
  return {all.begin(), all.end()};
}

} // namespace

PrecompiledHeaders::PrecompiledHeaders(llvm::ArrayRef<command::Unit> units, project::Cache *cache,
                                       unsigned jobs, support::Limits limits)
    : cache(cache), stacks(units.size()) {
  command::Includes includes;
  for (auto [unit, stack] : llvm::zip(units, stacks)) {
    const std::optional<std::string> flags = flagsOf(unit);
    if (!flags)
      continue;
    const std::string file = support::canonicalPath(unit.file, unit.directory);
    const auto add = [&](const std::string &request, const std::string &text) {
      Layer &layer = *stack.layers.emplace_back(&layers[request]);
      if (layer.users++ > 0)
        return;
      layer.request = request;
      // It lies beside the unit, since a virtualenv and missing headers are sought from there.
      layer.source = unit;
      layer.source.file = (llvm::sys::path::parent_path(file) + "/.warpcheck-" + nameOf(layer) + ".cu").str();
      layer.source.contents = text;
      layer.source.instantiations.clear();
    };
    add(*flags, "");
    const std::string ofProject = *flags + '\0' + command::projectRootOf(file) + '\0';
    for (const command::Includes::Opening &opening : includes.openings(unit)) {
      add(ofProject + opening.text, opening.text);
      if (opening.endsInLibrary)
        stack.stable = stack.layers.size() - 1;
    }
  }
  std::map<Layer *, Task> wanted;
  for (const Stack &stack : stacks)
    for (const Task task : plan(stack, cache != nullptr && units.size() < kFewestUsers))
      wanted.try_emplace(task.back(), task);
  while (!wanted.empty()) {
    const auto isWanted = [&](Layer *layer) { return wanted.contains(layer); };
    std::vector<Task> batch;
    for (const Task task : llvm::make_second_range(wanted))
      if (llvm::none_of(task.drop_back(), isWanted))
        batch.push_back(task);
    build(batch, jobs, limits);
    for (const Task task : batch)
      wanted.erase(task.back());
  }
}

PrecompiledHeaders::~PrecompiledHeaders() {
  if (!temporary.empty())
    std::ignore = llvm::sys::fs::remove_directories(temporary);
}

// Its entry is a result whose remarks name its files.
void PrecompiledHeaders::seek(Layer &layer) {
  if (std::exchange(layer.wasSought, true) || cache == nullptr)
    return;
  std::optional<report::UnitResult> entry = cache->find(layer.request);
  if (!entry)
    return;
  layer.files = std::move(entry->remarks);
  layer.isHopeless = layer.files.empty();
  if (layer.isHopeless)
    return;
  layer.path = layer.files.back();
  layer.inputs = std::move(entry->inputs);
  layer.inputs.resize(layer.inputs.size() - layer.files.size());
}

/// A unit that is analysed alone is being worked on, and will come again. The prelude and the libraries get
/// layers of their own, which outlast an edit to the project's headers.
std::vector<PrecompiledHeaders::Task> PrecompiledHeaders::plan(const Stack &stack, bool isAlone) {
  for (Layer *layer : stack.layers)
    seek(*layer);
  std::vector<Task> tasks;
  unsigned served = 0;
  for (Task task = stack.layers; !task.empty() && task.back()->path.empty(); task = task.drop_back()) {
    const Layer &layer = *task.back();
    const bool outlasts = task.size() == 1 || task.size() == stack.stable + 1;
    if (layer.users >= (outlasts ? 0 : served) + kFewestUsers ||
        (isAlone && !layer.isHopeless && (outlasts || task.size() == stack.layers.size()))) {
      tasks.push_back(task);
      served = layer.users;
    }
  }
  return tasks;
}

std::optional<std::string> PrecompiledHeaders::pathFor(const Layer &layer) {
  if (std::optional<std::string> kept = cache ? cache->fileFor(layer.request) : std::nullopt)
    return kept;
  if (temporary.empty() && llvm::sys::fs::createUniqueDirectory("warpcheck", temporary))
    return std::nullopt;
  std::string path = (temporary + "/" + nameOf(layer)).str();
  llvm::sys::RemoveFileOnSignal(path);
  return path;
}

void PrecompiledHeaders::build(llvm::ArrayRef<Task> batch, unsigned jobs, support::Limits limits) {
  std::vector<Layer *> built;
  for (const Task task : batch) {
    Layer &layer = *task.back();
    const auto below = llvm::reverse(task);
    const auto canCarry = [](const Layer *each) {
      return !each->path.empty() && each->files.size() < kLongestChain;
    };
    if (const auto base = llvm::find_if(below, canCarry); base != below.end()) {
      layer.source.precompiled = {{(*base)->path}};
      layer.inputs = (*base)->inputs;
      layer.files = (*base)->files;
    }
    if (std::optional<std::string> path = pathFor(layer)) {
      layer.files.push_back(*std::move(path));
      built.push_back(&layer);
    }
  }
  const auto precompile = [&](size_t job) {
    frontend::Precompiled made = frontend::precompile(built[job]->source, built[job]->files.back());
    return report::serialize({.remarks = made.isUsable ? built[job]->files : std::vector<std::string>(),
                              .inputs = std::move(made.inputs),
                              .timings = {.parse = support::cpuSeconds()}});
  };
  const auto done = [&](size_t job, llvm::Expected<std::string> output) {
    // Its units then parse it themselves, and report the fault.
    auto entry = llvm::expectedToOptional(output ? report::deserialize(*output) : output.takeError());
    if (!entry)
      return;
    Layer &layer = *built[job];
    seconds += entry->timings.parse;
    layer.path = entry->remarks.empty() ? "" : layer.files.back();
    layer.inputs = withInputsOf(&layer, entry->inputs);
    entry->inputs = layer.inputs;
    llvm::append_range(entry->inputs, entry->remarks);
    if (cache && temporary.empty())
      cache->store(layer.request, *entry);
  };
  support::runInWorkers(built.size(), jobs, limits, precompile, done);
}

std::vector<command::PrecompiledHeader> PrecompiledHeaders::of(size_t unit) const {
  return headersOf(layersOf(unit));
}

std::vector<command::PrecompiledHeader> PrecompiledHeaders::preludeOf(size_t unit) const {
  return headersOf(layersOf(unit).take_front());
}

std::vector<std::string> PrecompiledHeaders::inputsOf(size_t unit, llvm::ArrayRef<std::string> read) const {
  return withInputsOf(layersOf(unit), read);
}

llvm::ArrayRef<Layer *> PrecompiledHeaders::layersOf(size_t unit) const {
  return unit < stacks.size() ? llvm::ArrayRef(stacks[unit].layers) : llvm::ArrayRef<Layer *>();
}

} // namespace warpcheck::cli
