#include "analyzer/project/KernelMemo.h"

#include "analyzer/project/Cache.h"
#include "analyzer/project/KernelKey.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace warpcheck::smt {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, answer, variables, cells, work, nodeWork, z3Queries, wasHopeless)
} // namespace warpcheck::smt

namespace warpcheck::project {
namespace {

using checkers::KernelOutput;
using nlohmann::json;
using Lines = decltype(KernelKey::lines);

/// An editor runs for days.
constexpr size_t kMostEntries = 8192;

std::string bytesOf(const json &value) {
  std::string bytes;
  json::to_cbor(value, bytes);
  return bytes;
}

/// The obligations have been settled into the ledger by now.
std::string store(const KernelOutput &output, const Lines &lines) {
  const auto &[findings, ledger, obligations, dump, onlyTraps, proved, solverSeconds, missingBarriers] =
      output;
  return bytesOf(json::array({lines, findings, ledger, dump, onlyTraps, proved}));
}

bool mentionsAny(llvm::StringRef text, const std::set<uint32_t> &numbers) {
  while (!(text = text.drop_until(llvm::isDigit)).empty()) {
    const llvm::StringRef digits = text.take_while(llvm::isDigit);
    if (uint32_t number = 0; llvm::to_integer(digits, number, 10) && numbers.contains(number))
      return true;
    text = text.drop_front(digits.size());
  }
  return false;
}

std::string textOf(const KernelOutput &output) {
  std::string text = output.dump;
  for (const report::Finding &finding : output.findings) {
    text += ' ' + finding.message;
    for (const report::Note &note : finding.notes)
      text += ' ' + note.message;
    for (const report::Fix &fix : finding.fixes)
      text += ' ' + fix.description;
  }
  return text;
}

/// Fails if something cannot follow its line, such as a line number inside a message.
bool move(KernelOutput &output, const Lines &from, const Lines &to) {
  std::set<uint32_t> moved;
  for (const auto &[before, after] : llvm::zip_equal(from, to))
    if (before != after)
      moved.insert(before.second);
  if (moved.empty())
    return true;
  bool followed = !mentionsAny(textOf(output), moved);
  const auto follow = [&](report::Location &location) {
    const auto found = llvm::find(from, std::pair(location.file, location.line));
    if (found != from.end())
      location.line = to[found - from.begin()].second;
    else if (location.line != 0)
      followed = false;
  };
  for (report::Finding &finding : output.findings)
    report::forEachLocation(finding, follow);
  output.ledger.updatePlaces(follow);
  return followed;
}

std::optional<KernelOutput> recall(const std::string &bytes, const Lines &lines) {
  const json entry = json::from_cbor(bytes);
  KernelOutput output{entry[1], entry[2], {}, entry[3], entry[4], entry[5]};
  return move(output, entry[0], lines) ? std::optional(std::move(output)) : std::nullopt;
}

} // namespace

KernelOutput KernelMemo::outputFor(const checkers::KernelInput &input, Checks checks) {
  const KernelKey key = keyOf(input);
  for (const Entries *entries : {&learnt, &inherited})
    if (const auto known = entries->find(key.hash); known != entries->end())
      if (std::optional<KernelOutput> output = recall(known->second, key.lines))
        return std::move(*output);
  if (const std::optional<std::string> kept = cache ? cache->findBytes(key.hash) : std::nullopt)
    if (std::optional<KernelOutput> output = recall(*kept, key.lines))
      return std::move(*output);
  KernelOutput output;
  const auto reuse = queries.use();
  checks(input, output);
  const std::string &bytes = learnt[key.hash] = store(output, key.lines);
  if (cache)
    cache->storeBytes(key.hash, bytes);
  return output;
}

std::string KernelMemo::pack(const report::UnitResult &result) const {
  return bytesOf(json::array({result, learnt, queries.learnt()}));
}

llvm::Expected<report::UnitResult> KernelMemo::unpack(llvm::Expected<std::string> output) {
  if (!output)
    return output.takeError();
  try {
    const json packed = json::from_cbor(*output);
    if (inherited.size() > kMostEntries)
      inherited.clear();
    for (const auto &[hash, entry] : packed.at(1).get<Entries>())
      inherited[hash] = entry;
    queries.inherit(packed.at(2));
    return packed.at(0).get<report::UnitResult>();
  } catch (const json::exception &) {
    return support::failure("gave an unreadable result");
  }
}

} // namespace warpcheck::project
