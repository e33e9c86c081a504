#include "analyzer/triton/Modules.h"

#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"
#include "analyzer/triton/Package.h"
#include "analyzer/triton/Types.h"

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

std::string dottedJoin(StringRef head, StringRef tail) {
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
                                 from ? dottedJoin(package, name) : name.str());
    else
      module.imports.try_emplace(name.split('.').first, name.split('.').first.str());
  }
}

void indexWords(Module &module) {
  for (size_t number = 0; number < module.functions.size(); ++number) {
    const Function &function = module.functions[number];
    module.namesakes[function.name()].push_back(number);
    support::forEachWord(function.definition["body"].text(), [&](StringRef word) {
      if (auto &known = module.mentioners[word]; known.empty() || known.back() != number)
        known.push_back(number);
    });
  }
}

void index(Module &module) {
  llvm::copy_if(module.root.children(), std::back_inserter(module.topImports), [](Node statement) {
    return statement.is("import_statement") || statement.is("import_from_statement");
  });
  llvm::SmallVector<Node, 2> decorators;
  module.root.walk([&](Node node) {
    if (node.is("decorator"))
      decorators.push_back(node.child(0));
    else if (node.is("function_definition"))
      module.functions.push_back({node, std::exchange(decorators, {})});
    else if (node.is("import_statement") || node.is("import_from_statement"))
      addImports(module, node);
    if (node.is("class_definition")) {
      decorators.clear();
      module.classes.try_emplace(node["name"].text(), node);
    }
    return !node.is("expression_statement") && !node.is("decorator") && !node.is("parameters");
  });
  module.root.walk([&](Node node) {
    if ((node.is("assignment") || node.is("augmented_assignment")) && node["left"].is("identifier"))
      module.globals[node["left"].text()].push_back(node.is("assignment") ? node["right"] : Node());
    return !node.is("function_definition") && !node.is("class_definition") && !node.is("assignment");
  });
}

/// Of the functions that share a name, the one in the innermost scope around `use`, and there the last before
/// it.
const Function *functionInScope(Node use) {
  llvm::SmallVector<const Function *, 2> namesakes;
  for (const size_t number : use.module().namesakes.lookup(use.text()))
    namesakes.push_back(&use.module().functions[number]);
  if (namesakes.size() < 2)
    return nullptr;
  for (Node scope = use.enclosing("function_definition"); scope;
       scope = scope.enclosing("function_definition"))
    for (const Function *function : llvm::reverse(namesakes))
      if (function->definition.enclosing("function_definition") == scope &&
          function->definition.start() < use.start())
        return function;
  // A second definition replaces the first, but of two under `if` and `else` the first is the usual one.
  for (const Function *function : llvm::reverse(namesakes))
    if (!function->definition.enclosing("block"))
      return function;
  return nullptr;
}

} // namespace

const Function *methodOf(Node type, StringRef name) {
  const Module &module = type.module();
  for (const size_t number : module.namesakes.lookup(name))
    if (module.functions[number].definition.enclosing("class_definition") == type)
      return &module.functions[number];
  return nullptr;
}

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
    indexWords(*module);
    addWrappers(*module);
  }
  if (const Node error = module->root.firstError())
    return support::failure(
        llvm::formatv("{0}:{1}:{2}: syntax error", file, error.start().first, error.start().second));
  return module.get();
}

const Module *Modules::tryLoad(const std::string &file) {
  return fs::is_regular_file(file) ? llvm::expectedToOptional(load(file)).value_or(nullptr) : nullptr;
}

/// Reads `k = triton.autotune(...)(triton.jit(f))` as decorators on `f`, and `k` as another name for it.
void Modules::addWrappers(Module &module) {
  module.root.walk([&](Node node) {
    if (!node.is("call"))
      return !node.is("decorator");
    llvm::SmallVector<Node, 2> wrappers;
    Node inner = node;
    for (; inner.is("call"); inner = Arguments(inner).get(0, "fn")) {
      const Node callee = inner["function"];
      const std::string dotted = (callee.is("call") ? callee["function"] : callee).dottedName();
      const StringRef last = StringRef(dotted).substr(dotted.rfind('.') + 1);
      const StringRef imported = StringRef(module.imports.lookup(last)).ends_with(".jit") ? "jit" : last;
      if (imported != "jit" && imported != "autotune" && imported != "heuristics")
        break;
      wrappers.push_back(callee);
    }
    if (wrappers.empty() || !inner.is("identifier"))
      return true;
    const Function *wrapped = resolve(inner).function;
    const auto function =
        llvm::find_if(module.functions, [&](const Function &own) { return &own == wrapped; });
    if (function == module.functions.end())
      return true;
    llvm::append_range(function->decorators, wrappers);
    if (const auto global = module.globals.find(node.parent()["left"].text()); global != module.globals.end())
      std::ranges::replace(global->second, node, inner);
    return false;
  });
}

