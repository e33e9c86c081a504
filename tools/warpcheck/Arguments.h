#pragma once

#include "analyzer/project/Settings.h"
#include "analyzer/support/Workers.h"

#include <llvm/Support/raw_ostream.h>

namespace warpcheck::cli {

struct Arguments {
  enum class Action : uint8_t { Analyse, ExportDatabase, ListChecks, Explain, Version, Help };

  Action action = Action::Analyse;
  std::vector<std::string> paths;
  std::vector<std::string> compilerFlags;
  std::string database;
  std::string rule; ///< to explain
  bool sarif = false;
  std::string output;
  std::string configFile;
  std::string newBaseline;
  std::string revision;
  bool fix = false;
  bool unsafeFixes = false;
  bool dumpModel = false;
  bool dumpMutants = false;
  bool stats = false;
  bool verbose = false;
  std::optional<bool> colour;
  unsigned jobs = 0; ///< 0: one to a core
  support::Limits limits;
  bool cache = true;
  std::string cacheFolder;
  bool precompile = true;
  std::vector<std::pair<const project::Setting *, std::string>> settings;
};

llvm::Expected<Arguments> parseArguments(int argc, char **argv);

/// The configuration file's settings, with the command line's on top.
llvm::Expected<project::Settings> loadSettings(const Arguments &arguments);

/// The folder in which the search for a configuration file and a repository starts.
std::string startingFolder(const Arguments &arguments);

void printHelp(llvm::raw_ostream &out);

} // namespace warpcheck::cli
