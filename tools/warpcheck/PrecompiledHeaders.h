#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/project/Cache.h"
#include "analyzer/support/Workers.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallString.h>

#include <map>

namespace warpcheck::cli {

/// Precompiles what units begin with, in layers that are built on top of each other. They are kept in the
/// cache, or without one for the length of the run.
class PrecompiledHeaders {
public:
  PrecompiledHeaders(llvm::ArrayRef<command::Unit> units, project::Cache *cache, unsigned jobs,
                     support::Limits limits);
  ~PrecompiledHeaders();
  PrecompiledHeaders(const PrecompiledHeaders &) = delete;
  PrecompiledHeaders &operator=(const PrecompiledHeaders &) = delete;

  struct Layer {
    command::Unit source;
    std::string request;
    unsigned users = 0;
    bool wasSought = false;
    bool isHopeless = false; ///< an earlier run could not keep it
    std::string path;        ///< empty unless it is there
    std::vector<std::string> inputs;
    std::vector<std::string> files; ///< its own and those of the layers below it
  };

  /// The layers that there are for the unit with this index, from the lowest up.
  std::vector<command::PrecompiledHeader> of(size_t unit) const;
  /// The same, up to the toolkit's prelude.
  std::vector<command::PrecompiledHeader> preludeOf(size_t unit) const;
  /// What a result rests on whose parse has `read` these files, among which a layer stands for its inputs.
  std::vector<std::string> inputsOf(size_t unit, llvm::ArrayRef<std::string> read) const;

  double seconds = 0; ///< of CPU time

private:
  /// A unit's layers from the toolkit's prelude up, and the index of the one that ends in its last library.
  struct Stack {
    std::vector<Layer *> layers;
    size_t stable = 0;
  };
  /// A layer to build, and the candidates for its base.
  using Task = llvm::ArrayRef<Layer *>;

  llvm::ArrayRef<Layer *> layersOf(size_t unit) const;
  void seek(Layer &layer);
  std::vector<Task> plan(const Stack &stack, bool isAlone);
  std::optional<std::string> pathFor(const Layer &layer);
  void build(llvm::ArrayRef<Task> batch, unsigned jobs, support::Limits limits);

  project::Cache *cache;
  llvm::SmallString<128> temporary;
  std::map<std::string, Layer> layers; ///< by request
  std::vector<Stack> stacks;           ///< by unit
};

} // namespace warpcheck::cli
