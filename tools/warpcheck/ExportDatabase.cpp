#include "analyzer/command/Database.h"
#include "analyzer/command/DevicePass.h"
#include "analyzer/support/Files.h"
#include "tools/warpcheck/Commands.h"
#include "tools/warpcheck/Outputs.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::cli {
namespace {

namespace fs = llvm::sys::fs;

/// `path` names the file or its folder.
std::string databaseFile(const std::string &path) {
  return support::canonicalPath(path.ends_with(".json") ? path : path + "/compile_commands.json");
}

llvm::Error translate(command::Unit unit, const project::Settings &settings,
                      std::vector<command::Unit> &exported) {
  unit.cudaPath = settings.cudaPath;
  for (const std::string &architecture : settings.architecturesToRun()) {
    unit.architecture = architecture;
    auto words = command::devicePassCommand(unit);
    if (!words)
      return support::failure(unit.file + ": " + llvm::toString(words.takeError()));
    words->insert(words->end() - 1, "-c");
    exported.push_back({.file = unit.file, .flags = std::move(*words), .directory = unit.directory});
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Exit> exportDatabase(const Arguments &arguments) {
  auto settings = loadSettings(arguments);
  if (!settings)
    return settings.takeError();
  auto units = command::readDatabase(arguments.database);
  if (!units)
    return units.takeError();
  std::vector<command::Unit> exported;
  for (command::Unit &unit : *units) {
    if (!command::isCuda(unit)) {
      exported.push_back(unit);
      continue;
    }
    llvm::append_range(unit.flags, arguments.compilerFlags);
    if (llvm::Error error = translate(unit, *settings, exported))
      return error;
  }
  std::string source = databaseFile(arguments.database);
  std::string output =
      databaseFile(arguments.output.empty() ? (llvm::sys::path::parent_path(source) + "/warpcheck").str()
                                            : arguments.output);
  if (output == source)
    return support::failure("export-db would overwrite the build's own database; give -o another folder");
  if (llvm::Error error = checkReplaceable(output, OutputKind::Database))
    return error;
  if (std::error_code error = fs::create_directories(llvm::sys::path::parent_path(output)))
    return support::failure("cannot write " + output + ": " + error.message());
  if (llvm::Error error = support::writeAtomically(output, command::formatDatabase(exported)))
    return error;
  llvm::outs() << "wrote " << output << '\n';
  return Exit::Clean;
}

} // namespace warpcheck::cli
