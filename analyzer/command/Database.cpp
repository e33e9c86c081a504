#include "analyzer/command/Database.h"

#include "analyzer/command/Flags.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Json.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace warpcheck::command {
namespace {

std::optional<Unit> readEntry(const llvm::json::Value &value, llvm::json::Path where,
                              llvm::StringRef folder) {
  Unit unit;
  llvm::json::ObjectMapper entry(value, where);
  if (!entry || !entry.map("directory", unit.directory) || !entry.map("file", unit.file) ||
      !entry.mapOptional("arguments", unit.flags))
    return std::nullopt;
  if (std::string command; unit.flags.empty()) {
    if (!entry.map("command", command))
      return std::nullopt;
    unit.flags = splitWords(command);
  }
  unit.directory = support::canonicalPath(unit.directory, folder);
  // A link keeps its own folder, where its includes are looked for.
  llvm::SmallString<256> file(unit.file);
  llvm::sys::path::make_absolute(unit.directory, file);
  unit.file = file.str();
  return unit;
}

/// The tool `compdb` only loads the file: it runs no rule, not even the one that regenerates the file.
llvm::Expected<llvm::json::Value> askNinja(const std::string &folder) {
  auto ninja = llvm::sys::findProgramByName("ninja");
  if (!ninja)
    return support::failure("reading " + folder + "/build.ninja takes ninja, which is not on PATH");
  llvm::SmallString<128> output;
  if (std::error_code error = llvm::sys::fs::createTemporaryFile("warpcheck", "json", output))
    return support::failure("cannot write a temporary file: " + error.message());
  const llvm::FileRemover remover(output);
  const std::string complaints = (output + ".log").str();
  const llvm::FileRemover complaintsRemover(complaints);
  if (llvm::sys::ExecuteAndWait(*ninja, {"ninja", "-C", folder, "-t", "compdb", "-x"}, std::nullopt,
                                {llvm::StringRef(), output.str(), llvm::StringRef(complaints)}) == 0)
    return support::readJson(output);
  const std::string complaint = llvm::expectedToOptional(support::readText(complaints)).value_or("");
  return support::failure("ninja cannot read " + folder +
                          "/build.ninja: " + llvm::StringRef(complaint).trim());
}

} // namespace

llvm::Expected<std::vector<Unit>> readDatabase(llvm::StringRef path) {
  const std::string given = path.rtrim('/').str();
  std::string file = llvm::sys::fs::is_directory(path) ? given + "/compile_commands.json" : path.str();
  const bool listed = llvm::sys::fs::exists(file);
  if (!listed && !llvm::sys::fs::exists(given + "/build.ninja"))
    return support::failure("no compile database at " + file +
                            ", and no build.ninja; configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  auto json = listed ? support::readJson(file) : askNinja(given);
  if (!json)
    return json.takeError();
  const llvm::json::Array *entries = json->getAsArray();
  if (!entries)
    return support::failure(file + " is not a compile database: it must be a list of entries");
  std::string folder = llvm::sys::path::parent_path(support::canonicalPath(file)).str();
  std::vector<Unit> units;
  llvm::json::Path::Root root("entry");
  for (auto [index, entry] : llvm::enumerate(*entries)) {
    auto unit = readEntry(entry, llvm::json::Path(root).index(index), folder);
    if (!unit)
      return support::failure(file + ": " + llvm::toString(root.getError()));
    // ninja lists its phony targets too.
    if (listed || !unit->flags.empty())
      units.push_back(std::move(*unit));
  }
  return units;
}

std::string formatDatabase(const std::vector<Unit> &units) {
  llvm::json::Array entries;
  for (const Unit &unit : units)
    entries.push_back(
        llvm::json::Object{{"directory", unit.directory}, {"file", unit.file}, {"arguments", unit.flags}});
  return llvm::formatv("{0:2}\n", llvm::json::Value(std::move(entries)));
}

bool isCuda(const Unit &unit) {
  // A command that cannot be read is judged by its file's name, so that the fault is reported later.
  auto flags = llvm::expectedToOptional(translateFlags(unit.flags, unit.directory));
  if (flags && !flags->language.empty())
    return flags->language == "cu" || flags->language == "cuda";
  return unit.file.ends_with(".cu") || unit.file.ends_with(".cuh");
}

} // namespace warpcheck::command
