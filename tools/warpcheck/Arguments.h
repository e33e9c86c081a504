#pragma once

#include "analyzer/project/Settings.h"
#include "analyzer/support/Workers.h"

#include <llvm/Support/raw_ostream.h>

namespace warpcheck::cli {

enum class Format : uint8_t { Text, Concise, Json, Sarif, Github, Html };

struct Report {
  Format format = Format::Text;
  std::string path; ///< empty or "-" for standard output

  bool isFile() const { return !path.empty() && path != "-"; }
};

/// Every `count`th unit, from the one with this index.
struct Share {
  unsigned index = 0;
  unsigned count = 1;
};

struct Arguments {
  enum class Action : uint8_t { Analyse, Merge, ExportDatabase, ListChecks, Explain, Version, Help };

  Action action = Action::Analyse;
  std::vector<std::string> paths;
  std::vector<std::string> compilerFlags;
  std::string database;
  std::string rule; ///< to explain
  Format format = Format::Text;
  std::string output;
  std::vector<Report> furtherReports;
  std::optional<Share> shard;
  bool omitSuppressed = false;
  bool listUnusedSuppressions = false;
  bool countRules = false;
  bool showFixes = false;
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

  std::vector<Report> reports() const;
};

llvm::Expected<Arguments> parseArguments(int argc, char **argv);

/// The configuration file's settings, with the command line's on top.
llvm::Expected<project::Settings> loadSettings(const Arguments &arguments);

/// The folder in which the search for a configuration file and a repository starts.
std::string startingFolder(const Arguments &arguments);

/// That of the git repository, or else the current folder. Reports for other tools have their paths from
/// there.
std::string rootFolder(const Arguments &arguments);

void printHelp(llvm::raw_ostream &out);

} // namespace warpcheck::cli
