#include "analyzer/project/Settings.h"

#include "analyzer/command/Architecture.h"
#include "analyzer/model/Assumptions.h"
#include "analyzer/support/Files.h"
#include "checkers/Registry.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/YAMLParser.h>

#include <cmath>

namespace warpcheck::project {
namespace {

using llvm::Error;
using llvm::StringRef;
using support::failure;

Error applyGlob(StringRef glob, bool enable, Options &options) {
  auto pattern = llvm::GlobPattern::create(glob);
  if (!pattern)
    return pattern.takeError();
  bool matched = false;
  for (const report::Rule &rule : checkers::rules()) {
    std::string id(rule.id);
    if (!pattern->match(id) && !pattern->match(report::withRulePrefix(id)))
      continue;
    matched = true;
    if (enable)
      options.disabledRules.erase(id);
    else
      options.disabledRules.insert(id);
  }
  return matched ? Error::success()
                 : failure("no check matches '" + glob + "'" + checkers::adviceOnRule(glob));
}

/// A list that opens with a name selects only what it names; one that opens with "-" takes away.
Error setChecks(Settings &settings, StringRef value, StringRef) {
  if (!value.ltrim().starts_with("-"))
    llvm::cantFail(applyGlob("*", /*enable=*/false, settings.options));
  for (StringRef item : llvm::split(value, ',')) {
    StringRef glob = item.trim();
    bool enable = !glob.consume_front("-");
    if (!glob.empty())
      if (Error error = applyGlob(glob, enable, settings.options))
        return error;
  }
  if (settings.options.disabledRules.size() == checkers::rules().size())
    return failure("it leaves no check enabled");
  return Error::success();
}

Error addArchitecture(Settings &settings, StringRef value, StringRef) {
  auto architecture = command::Architecture::parse(value);
  if (!architecture || !architecture->known())
    return failure("unknown architecture; give one from sm_30 to sm_121, such as sm_80 or sm_90a");
  if (!llvm::is_contained(settings.architectures, value))
    settings.architectures.push_back(value.str());
  return Error::success();
}

Error addBlock(Settings &settings, StringRef value, StringRef) {
  auto [kernel, sizes] = value.contains('=') ? value.split('=') : std::pair(StringRef(), value);
  Shape shape{1, 1, 1};
  uint64_t threads = 1;
  llvm::SmallVector<StringRef, 3> axes;
  sizes.split(axes, ',');
  for (auto [axis, size] : llvm::enumerate(axes)) {
    if (axis >= shape.size() || size.trim().getAsInteger(10, shape[axis]) || shape[axis] == 0)
      return failure("expected X[,Y[,Z]] in positive numbers, or KERNEL=X[,Y[,Z]]");
    threads *= shape[axis];
    if (threads > model::kMostThreads)
      return failure("a block has at most 1024 threads");
  }
  if (kernel.trim().empty())
    settings.options.block = shape;
  else
    settings.options.kernelBlocks[kernel.trim().str()].push_back(shape);
  return Error::success();
}

Error addAssumption(Settings &settings, StringRef value, StringRef) {
  if (Error error = model::validateAssumption(value))
    return error;
  settings.options.assumptions.push_back(value.str());
  return Error::success();
}

Error addInstantiation(Settings &settings, StringRef value, StringRef) {
  value = value.trim();
  if (value.starts_with("<") || !value.contains('<') || !value.ends_with(">") ||
      value.find_first_of(";\r\n#") != StringRef::npos)
    return failure("expected a kernel template with its arguments, such as 'k<128, float>'");
  settings.instantiations.push_back(value.str());
  return Error::success();
}

Error addExclusion(Settings &settings, StringRef value, StringRef directory) {
  value.consume_front("./");
  if (value.empty())
    return failure("the pattern is empty");
  std::string glob;
  if (!llvm::sys::path::is_absolute(value)) {
    for (char byte : directory.rtrim('/'))
      glob += StringRef("*?[{\\").contains(byte) ? std::string{'\\', byte} : std::string{byte};
    glob += '/';
  }
  glob += value.rtrim('/');
  if (auto pattern = llvm::GlobPattern::create(glob); !pattern)
    return pattern.takeError();
  settings.excluded.push_back(glob);
  return Error::success();
}

Error setMaxTensorBytes(Settings &settings, StringRef value, StringRef) {
  return parseSize(value).moveInto(settings.options.maxTensorBytes);
}

Error setPublicationUnit(Settings &settings, StringRef value, StringRef) {
  unsigned &bytes = settings.options.publicationUnit;
  if (value.getAsInteger(10, bytes) || !llvm::isPowerOf2_32(bytes) || bytes < 4 || bytes > 128)
    return failure("expected 4, 8, 16, 32, 64 or 128");
  return Error::success();
}

Error setBudget(Settings &settings, StringRef value, StringRef) {
  double &budget = settings.options.budget;
  bool valid = !value.getAsDouble(budget) && budget > 0 && budget <= 1000;
  return valid ? Error::success() : failure("expected a factor above 0 and up to 1000");
}

Error setLeastRank(Settings &settings, StringRef value, StringRef) {
  bool valid = !value.getAsInteger(10, settings.leastRank) && settings.leastRank <= 100;
  return valid ? Error::success() : failure("expected a whole number from 0 to 100");
}

Error setSwitch(bool &target, StringRef value) {
  auto parsed = value == "0" || value == "1" ? value == "1" : llvm::yaml::parseBool(value);
  if (!parsed)
    return failure("expected true or false");
  target = *parsed;
  return Error::success();
}

template <bool Options::*Field>
Error setOption(Settings &settings, StringRef value, StringRef) {
  return setSwitch(settings.options.*Field, value);
}

Error setFailOnPartial(Settings &settings, StringRef value, StringRef) {
  return setSwitch(settings.failOnPartial, value);
}

template <std::string Settings::*Field>
Error setPath(Settings &settings, StringRef value, StringRef directory) {
  settings.*Field = value.empty() ? "" : support::canonicalPath(value, directory);
  return Error::success();
}

using enum Setting::Kind;

constexpr std::array kSettings{
    Setting{"checks", Single, "GLOBS", "checks to run, or with '-' to leave out, separated by commas",
            setChecks},
    Setting{"arch", List, "sm_XX", "architecture (default: the build's newest, or sm_80)", addArchitecture},
    Setting{"block", List, "[KERNEL=]X[,Y[,Z]]", "block shape, in place of what the launches give", addBlock},
    Setting{"assume", List, "FACT", "a fact about kernel parameters, such as 'n_cols <= 4096'",
            addAssumption},
    Setting{"instantiate", List, "KERNEL", "instantiate a template, such as 'k<128, float>'",
            addInstantiation},
    Setting{"all-instantiations", Switch, "", "run every instantiation, not a covering few",
            setOption<&Options::allInstantiations>},
    Setting{"max-tensor-bytes", Single, "SIZE", "the largest tensor to consider (default 256GiB)",
            setMaxTensorBytes},
    Setting{"publication-unit", Single, "BYTES", "bytes stored and loaded indivisibly (default 8)",
            setPublicationUnit},
    Setting{"deliberate-as-notes", Switch, "", "make notes of races within a warp and of paired barriers",
            setOption<&Options::deliberateAsNotes>},
    Setting{"budget", Single, "FACTOR", "scale the steps, instantiations and solver work (default 1)",
            setBudget},
    Setting{"exclude", List, "GLOB", "leave out these files or folders", addExclusion},
    Setting{"baseline", Single, "FILE", "suppress the findings recorded in this file",
            setPath<&Settings::baseline>},
    Setting{"min-rank", Single, "N", "leave out findings that rank below this (0 to 100)", setLeastRank},
    Setting{"fail-on-partial", Switch, "", "exit 1 if a kernel is only partly checked, or none at all",
            setFailOnPartial},
    Setting{"cuda-path", Single, "FOLDER", "the CUDA toolkit, or just its headers",
            setPath<&Settings::cudaPath>},
};

} // namespace

bool Settings::excludes(StringRef path) const {
  return llvm::any_of(excluded, [&](const std::string &glob) {
    llvm::GlobPattern pattern = llvm::cantFail(llvm::GlobPattern::create(glob));
    for (StringRef part = path; !part.empty(); part = llvm::sys::path::parent_path(part))
      if (pattern.match(part))
        return true;
    return false;
  });
}

llvm::ArrayRef<Setting> allSettings() { return kSettings; }

Error applySetting(const Setting &setting, Settings &settings, StringRef value, StringRef directory) {
  if (Error error = setting.apply(settings, value, directory))
    return failure("bad value '" + value + "' for " + setting.name + ": " + llvm::toString(std::move(error)));
  return Error::success();
}

llvm::Expected<uint64_t> parseSize(StringRef text) {
  StringRef digits = text.take_while([](char byte) { return llvm::isDigit(byte) || byte == '.'; });
  std::string lowered = text.drop_front(digits.size()).trim().lower();
  StringRef unit = lowered;
  double base = !unit.consume_back("ib") && unit.consume_back("b") ? 1000 : 1024;
  size_t power = unit.size() == 1 ? StringRef("kmgt").find(unit[0]) + 1 : 0;
  double number = 0;
  if (!digits.empty() && !digits.getAsDouble(number) && (unit.empty() || power > 0))
    if (double bytes = number * std::pow(base, power); bytes >= 1 && bytes <= 0x1p62)
      return static_cast<uint64_t>(bytes);
  return failure("expected a size such as 4096, 512MiB or 80GB");
}

std::string describe(const Options &options) {
  // A field that is added to Options stops this from compiling, so none can be left out of the cache's key.
  const auto &[disabled, block, kernelBlocks, assumptions, maxTensorBytes, publicationUnit, deliberateAsNotes,
               allInstantiations, budget, dumpModel, dumpMutants] = options;
  std::string text = llvm::formatv("{0}\n{1}\n{2} {3} {4} {5} {6:e17} {7} {8}\n", llvm::join(disabled, ","),
                                   llvm::join(assumptions, "\n"), maxTensorBytes, publicationUnit,
                                   deliberateAsNotes, allInstantiations, budget, dumpModel, dumpMutants);
  auto add = [&](StringRef kernel, const Shape &shape) {
    text += llvm::formatv("{0}={1},{2},{3}\n", kernel, shape[0], shape[1], shape[2]);
  };
  if (block)
    add("", *block);
  for (const auto &[kernel, shapes] : kernelBlocks)
    for (const Shape &shape : shapes)
      add(kernel, shape);
  return text;
}

} // namespace warpcheck::project
