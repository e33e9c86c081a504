#include "analyzer/command/Database.h"

#include "analyzer/command/Flags.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Json.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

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

} // namespace

llvm::Expected<std::vector<Unit>> readDatabase(llvm::StringRef path) {
  std::string file =
      llvm::sys::fs::is_directory(path) ? path.rtrim('/').str() + "/compile_commands.json" : path.str();
  if (!llvm::sys::fs::exists(file))
    return support::failure("no compile database at " + file +
                            "; configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  auto json = support::readJson(file);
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
  llvm::StringRef extension = llvm::sys::path::extension(unit.file);
  return extension == ".cu" || extension == ".cuh";
}

} // namespace warpcheck::command
