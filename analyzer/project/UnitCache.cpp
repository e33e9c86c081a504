#include "analyzer/project/UnitCache.h"

#include "analyzer/command/Unit.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>
#include <nlohmann/json.hpp>

namespace warpcheck::project {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeLines, hash, numbers, lengths, computesWithLineNumbers)

namespace {

std::string requestForCode(uint64_t contents) { return "the code lines of " + std::to_string(contents); }

/// Null if the line has no code.
const uint32_t *entryFor(uint32_t line, const CodeLines &code, llvm::ArrayRef<uint32_t> values) {
  const auto found = llvm::lower_bound(code.numbers, line);
  return found != code.numbers.end() && *found == line ? &values[found - code.numbers.begin()] : nullptr;
}

/// An edit that reaches past a line's code counts the bytes of what may have changed.
bool editsOnlyCode(const report::UnitResult &result, const std::string &path, const CodeLines &code) {
  for (const report::Finding &finding : result.findings)
    for (const report::Fix &fix : finding.fixes)
      for (const auto &[place, length, text] : fix.edits)
        if (const uint32_t *end = entryFor(place.line, code, code.lengths);
            place.file == path && (end == nullptr || place.column - 1 + length > *end))
          return false;
  return true;
}

bool follow(report::UnitResult &result, const std::string &path, const CodeLines &from, const CodeLines &to) {
  bool followed = from.hash == to.hash && editsOnlyCode(result, path, from);
  report::forEachLine(result, [&](const std::string &file, uint32_t &line) {
    if (!followed || file != path || line == 0)
      return;
    const uint32_t *moved = entryFor(line, from, to.numbers);
    followed = moved != nullptr;
    line = followed ? *moved : 0;
  });
  return followed;
}

} // namespace

const CodeLines *UnitCache::codeOf(uint64_t contents) {
  const auto [entry, isNew] = byContents.try_emplace(contents);
  if (const auto bytes = isNew ? cache.findBytes(requestForCode(contents)) : std::nullopt)
    entry->second = nlohmann::json::parse(*bytes).get<CodeLines>();
  return entry->second ? &*entry->second : nullptr;
}

const CodeLines *UnitCache::codeOf(const std::string &input, llvm::StringRef root) {
  const auto [path, isNew] = paths.try_emplace(input);
  if (isNew && !command::isPython(input) && !cache.owns(input) && llvm::sys::fs::is_regular_file(input))
    path->second = support::canonicalPath(input);
  if (support::relativeTo(path->second, root) == path->second ||
      llvm::StringRef(path->second).contains("/site-packages/"))
    return nullptr;
  const uint64_t contents = cache.hashOf(input);
  if (const CodeLines *known = codeOf(contents))
    return known;
  // The file may have been saved since it was hashed.
  const auto text = llvm::expectedToOptional(support::readSource(input));
  if (!text || llvm::xxh3_64bits(*text) != contents)
    return nullptr;
  const CodeLines &code = byContents[contents].emplace(codeLinesOf(*text));
  cache.storeBytes(requestForCode(contents), nlohmann::json(code).dump());
  return &code;
}

std::optional<report::UnitResult> UnitCache::find(llvm::StringRef request, llvm::StringRef root) {
  std::optional<Cache::Entry> entry = cache.findEvenIfStale(request);
  if (!entry)
    return std::nullopt;
  report::UnitResult &result = entry->result;
  // These quote the source and its line numbers.
  if (!entry->changes.empty() && !(result.remarks.empty() && result.dump.empty()))
    return std::nullopt;
  bool movesLines = false;
  llvm::StringSet<> followed; // a unit may reach one file by several paths
  for (const auto &[input, earlierContents] : entry->changes) {
    const CodeLines *from = codeOf(earlierContents);
    const CodeLines *to = from != nullptr ? codeOf(input, root) : nullptr;
    if (to == nullptr || (followed.insert(paths[input]).second && !follow(result, paths[input], *from, *to)))
      return std::nullopt;
    movesLines |= from->numbers != to->numbers;
  }
  // A macro of one file can read the number of a line in another.
  if (movesLines && llvm::any_of(result.inputs, [&](const std::string &input) {
        const CodeLines *code = codeOf(input, root);
        return code != nullptr && code->computesWithLineNumbers;
      }))
    return std::nullopt;
  return std::move(result);
}

void UnitCache::store(llvm::StringRef request, llvm::StringRef root, const report::UnitResult &result) {
  cache.store(request, result);
  for (const std::string &input : result.inputs)
    codeOf(input, root);
}

} // namespace warpcheck::project
