#include "analyzer/callers/Mentions.h"
#include "analyzer/support/Sources.h"
#include "analyzer/triton/Modules.h"

#include <llvm/Support/Path.h>

namespace warpcheck::callers {
namespace {

using llvm::StringRef;
using triton::Node;

/// Any other decorator may register its function, and any other class may be found through its base.
bool runsOnlyByName(Node statement, Node definition) {
  if (statement != definition)
    return definition.is("function_definition") && llvm::any_of(statement.children(), [](Node decorator) {
             return decorator.is("decorator") && triton::mentions(decorator.text(), "jit");
           });
  return definition.is("function_definition") ||
         (definition.is("class_definition") &&
          triton::mentions(definition["superclasses"].text(), "Function"));
}

} // namespace

Mentions mentionsInPython(StringRef path, StringRef text) {
  triton::Module module{.source = text.str()};
  module.tree = triton::parsePython(module.source);
  module.root = {ts_tree_root_node(module.tree.get()), &module};
  const auto textOf = [&](Node node) {
    return text.substr(node.text().begin() - module.source.data(), node.text().size());
  };
  // A package exports what it names, and a test runner calls what it finds.
  const StringRef stem = llvm::sys::path::stem(path);
  const bool isAllUsed = stem == "__init__" || stem.starts_with("test") || stem.ends_with("test") ||
                         text.contains("globals()") || module.root.firstError();
  Mentions found;
  for (const Node statement : module.root.children()) {
    const Node definition = statement.is("decorated_definition") ? statement["definition"] : statement;
    StringRef user = Mentions::kAnyone;
    if (!isAllUsed && runsOnlyByName(statement, definition))
      found.definitions.push_back(user = textOf(definition["name"]));
    statement.walk([&](Node node) {
      if (!isAllUsed && node.is("import_from_statement")) {
        // An import passes its name on to the modules that import from this one.
        for (const Node name : node.children())
          if (name.is("aliased_import"))
            found.add(name["name"].text(), textOf(name["alias"]));
          else
            support::forEachWord(textOf(name), [&](StringRef word) { found.add(word, word); });
        return false;
      }
      if ((node.is("identifier") && node.text() != user) || node.is("string_content"))
        support::forEachWord(textOf(node), [&](StringRef word) { found.add(word, user); });
      return true;
    });
  }
  return found;
}

} // namespace warpcheck::callers