Meaning Modules::resolve(Node name) {
  if (const Function *function = name.is("identifier") ? functionInScope(name) : nullptr)
    return {.function = function};
  const std::string dotted = name.dottedName();
  return dotted.empty() ? Meaning{} : resolve(name.module(), dotted);
}

Meaning Modules::resolve(const Module &module, StringRef dotted) {
  const auto [entry, isNew] = meanings.try_emplace({&module, dotted.str()});
  if (isNew)
    entry->second = resolveIn(module, dotted, 0);
  return entry->second;
}

Meaning Modules::resolveIn(const Module &module, StringRef dotted, unsigned depth) {
  const auto [head, rest] = dotted.split('.');
  if (depth > kMaxAliasDepth)
    return {};
  const auto global = module.globals.find(head);
  const llvm::ArrayRef<Node> values =
      global != module.globals.end() ? global->second : llvm::ArrayRef<Node>();
  const auto follow = [&](Node value) {
    const std::string alias = value.dottedName();
    return alias.empty() || alias == head ? Meaning{.value = rest.empty() ? value : Node()}
                                          : resolveIn(module, dottedJoin(alias, rest), depth + 1);
  };
  const llvm::SmallVector<size_t, 1> functions = module.namesakes.lookup(dotted);
  // Where a name stands for Triton's own function in some versions, the rest are stand-ins for that.
  if (values.size() + (functions.empty() ? 0 : 1) > 1)
    for (const Node value : values)
      if (Meaning found = follow(value);
          StringRef(found.external).starts_with("triton.") && !elementNamed(found.external))
        return found;
  if (!functions.empty())
    return {.function = &module.functions[functions.front()]};
  if (const Node type = module.classes.lookup(head))
    return rest.empty() ? Meaning{.type = type} : Meaning{.function = methodOf(type, rest)};
  if (const auto import = module.imports.find(head); import != module.imports.end())
    return resolveImport(module, dottedJoin(import->second, rest), depth + 1);
  if (!values.empty())
    return values.size() == 1 ? follow(values[0]) : Meaning{};
  if (llvm::is_contained<StringRef>({"all", "any", "float", "int", "len", "max", "min", "range"}, dotted))
    return {.external = dotted.str()};
  for (const std::string &package : module.starImports)
    if (Meaning found = resolveImport(module, dottedJoin(package, dotted), depth + 2);
        found.function != nullptr || found.value || found.type ||
        StringRef(found.external).starts_with("triton."))
      return found;
  return isOneOf(dotted, {"enumerate", "sum", "zip"}) ? Meaning{.external = dotted.str()} : Meaning{};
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

bool Modules::hasDecorator(const Function &function, StringRef suffix) {
  return llvm::any_of(function.decorators, [&](Node decorator) {
    const std::string name = resolve(decorator.is("call") ? decorator["function"] : decorator).external;
    return StringRef(name).starts_with("triton.") && StringRef(name).ends_with(suffix);
  });
}

std::vector<const Module *> Modules::neighboursWith(const Module &module, llvm::ArrayRef<std::string> names) {
  const auto [package, isFirst] = packages.try_emplace(module.path);
  if (isFirst)
    package->second = filesAround(module.path, folders);
  std::vector<const Module *> found;
  for (const std::string &file : package->second) {
    const auto [text, isNew] = texts.try_emplace(file);
    if (isNew)
      text->second = llvm::expectedToOptional(read(file)).value_or("");
    const bool matches = llvm::any_of(names, [&](StringRef name) { return mentions(text->second, name); });
    if (const Module *neighbour = matches ? tryLoad(file) : nullptr)
      found.push_back(neighbour);
  }
  return found;
}

std::vector<const Module *> Modules::loaded() const {
  std::vector<const Module *> all;
  for (const auto &entry : modules)
    if (entry.second)
      all.push_back(entry.second.get());
  return all;
}

std::vector<std::string> Modules::paths() const {
  std::set<std::string> all = folders;
  for (const auto &entry : modules)
    all.insert(entry.first);
  for (const auto &entry : texts)
    all.insert(entry.first);
  return {all.begin(), all.end()};
}

} // namespace warpcheck::triton
