#include "tools/warpcheck/Inputs.h"

#include "analyzer/command/Database.h"
#include "analyzer/command/DevicePass.h"
#include "analyzer/command/Includes.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace warpcheck::cli {
namespace {

namespace fs = llvm::sys::fs;
using command::Unit;
using llvm::StringRef;

/// A file that cannot be read counts, so that its fault is reported.
bool mentions(const std::string &path, StringRef word) {
  auto text = llvm::expectedToOptional(support::readSource(path));
  return !text || StringRef(*text).contains(word);
}

/// Hidden folders, CMake's probes and installed packages are not the project's code.
bool isForeign(const std::string &folder) {
  StringRef name = llvm::sys::path::filename(folder);
  return name.starts_with(".") || name == "CMakeFiles" || name == "node_modules" || name == "site-packages";
}

size_t commonPrefix(StringRef left, StringRef right) {
  return std::ranges::mismatch(left, right).in1 - left.begin();
}

class Finder {
public:
  Finder(const Arguments &arguments, const project::Settings &settings, std::vector<Unit> database)
      : arguments(arguments), settings(settings), database(std::move(database)) {}

  Inputs find() {
    if (arguments.paths.empty())
      for (const Unit &unit : database)
        add(unit, inputs.units);
    for (const std::string &given : arguments.paths) {
      if (fs::is_directory(given))
        addFolder(support::canonicalPath(given));
      else if (std::error_code error = fs::access(given, fs::AccessMode::Exist))
        inputs.errors.push_back("cannot read " + given + ": " + error.message());
      else
        addFile(given);
    }
    return std::move(inputs);
  }

  bool excludedAny = false;

private:
  void addFile(const std::string &given) {
    llvm::SmallString<256> absolute(given);
    llvm::sys::path::make_absolute(support::canonicalPath("."), absolute);
    Unit unit{.file = absolute.str().str()};
    if (database.empty() || command::isPython(given)) {
      add(unit, inputs.units);
      return;
    }
    std::string path = support::canonicalPath(given);
    bool listed = false;
    for (const Unit &entry : database)
      if (support::canonicalPath(entry.file) == path) {
        listed = true;
        add(entry, inputs.units);
      }
    if (listed)
      return;
    const Unit &lender = lenderFor(path);
    add({.file = unit.file, .flags = lender.flags, .directory = lender.directory}, inputs.units);
  }

  /// A unit that includes the file, or else the nearest in the tree.
  const Unit &lenderFor(const std::string &path) {
    std::vector<const Unit *> nearestFirst;
    nearestFirst.reserve(database.size());
    for (const Unit &unit : database)
      nearestFirst.push_back(&unit);
    std::ranges::sort(nearestFirst, {}, [&](const Unit *unit) {
      return std::pair(path.size() - commonPrefix(unit->file, path), unit);
    });
    auto includer =
        llvm::find_if(nearestFirst, [&](const Unit *unit) { return includes.reaches(*unit, path); });
    return includer == nearestFirst.end() ? *nearestFirst.front() : **includer;
  }

  void addFolder(const std::string &folder) {
    for (const Unit &unit : database)
      if (std::string path = support::canonicalPath(unit.file); support::relativeTo(path, folder) != path)
        add(unit, inputs.units);
    // With no database to say where the headers are, these are the likely places.
    std::vector<std::string> guesses{"-idirafter" + folder, "-idirafter" + folder + "/include"};
    for (const std::string &path : filesIn(folder)) {
      StringRef extension = llvm::sys::path::extension(path);
      if (command::isPython(path) && mentions(path, "triton"))
        add({.file = path}, inputs.units);
      else if (database.empty() && extension == ".cu")
        add({.file = path, .flags = guesses}, inputs.units);
      else if (database.empty() && extension == ".cuh" && mentions(path, "__global__"))
        add({.file = path, .flags = guesses}, inputs.headers);
    }
  }

  std::set<std::string> filesIn(const std::string &folder) {
    std::set<std::string> files;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error, /*follow_symlinks=*/false), end; !error && entry != end;
         entry.increment(error)) {
      // Links to folders are not followed: they can form rings.
      if (entry->type() == fs::file_type::directory_file) {
        if (!isForeign(entry->path()) && !isExcluded(entry->path()))
          files.merge(filesIn(entry->path()));
      } else if (fs::is_regular_file(entry->path())) {
        files.insert(entry->path());
      }
    }
    if (error)
      inputs.errors.push_back("cannot read " + folder + ": " + error.message());
    return files;
  }

  bool isExcluded(const std::string &path) {
    bool excluded = settings.excludes(support::canonicalPath(path));
    excludedAny |= excluded;
    return excluded;
  }

  void add(Unit unit, std::vector<Unit> &to) {
    if (isExcluded(unit.file))
      return;
    if (command::isPython(unit.file)) {
      if (seen.insert({support::canonicalPath(unit.file)}).second)
        to.push_back(std::move(unit));
      return;
    }
    llvm::append_range(unit.flags, arguments.compilerFlags);
    unit.cudaPath = settings.cudaPath;
    unit.instantiations = settings.instantiations;
    for (const std::string &architecture : settings.architecturesToRun()) {
      unit.architecture = architecture;
      std::string caveat;
      auto words = command::devicePassCommand(unit, &caveat);
      if (!words) {
        inputs.errors.push_back(llvm::toString(words.takeError()));
        continue;
      }
      if (!caveat.empty())
        inputs.notes.insert(caveat);
      words->back() = support::canonicalPath(words->back());
      if (seen.insert(*words).second)
        to.push_back(unit);
    }
  }

  const Arguments &arguments;
  const project::Settings &settings;
  std::vector<Unit> database; ///< its CUDA units
  command::Includes includes;
  std::set<std::vector<std::string>> seen;
  Inputs inputs;
};

} // namespace

llvm::Expected<Inputs> findInputs(const Arguments &arguments, const project::Settings &settings) {
  std::vector<Unit> database;
  if (!arguments.database.empty()) {
    if (llvm::Error error = command::readDatabase(arguments.database).moveInto(database))
      return error;
    std::erase_if(database, std::not_fn(command::isCuda));
    if (database.empty())
      return support::failure("the compile database in " + arguments.database + " has no CUDA unit");
  }
  Finder finder(arguments, settings, std::move(database));
  Inputs inputs = finder.find();
  // A hook may well be handed only excluded files; a folder with nothing to check is a mistake.
  if (inputs.units.empty() && inputs.headers.empty() && inputs.errors.empty() && !finder.excludedAny)
    return support::failure("found no CUDA or Triton file in " + llvm::join(arguments.paths, ", "));
  return inputs;
}

} // namespace warpcheck::cli
