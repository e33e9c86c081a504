#include "tools/warpcheck/Shards.h"

#include "analyzer/project/Cache.h"
#include "analyzer/report/Json.h"
#include "analyzer/support/Files.h"

#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::command {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unit, file, flags, architecture, directory, cudaPath, instantiations)

} // namespace warpcheck::command

namespace warpcheck::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Included, unit, includers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inputs, included, errors, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Harvest, results, read)

namespace {

using nlohmann::json;
using support::failure;

struct Shard {
  std::string build;
  std::string root;
  unsigned index = 0;
  unsigned count = 0;
  uint64_t units = 0; ///< a hash of their names
  Inputs inputs;
  std::vector<std::pair<std::string, std::string>> leftOut;
  Harvest harvest;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, build, root, index, count, units, inputs, leftOut, harvest)

void rebase(json &value, const std::string &from, const std::string &to) {
  if (value.is_structured())
    for (json &part : value)
      rebase(part, from, to);
  else if (auto *text = value.get_ptr<std::string *>())
    if (const size_t at = (*text + "/").find(from + "/"); at != std::string::npos)
      text->replace(at, from.size(), to);
}

llvm::Expected<Shard> readShard(const std::string &path, const std::string &root) {
  llvm::Expected<std::string> text = support::readText(path);
  if (!text)
    return text.takeError();
  try {
    std::vector<char> bytes;
    llvm::consumeError(
        llvm::decodeBase64(json::parse(*text).at("properties").at("shard").get<std::string>(), bytes));
    json state = json::from_cbor(bytes);
    if (state.at("build") != project::runningBuild())
      return failure(path + " was written by another build of warpcheck");
    if (const std::string written = state.at("root"); written != root)
      rebase(state, written, root);
    return state.get<Shard>();
  } catch (const json::exception &) {
    return failure(path + " is no SARIF or JSON report that was written with --shard");
  }
}

} // namespace

std::string packShard(Share share, const Inputs &inputs, const Harvest &harvest, const std::string &root) {
  std::string names;
  for (const command::Unit &unit : llvm::concat<const command::Unit>(inputs.units, inputs.includers))
    names += support::relativeTo(support::canonicalPath(unit.file, unit.directory), root).str() + '\0' +
             unit.architecture + '\0';
  const Shard shard{project::runningBuild(),
                    root,
                    share.index,
                    share.count,
                    llvm::xxh3_64bits(names),
                    inputs,
                    {inputs.leftOut.begin(), inputs.leftOut.end()},
                    harvest};
  return llvm::encodeBase64(json::to_cbor(shard));
}

llvm::Expected<Harvest> readShards(llvm::ArrayRef<std::string> reports, const std::string &root,
                                   Inputs &inputs) {
  std::map<unsigned, Shard> shards;
  for (const std::string &path : reports) {
    llvm::Expected<Shard> shard = readShard(path, root);
    if (!shard)
      return shard.takeError();
    if (!shards.empty() &&
        (shard->count != shards.begin()->second.count || shard->units != shards.begin()->second.units))
      return failure(path + " and " + reports.front() + " are shards of different runs");
    if (const unsigned index = shard->index; !shards.try_emplace(index, std::move(*shard)).second)
      return failure(llvm::formatv("shard {0} is given twice", index + 1));
  }
  const Shard &first = shards.begin()->second;
  for (unsigned index = 0; index < first.count; ++index)
    if (!shards.contains(index))
      return failure(llvm::formatv("shard {0}/{1} is missing", index + 1, first.count));
  inputs = first.inputs;
  inputs.leftOut = {first.leftOut.begin(), first.leftOut.end()};
  Harvest whole;
  for (size_t turn = 0; turn < first.harvest.results.size(); ++turn)
    for (Shard &shard : llvm::make_second_range(shards)) {
      whole.read.merge(shard.harvest.read);
      if (turn < shard.harvest.results.size())
        whole.results.push_back(std::move(shard.harvest.results[turn]));
    }
  return whole;
}

} // namespace warpcheck::cli
