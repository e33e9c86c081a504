#include "tools/warpcheck/Inputs.h"

#include "analyzer/command/BuildScripts.h"
#include "analyzer/command/Database.h"
#include "analyzer/command/DevicePass.h"
#include "analyzer/command/Includes.h"
#include "analyzer/command/ProjectTree.h"
#include "analyzer/embedded/Sources.h"
#include "analyzer/support/Files.h"
#include "tools/warpcheck/Survey.h"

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
bool mentions(StringRef path, llvm::ArrayRef<StringRef> words) {
  auto text = llvm::expectedToOptional(support::readSource(path));
  return !text || llvm::any_of(words, [&](StringRef word) { return StringRef(*text).contains(word); });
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
    // Last, so that a unit that is asked for itself is reported whole.
    for (const Unit &unit : database)
      if (llvm::any_of(inputs.headers,
                       [&](const std::string &header) { return includes.reaches(unit, header); }))
        add(unit, inputs.includers);
    return std::move(inputs);
  }

  /// A hook may well be handed only files that are excluded or have no kernel.
  bool mayFindNothing = false;

private:
  void addFile(const std::string &given) {
    mayFindNothing = true;
    llvm::SmallString<256> absolute(given);
    llvm::sys::path::make_absolute(support::canonicalPath("."), absolute);
    Unit unit{.file = absolute.str().str()};
    if (command::isPython(given)) {
      // It may import the decorator from a module of its own.
      addPython(unit.file, {"triton", "jit"});
      return;
    }
    const std::string path = support::canonicalPath(given);
    bool listed = false;
    for (const Unit &entry : database)
      if (support::canonicalPath(entry.file) == path) {
        listed = true;
        add(entry, inputs.units);
      }
    if (listed || isExcluded(path))
      return;
    if (!database.empty()) {
      const Unit &lender = lenderFor(path);
      unit.flags = lender.flags;
      unit.directory = lender.directory;
    }
    if (isPlainHeader(unit)) {
      inputs.notes.insert(given + " was passed over: it has no device code");
    } else if (database.empty()) {
      add(unit, inputs.units);
    } else {
      inputs.headers.insert(path);
      addIncluded(unit, {});
    }
  }

  bool isPlainHeader(Unit unit) {
    llvm::append_range(unit.flags, arguments.compilerFlags);
    return isHeader(unit.file) && !unit.file.ends_with(".cuh") &&
           llvm::none_of(includes.closure(unit).keys(), [](StringRef path) {
             return mentions(path, {"__global__", "__device__", "<<<", "threadIdx", ".cuh"});
           });
  }

  void addPython(const std::string &path, llvm::ArrayRef<StringRef> tritonWords) {
    if (mentions(path, tritonWords))
      add({.file = path}, inputs.units);
    auto text = llvm::expectedToOptional(support::readSource(path));
    if (!text || !embedded::mayHoldCuda(*text) || isExcluded(path))
      return;
    add({.file = path, .flags = {"-x", "cu"}}, inputs.units);
    if (embedded::definesKernel(*text))
      inputs.leftOut[support::canonicalPath(path)] = "nothing in sight hands its CUDA to a compiler";
  }

  void addIncluded(const Unit &unit, const std::set<std::string> &includers) {
    std::vector<Unit> variants;
    add(unit, variants);
    for (Unit &variant : variants)
      inputs.included.push_back({std::move(variant), includers});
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
    const std::set<std::string> files = filesIn(folder);
    for (const std::string &path : files)
      if (command::isPython(path))
        addPython(path, {"triton"});
    const Survey survey(files);
    // With no database to say where the headers are, these are the likely places.
    const std::vector<std::string> guesses{"-idirafter" + folder, "-idirafter" + folder + "/include"};
    for (const auto &[path, file] : survey.files) {
      const Unit unit{.file = path, .flags = guesses};
      if (!database.empty()) {
        if (file.definesKernel)
          addThroughDatabase(path);
      } else if (isCudaSource(path) && (file.includers.empty() || file.hasMain)) {
        add(unit, inputs.units);
      } else if (isCudaSource(path) || (isHeader(path) && survey.leadsToKernel(path))) {
        addIncluded(unit, file.includers);
      } else if (file.definesKernel && !isExcluded(path)) {
        inputs.leftOut[support::canonicalPath(path)] =
            "its name does not say that it is CUDA; name it to analyse it";
      }
    }
  }

  void addThroughDatabase(const std::string &file) {
    const std::string path = support::canonicalPath(file);
    if (isExcluded(path))
      return;
    if (isHeader(file))
      inputs.headers.insert(path);
    inputs.leftOut[path] = "no unit of the compile database reads it; name it to analyse it";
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
    mayFindNothing |= excluded;
    return excluded;
  }

  bool isInCxx20Project(const std::string &file) {
    const auto [project, isNew] = usesCxx20.try_emplace(command::projectRootOf(support::canonicalPath(file)));
    if (isNew)
      project->second = command::asksForCxx20(project->first());
    return project->second;
  }

  void add(Unit unit, std::vector<Unit> &to) {
    if (isExcluded(unit.file))
      return;
    if (command::isTriton(unit)) {
      if (seen.insert({support::canonicalPath(unit.file)}).second)
        to.push_back(std::move(unit));
      return;
    }
    if (database.empty() && !command::isPython(unit.file) && isInCxx20Project(unit.file))
      unit.flags.emplace_back("-std=gnu++20");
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
  llvm::StringMap<bool> usesCxx20; ///< by a project's root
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
  if (inputs.units.empty() && inputs.included.empty() && inputs.leftOut.empty() && inputs.errors.empty() &&
      !finder.mayFindNothing)
    return support::failure("found no CUDA or Triton file in " + llvm::join(arguments.paths, ", "));
  return inputs;
}

} // namespace warpcheck::cli
