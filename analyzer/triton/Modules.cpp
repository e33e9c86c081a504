#include "analyzer/triton/Modules.h"

#include "analyzer/support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <set>

namespace warpcheck::triton {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace {

constexpr unsigned kMaxAliasDepth = 8;

std::string join(StringRef head, StringRef tail) {
  return (head + (head.ends_with(".") || tail.empty() ? "" : ".") + tail).str();
}

void addImports(Module &module, Node statement) {
  const bool from = statement.is("import_from_statement");
  const StringRef package = statement["module_name"].text();
  const auto items = statement.children();
  for (const Node item : llvm::drop_begin(items, from ? 1 : 0)) {
    const StringRef name = item.is("aliased_import") ? item["name"].text() : item.text();
    if (item.is("wildcard_import"))
      module.starImports.push_back(package.str());
    else if (item.is("aliased_import") || from)
      module.imports.try_emplace(item["alias"] ? item["alias"].text() : name,
                                 from ? join(package, name) : name.str());
    else
      module.imports.try_emplace(name.split('.').first, name.split('.').first.str());
  }
}

void index(Module &module) {
  llvm::SmallVector<Node, 2> decorators;
  module.root.walk([&](Node node) {
    if (node.is("decorator"))
      decorators.push_back(node.child(0));
    else if (node.is("function_definition"))
      module.functions.push_back({node, std::exchange(decorators, {})});
    else if (node.is("class_definition"))
      decorators.clear();
    else if (node.is("import_statement") || node.is("import_from_statement"))
      addImports(module, node);
    return !node.is("expression_statement") && !node.is("decorator") && !node.is("parameters");
  });
  module.root.walk([&](Node node) {
    if ((node.is("assignment") || node.is("augmented_assignment")) && node["left"].is("identifier"))
      if (const auto [entry, isNew] = module.globals.try_emplace(node["left"].text(), node["right"]); !isNew)
        entry->second = {};
    return !node.is("function_definition") && !node.is("class_definition") && !node.is("assignment");
  });
}

} // namespace

llvm::Expected<std::string> Modules::read(const std::string &file) const {
  if (const auto given = replacements.find(support::canonicalPath(file)); given != replacements.end())
    return given->second;
  return support::readSource(file);
}

llvm::Expected<const Module *> Modules::load(const std::string &file) {
  std::unique_ptr<Module> &module = modules[file];
  if (!module) {
    auto source = read(file);
    if (!source)
      return source.takeError();
    // Python ends a line at a lone carriage return too, which the grammar does not.
    for (size_t at = source->find('\r'); at != std::string::npos; at = source->find('\r', at + 1))
      if ((*source)[at + 1] != '\n')
        (*source)[at] = '\n';
    module = std::make_unique<Module>(Module{.path = file, .source = std::move(*source)});
    module->tree = parsePython(module->source);
    module->root = {ts_tree_root_node(module->tree.get()), module.get()};
    index(*module);
  }
  if (const Node error = module->root.firstError())
    return support::failure(
        llvm::formatv("{0}:{1}:{2}: syntax error", file, error.start().first, error.start().second));
  return module.get();
}

const Module *Modules::tryLoad(const std::string &file) {
  return fs::is_regular_file(file) ? llvm::expectedToOptional(load(file)).value_or(nullptr) : nullptr;
}

Meaning Modules::resolve(Node name) {
  std::string dotted = name.dottedName();
  if (dotted.empty())
    return {};
  const auto [entry, isNew] = meanings.try_emplace({&name.module(), dotted});
  if (isNew)
    entry->second = resolveIn(name.module(), dotted, 0);
  return entry->second;
}

Meaning Modules::resolveIn(const Module &module, StringRef dotted, unsigned depth) {
  const auto [head, rest] = dotted.split('.');
  if (depth > kMaxAliasDepth)
    return {};
  for (const Function &function : module.functions)
    if (function.name() == dotted)
      return {.function = &function};
  if (const auto import = module.imports.find(head); import != module.imports.end())
    return resolveImport(module, join(import->second, rest), depth + 1);
  if (const auto global = module.globals.find(head); global != module.globals.end()) {
    if (const std::string alias = global->second.dottedName(); !alias.empty())
      return resolveIn(module, join(alias, rest), depth + 1);
    return {.value = rest.empty() ? global->second : Node()};
  }
  if (dotted == "range" || dotted == "min" || dotted == "max" || dotted == "int" || dotted == "len" ||
      dotted == "float")
    return {.external = dotted.str()};
  for (const std::string &package : module.starImports)
    if (Meaning found = resolveImport(module, join(package, dotted), depth + 2);
        found.function != nullptr || found.value || StringRef(found.external).starts_with("triton."))
      return found;
  return {};
}

Meaning Modules::resolveImport(const Module &from, StringRef dotted, unsigned depth) {
  const StringRef names = dotted.ltrim('.');
  const size_t dots = dotted.size() - names.size();
  const StringRef top = names.split('.').first;
  if (dots == 0 && (top == "triton" || top == "torch" || top == "math"))
    return {.external = dotted.str()};
  StringRef folder = path::parent_path(from.path);
  for (size_t up = 1; up < dots; ++up)
    folder = path::parent_path(folder);
  // An absolute import starts from the nearest folder above that has its package.
  while (dots == 0 && !folder.empty() && !fs::is_directory(folder + "/" + top) &&
         !fs::exists(folder + "/" + top + ".py"))
    folder = path::parent_path(folder);
  if (folder.empty())
    return {.external = dotted.str()};
  std::string place = folder.str();
  StringRef rest = names;
  while (!rest.empty()) {
    const auto [part, tail] = rest.split('.');
    const std::string next = place + "/" + part.str();
    if (const Module *module = tail.empty() ? nullptr : tryLoad(next + ".py"))
      return resolveIn(*module, tail, depth);
    if (tail.empty() || !fs::is_directory(next))
      break;
    place = next;
    rest = tail;
  }
  const Module *package = tryLoad(place + "/__init__.py");
  return package != nullptr ? resolveIn(*package, rest, depth) : Meaning{};
}

bool Modules::isJitted(const Function &function) {
  return llvm::any_of(function.decorators, [&](Node decorator) {
    const std::string name = resolve(decorator.is("call") ? decorator["function"] : decorator).external;
    return StringRef(name).starts_with("triton.") && StringRef(name).ends_with(".jit");
  });
}

std::vector<const Module *> Modules::neighboursWith(const Module &module, StringRef word) {
  std::set<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(path::parent_path(module.path), error), end; !error && entry != end;
       entry.increment(error))
    if (path::extension(entry->path()) == ".py" && entry->path() != module.path)
      files.insert(entry->path());
  std::vector<const Module *> found;
  for (const std::string &file : files) {
    const auto [text, isNew] = texts.try_emplace(file);
    if (isNew)
      text->second = llvm::expectedToOptional(read(file)).value_or("");
    if (const Module *neighbour = StringRef(text->second).contains(word) ? tryLoad(file) : nullptr)
      found.push_back(neighbour);
  }
  return found;
}

std::vector<std::string> Modules::paths() const {
  std::set<std::string> all;
  for (const auto &entry : modules)
    all.insert(entry.first);
  for (const auto &entry : texts)
    all.insert(entry.first);
  return {all.begin(), all.end()};
}

} // namespace warpcheck::triton
