#include "tools/warpcheck/Arguments.h"

#include "analyzer/project/ConfigFile.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Path.h>

#include <getopt.h>

namespace warpcheck::cli {
namespace {

using llvm::Error;
using llvm::StringRef;
using project::Setting;
using support::failure;
using Action = Arguments::Action;

/// An option that only the command line has.
struct Flag {
  llvm::StringLiteral name;
  char letter;
  llvm::StringLiteral placeholder; ///< empty if it takes no value
  llvm::StringLiteral help;
  Error (*apply)(Arguments &, StringRef value);
};

template <auto Field, auto Value>
Error set(Arguments &arguments, StringRef) {
  arguments.*Field = Value;
  return Error::success();
}

template <std::string Arguments::*Field>
Error setText(Arguments &arguments, StringRef value) {
  arguments.*Field = value;
  return value.empty() ? failure("it is empty") : Error::success();
}

llvm::Expected<Format> formatNamed(StringRef name) {
  const std::vector<std::string> names{"text", "concise", "json", "sarif", "github", "html"};
  const auto found = llvm::find(names, name);
  if (found == names.end())
    return failure("expected one of " + llvm::join(names, ", ") + support::suggestion(name, names));
  return static_cast<Format>(found - names.begin());
}

Error setFormat(Arguments &arguments, StringRef value) {
  return formatNamed(value).moveInto(arguments.format);
}

Error addReport(Arguments &arguments, StringRef value) {
  const auto [format, path] = value.split(':');
  if (path.empty())
    return failure("expected a format and a file, as in sarif:out.sarif");
  return formatNamed(format).moveInto(
      arguments.furtherReports.emplace_back(Report{.path = path.str()}).format);
}

Error setShard(Arguments &arguments, StringRef value) {
  const auto [number, count] = value.split('/');
  unsigned own = 0;
  unsigned all = 0;
  if (number.getAsInteger(10, own) || count.getAsInteger(10, all) || own == 0 || own > all)
    return failure("expected K/N, with K from 1 to N");
  arguments.shard = {own - 1, all};
  return Error::success();
}

Error setColour(Arguments &arguments, StringRef value) {
  if (value != "always" && value != "never" && value != "auto")
    return failure("expected always, never or auto");
  arguments.colour = value == "auto" ? std::nullopt : std::optional(value == "always");
  return Error::success();
}

Error setDump(Arguments &arguments, StringRef value) {
  if (value != "model" && value != "mutants")
    return failure("expected model or mutants");
  (value == "model" ? arguments.dumpModel : arguments.dumpMutants) = true;
  return Error::success();
}

Error setJobs(Arguments &arguments, StringRef value) {
  bool valid = !value.getAsInteger(10, arguments.jobs) && arguments.jobs > 0;
  return valid ? Error::success() : failure("expected a positive number");
}

Error setTimeLimit(Arguments &arguments, StringRef value) {
  return value.getAsInteger(10, arguments.limits.seconds) ? failure("expected whole seconds")
                                                          : Error::success();
}

Error setMemoryLimit(Arguments &arguments, StringRef value) {
  arguments.limits.bytes = 0;
  return value == "0" ? Error::success() : project::parseSize(value).moveInto(arguments.limits.bytes);
}

Error setExplain(Arguments &arguments, StringRef value) {
  arguments.action = Action::Explain;
  return setText<&Arguments::rule>(arguments, value);
}

constexpr std::array kFlags{
    Flag{"build", 'p', "FOLDER", "read the compile database or build.ninja in this folder",
         setText<&Arguments::database>},
    Flag{"format", 0, "FORMAT", "text (the default), concise, json, sarif, github or html", setFormat},
    Flag{"output", 'o', "FILE", "write the report to this file", setText<&Arguments::output>},
    Flag{"also", 0, "FORMAT:FILE", "write a further report; may repeat", addReport},
    Flag{"counts", 0, "", "count the findings of each rule in a text report",
         set<&Arguments::countRules, true>},
    Flag{"omit-suppressed", 0, "", "leave out what comments and the baseline suppress",
         set<&Arguments::omitSuppressed, true>},
    Flag{"unused-suppressions", 0, "", "list the comments and baseline entries that suppress nothing",
         set<&Arguments::listUnusedSuppressions, true>},
    Flag{"shard", 0, "K/N", "analyse the Kth of N shares of the units, for warpcheck merge", setShard},
    Flag{"color", 0, "WHEN", "always, never or auto", setColour},
    Flag{"config", 0, "FILE", "read this in place of the nearest .warpcheck.yaml",
         setText<&Arguments::configFile>},
    Flag{"diff", 0, "REV", "report only kernels changed since this git revision",
         setText<&Arguments::revision>},
    Flag{"write-baseline", 0, "FILE", "accept today's findings into this file",
         setText<&Arguments::newBaseline>},
    Flag{"fix", 0, "", "apply the safe fixes", set<&Arguments::fix, true>},
    Flag{"unsafe-fixes", 0, "", "apply the unsafe fixes too", set<&Arguments::unsafeFixes, true>},
    Flag{"show-fixes", 0, "", "print the fixes as a diff in place of the report, and change nothing",
         set<&Arguments::showFixes, true>},
    Flag{"jobs", 'j', "N", "units to run at once (default: one to a core)", setJobs},
    Flag{"time-limit", 0, "SECONDS", "CPU time for each unit (default 600; 0 for none)", setTimeLimit},
    Flag{"memory-limit", 0, "SIZE", "for each unit (default 8GiB; 0 for none)", setMemoryLimit},
    Flag{"cache-dir", 0, "FOLDER", "keep results here (default ~/.cache/warpcheck)",
         setText<&Arguments::cacheFolder>},
    Flag{"no-cache", 0, "", "neither read nor write cached results", set<&Arguments::cache, false>},
    Flag{"no-precompile", 0, "", "parse shared headers anew in each unit",
         set<&Arguments::precompile, false>},
    Flag{"verbose", 0, "", "list each kernel with what was assumed, bounded or dropped",
         set<&Arguments::verbose, true>},
    Flag{"stats", 0, "", "print the time spent in each phase", set<&Arguments::stats, true>},
    Flag{"dump", 0, "model|mutants",
         "print kernel models, or what breaking each barrier, wait or count gives", setDump},
    Flag{"list-checks", 0, "", "list the checks", set<&Arguments::action, Action::ListChecks>},
    Flag{"explain", 0, "RULE", "print a check's page", setExplain},
    Flag{"version", 0, "", "print the version", set<&Arguments::action, Action::Version>},
    Flag{"help", 'h', "", "print this text", set<&Arguments::action, Action::Help>},
};

/// getopt gives these codes, plus an index, for long options.
constexpr int kFirstFlag = 1000;
constexpr int kFirstSetting = 2000;

std::vector<option> longOptions() {
  std::vector<option> options;
  for (auto [index, flag] : llvm::enumerate(kFlags))
    options.push_back({flag.name.begin(), flag.placeholder.empty() ? no_argument : required_argument, nullptr,
                       flag.letter ? flag.letter : kFirstFlag + static_cast<int>(index)});
  for (auto [index, setting] : llvm::enumerate(project::allSettings()))
    options.push_back({setting.name.begin(),
                       setting.kind == Setting::Kind::Switch ? optional_argument : required_argument, nullptr,
                       kFirstSetting + static_cast<int>(index)});
  options.push_back({});
  return options;
}

Error applyOption(Arguments &arguments, int code, const char *value) {
  if (code >= kFirstSetting) {
    arguments.settings.emplace_back(&project::allSettings()[code - kFirstSetting], value ? value : "true");
    return Error::success();
  }
  const Flag &flag =
      code >= kFirstFlag ? kFlags[code - kFirstFlag] : *std::ranges::find(kFlags, code, &Flag::letter);
  if (Error error = flag.apply(arguments, value))
    return failure("bad value '" + StringRef(value) + "' for --" + flag.name + ": " +
                   llvm::toString(std::move(error)));
  return Error::success();
}

Error unknownOption(StringRef word, llvm::ArrayRef<option> options) {
  std::vector<std::string> names;
  for (const option &each : options.drop_back())
    names.push_back(std::string("--") + each.name);
  const std::string nearest = support::suggestion(word.split('=').first, names);
  return failure("unknown option '" + word + "'" +
                 (nearest.empty() ? "; compiler flags go after '--'; see --help" : nearest));
}

Error checkCombination(const Arguments &arguments) {
  if (arguments.action == Action::ExportDatabase && arguments.database.empty())
    return failure("export-db needs -p and the build folder");
  if (arguments.action == Action::Analyse && arguments.paths.empty() && arguments.database.empty())
    return failure("no input: name files or folders, or a build folder with -p; see --help");
  if (arguments.action == Action::Merge &&
      (arguments.paths.empty() || arguments.shard || !arguments.database.empty()))
    return failure("merge takes the reports of all shards, and neither -p nor --shard");
  if (arguments.shard && (!arguments.newBaseline.empty() || arguments.listUnusedSuppressions))
    return failure(
        "--write-baseline and --unused-suppressions need every unit; give them to merge, not to a shard");
  if (!arguments.newBaseline.empty() && !arguments.revision.empty())
    return failure("--write-baseline records every finding, so it cannot go with --diff");
  return Error::success();
}

void printRow(llvm::raw_ostream &out, const std::string &usage, StringRef help) {
  out << "  " << llvm::left_justify(usage, 28) << ' ' << help << '\n';
}

} // namespace

llvm::Expected<Arguments> parseArguments(int argc, char **argv) {
  Arguments arguments;
  if (argc > 1 && (StringRef(argv[1]) == "export-db" || StringRef(argv[1]) == "merge")) {
    arguments.action = StringRef(argv[1]) == "merge" ? Action::Merge : Action::ExportDatabase;
    --argc;
    ++argv;
  }
  std::vector<option> options = longOptions();
  // "-" keeps the words in order and gives each path the code 1; ":" tells a missing value from an unknown
  // option.
  for (int word = optind, code = 0;
       (code = getopt_long(argc, argv, "-:p:o:j:h", options.data(), nullptr)) != -1; word = optind) {
    if (code == '?')
      return unknownOption(argv[word], options);
    if (code == ':')
      return failure("the option '" + StringRef(argv[word]) + "' needs a value");
    if (code == 1)
      arguments.paths.emplace_back(optarg);
    else if (Error error = applyOption(arguments, code, optarg))
      return error;
  }
  arguments.compilerFlags.assign(argv + optind, argv + argc);
  if (Error error = checkCombination(arguments))
    return error;
  return arguments;
}

std::vector<Report> Arguments::reports() const {
  std::vector<Report> all{{format, output}};
  llvm::append_range(all, furtherReports);
  return all;
}

std::string rootFolder(const Arguments &arguments) {
  const auto repositoryOf = [](const std::string &folder) {
    return llvm::sys::path::parent_path(support::findUpwards(folder, ".git")).str();
  };
  const std::string here = support::canonicalPath(".");
  std::string own = repositoryOf(here);
  const std::string ofInput = repositoryOf(startingFolder(arguments));
  // An input may lie in a submodule of the repository that the tool runs in.
  if (!own.empty() && (ofInput.empty() || ofInput.starts_with(own + "/")))
    return own;
  return ofInput.empty() ? here : ofInput;
}

std::string startingFolder(const Arguments &arguments) {
  std::string path =
      support::canonicalPath(arguments.paths.empty() ? arguments.database : arguments.paths.front());
  return llvm::sys::fs::is_directory(path) ? path : llvm::sys::path::parent_path(path).str();
}

llvm::Expected<project::Settings> loadSettings(const Arguments &arguments) {
  std::string here = support::canonicalPath(".");
  std::string file = arguments.configFile;
  for (const std::string &folder : {startingFolder(arguments), here})
    if (file.empty())
      file = project::findConfigFile(folder);
  project::Settings settings;
  if (!file.empty())
    if (Error error = project::readConfigFile(file, settings))
      return error;
  // Other lists add to the file's, but asking for one architecture should not run two.
  if (llvm::any_of(arguments.settings, [](const auto &given) { return given.first->name == "arch"; }))
    settings.architectures.clear();
  for (const auto &[setting, value] : arguments.settings)
    if (Error error = project::applySetting(*setting, settings, value, here))
      return error;
  settings.options.dumpModel = arguments.dumpModel;
  settings.options.dumpMutants = arguments.dumpMutants;
  return settings;
}

void printHelp(llvm::raw_ostream &out) {
  out << "warpcheck finds races, barrier faults and index overflows in CUDA and Triton kernels.\n\n"
         "Usage: warpcheck [options] <file|folder>... [-- <compiler flags>]\n"
         "       warpcheck [options] -p <build folder> [file|folder]...\n"
         "       warpcheck merge [options] <SARIF or JSON report of each shard>...\n"
         "       warpcheck export-db -p <build folder> [-o <folder>]    translate nvcc commands for "
         "clang-tidy\n\n"
         "Options:\n";
  for (const Flag &flag : kFlags)
    printRow(out,
             (flag.letter ? std::string{'-', flag.letter, ',', ' '} : "") +
                 ("--" + flag.name + " " + flag.placeholder).str(),
             flag.help);
  out << "\nSettings, which are also the keys of .warpcheck.yaml (those with * may repeat):\n";
  for (const Setting &setting : project::allSettings())
    printRow(
        out,
        ("--" + setting.name + " " + setting.placeholder + (setting.kind == Setting::Kind::List ? " *" : ""))
            .str(),
        setting.help);
  out << "\nExit status: 0 no findings, 1 findings, 2 bad usage or an input that could not be analysed.\n";
}

} // namespace warpcheck::cli
