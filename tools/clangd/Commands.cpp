#include "tools/clangd/Commands.h"

#include "analyzer/command/Database.h"
#include "analyzer/command/DevicePass.h"
#include "analyzer/command/Toolkit.h"
#include "analyzer/support/Files.h"
#include "tools/tidy/UnitAnalysis.h"

namespace warpcheck::clangd {
namespace {

using clang::tooling::CompilationDatabase;
using clang::tooling::CompileCommand;

class TranslatedDatabase : public CompilationDatabase {
public:
  explicit TranslatedDatabase(std::unique_ptr<CompilationDatabase> original)
      : original(std::move(original)) {}

  std::vector<std::string> getAllFiles() const override { return original->getAllFiles(); }

  std::vector<CompileCommand> getCompileCommands(llvm::StringRef file) const override {
    std::vector<CompileCommand> commands = original->getCompileCommands(file);
    std::ranges::for_each(commands, translate);
    return commands;
  }

private:
  std::unique_ptr<CompilationDatabase> original;
};

} // namespace

void translate(CompileCommand &command) {
  command::Unit unit{.file = command.Filename, .flags = command.CommandLine, .directory = command.Directory};
  // A .cuh file may have borrowed a C++ command, or clangd's fallback for headers.
  bool isCuda = command::isCuda(unit) || unit.file.ends_with(".cuh");
  if (!isCuda || llvm::any_of(unit.flags, command::isPrelude))
    return;
  // The check reports a fault in the configuration.
  project::Settings settings =
      llvm::expectedToOptional(tidy::settingsFor(support::canonicalPath(unit.file, unit.directory)))
          .value_or(project::Settings());
  unit.cudaPath = settings.cudaPath;
  unit.architecture = settings.architecturesToRun().back();
  if (llvm::Error error = command::devicePassCommand(unit).moveInto(command.CommandLine))
    llvm::errs() << "warpcheck: " << unit.file << ": " << llvm::toString(std::move(error)) << '\n';
}

std::unique_ptr<CompilationDatabase> translated(std::unique_ptr<CompilationDatabase> database) {
  return std::make_unique<TranslatedDatabase>(std::move(database));
}

} // namespace warpcheck::clangd
