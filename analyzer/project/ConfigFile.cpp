#include "analyzer/project/ConfigFile.h"

#include "analyzer/support/Files.h"
#include "analyzer/support/Json.h"
#include "analyzer/support/Sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace warpcheck::project {
namespace {

namespace yaml = llvm::yaml;
using llvm::StringRef;

class Reader {
public:
  Reader(StringRef path, Settings &settings)
      : path(path), directory(llvm::sys::path::parent_path(support::canonicalPath(path))),
        settings(settings) {
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic &diagnostic, void *reader) {
          static_cast<Reader *>(reader)->fail(diagnostic.getLineNo(), diagnostic.getMessage());
        },
        this);
  }

  llvm::Error read(StringRef text) {
    yaml::Stream stream(text, sources, /*ShowColors=*/false);
    for (yaml::Document &document : stream) {
      yaml::Node *root = document.getRoot();
      if (auto *mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(root))
        for (yaml::KeyValueNode &entry : *mapping)
          readEntry(entry);
      else if (root && !llvm::isa<yaml::NullNode>(root))
        fail(*root, "expected 'key: value' lines");
    }
    return error.empty() ? llvm::Error::success() : support::failure(error);
  }

private:
  void readEntry(yaml::KeyValueNode &entry) {
    yaml::Node *key = entry.getKey();
    std::string name = scalar(key);
    yaml::Node *value = entry.getValue();
    if (!key || !value)
      return;
    const auto *setting =
        llvm::find_if(allSettings(), [&](const Setting &known) { return known.name == name; });
    if (!seen.insert(name).second)
      fail(*key, "the key '" + name + "' is given twice");
    else if (name == "version")
      checkVersion(*value);
    else if (setting == allSettings().end())
      fail(*key, "unknown key '" + name + "'" + suggestion(name));
    else if (name == "block")
      readBlocks(*setting, *value);
    else if (name == "checks" && !llvm::isa<yaml::NullNode>(value))
      apply(*setting, *key, llvm::join(scalars(*value), ","));
    else
      readValues(*setting, *value);
  }

  void checkVersion(yaml::Node &value) {
    if (std::string version = scalar(&value); version != "1")
      fail(value, "this warpcheck reads version 1 of the format, not '" + version + "'");
  }

  void readValues(const Setting &setting, yaml::Node &value) {
    auto *items = llvm::dyn_cast<yaml::SequenceNode>(&value);
    if (items && setting.kind == Setting::Kind::List)
      for (yaml::Node &item : *items)
        apply(setting, item, scalar(&item));
    else if (!llvm::isa<yaml::NullNode>(value))
      apply(setting, value, scalar(&value));
  }

  /// A shape is `32,8` or `[32, 8]`. The value is a shape, or maps each kernel to a shape or a list of them.
  void readBlocks(const Setting &setting, yaml::Node &value, const std::string &prefix = "") {
    if (auto *kernels = llvm::dyn_cast<yaml::MappingNode>(&value); kernels && prefix.empty()) {
      for (yaml::KeyValueNode &entry : *kernels)
        if (std::string kernel = scalar(entry.getKey()); entry.getValue())
          readBlocks(setting, *entry.getValue(), kernel + "=");
      return;
    }
    auto *items = llvm::dyn_cast<yaml::SequenceNode>(&value);
    if (!items) {
      apply(setting, value, prefix + scalar(&value));
      return;
    }
    std::vector<std::string> sizes;
    for (yaml::Node &item : *items) {
      std::string text = llvm::join(scalars(item), ",");
      if (llvm::isa<yaml::SequenceNode>(item) || text.find_first_of(",=") != std::string::npos)
        apply(setting, item, prefix + text);
      else
        sizes.push_back(text);
    }
    if (!sizes.empty())
      apply(setting, value, prefix + llvm::join(sizes, ","));
  }

  void apply(const Setting &setting, yaml::Node &where, StringRef value) {
    if (llvm::Error problem = applySetting(setting, settings, value, directory))
      fail(where, llvm::toString(std::move(problem)));
  }

  std::vector<std::string> scalars(yaml::Node &node) {
    auto *items = llvm::dyn_cast<yaml::SequenceNode>(&node);
    if (!items)
      return {scalar(&node)};
    std::vector<std::string> texts;
    for (yaml::Node &item : *items)
      texts.push_back(scalar(&item));
    return texts;
  }

  std::string scalar(yaml::Node *node) {
    llvm::SmallString<64> storage;
    if (auto *plain = llvm::dyn_cast_or_null<yaml::ScalarNode>(node))
      return plain->getValue(storage).rtrim().str();
    if (auto *block = llvm::dyn_cast_or_null<yaml::BlockScalarNode>(node))
      return block->getValue().trim().str();
    if (node)
      fail(*node, "expected a single value");
    return {};
  }

  static std::string suggestion(StringRef name) {
    std::vector<std::string> names;
    for (const Setting &setting : allSettings())
      names.push_back(setting.name.str());
    return support::suggestion(name, names);
  }

  void fail(const yaml::Node &where, const llvm::Twine &message) {
    llvm::SMLoc start = where.getSourceRange().Start;
    fail(sources.FindBufferContainingLoc(start) ? sources.FindLineNumber(start) : 1, message);
  }

  void fail(unsigned line, const llvm::Twine &message) {
    if (error.empty())
      error = (path + ":" + llvm::Twine(line) + ": " + message).str();
  }

  StringRef path;
  std::string directory;
  Settings &settings;
  llvm::SourceMgr sources;
  llvm::StringSet<> seen;
  std::string error; ///< the first
};

} // namespace

std::string findConfigFile(StringRef directory) { return support::findUpwards(directory, ".warpcheck.yaml"); }

llvm::Error readConfigFile(StringRef path, Settings &settings) {
  auto text = support::readText(path);
  if (!text)
    return text.takeError();
  // The parser would stop at a Latin-1 comment.
  return Reader(path, settings).read(support::asUtf8(*text));
}

} // namespace warpcheck::project
