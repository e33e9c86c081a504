#include "analyzer/triton/CastText.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;

namespace {

constexpr size_t kLongestQuote = 60;

report::Location at(Node node, std::pair<uint32_t, uint32_t> point) {
  return {node.module().path, point.first, point.second};
}

/// The white space with which the line of a statement starts.
std::string indentOf(Node statement) {
  const StringRef source = statement.module().source;
  const StringRef before = source.take_front(statement.text().data() - source.data());
  return before.substr(before.find_last_not_of(" \t") + 1).str();
}

std::string quote(Node node) {
  std::string text = node.oneLine();
  if (text.size() <= kLongestQuote)
    return text;
  return node.is("call") ? quote(node["function"]) + "(...)" : text.substr(0, kLongestQuote) + "...";
}

class Writer {
public:
  explicit Writer(Modules &modules) : modules(modules) {}

  /// Returns the description.
  std::string cast(Place place, StringRef type, bool mayBePlain) {
    const Node node = place.node;
    const std::string language = languageIn(node);
    const std::string tail = language + "." + type.str() + ")";
    if (!place.variable.empty()) {
      const std::string line =
          (place.variable + " = " + language + ".cast(" + place.variable + ", " + tail).str();
      edits.insert({at(node, node.start()), 0, line + "\n" + indentOf(node)});
      return "add '" + line + "'";
    }
    if (mayBePlain) {
      edits.insert({at(node, node.start()), 0, language + ".cast("});
      edits.insert({at(node, node.end()), 0, ", " + tail});
      return "write '" + language + ".cast(" + quote(node) + ", " + tail + "'";
    }
    if (!isAtom(node))
      edits.insert({at(node, node.start()), 0, "("});
    edits.insert({at(node, node.end()), 0, (isAtom(node) ? ".to(" : ").to(") + tail});
    return "add '.to(" + tail + "' to '" + quote(node) + "'";
  }

  std::string retype(Node type) {
    const std::string wide = languageIn(type) + ".int64";
    edits.insert({at(type, type.start()), static_cast<uint32_t>(type.text().size()), wide});
    return "convert to '" + wide + "' in place of '" + quote(type) + "'";
  }

  std::set<report::Edit> edits;

private:
  /// A name for Triton's or Gluon's language module that is bound where `node` stands.
  std::string languageIn(Node node) {
    const Node function = node.enclosing("function_definition");
    const auto [entry, isNew] = languages.try_emplace(function);
    if (isNew)
      entry->second = findLanguage(function);
    return entry->second;
  }

  bool isGluonFunction(Node function) {
    return llvm::any_of(function.parent().children(), [&](Node decorator) {
      const Node name = decorator.child(0).is("call") ? decorator.child(0)["function"] : decorator.child(0);
      return decorator.is("decorator") && StringRef(modules.resolve(name).external).contains(".gluon.");
    });
  }

  std::string findLanguage(Node function) {
    const Module &module = function.module();
    const bool isGluon = isGluonFunction(function);
    const std::string wanted = isGluon ? "triton.experimental.gluon.language" : "triton.language";
    auto locals = assignedNames(function["body"]);
    for (const Parameter &parameter : parametersOf(function))
      locals.push_back(parameter.name);
    // The function's own spelling first, then the imports that stand at the top of the module.
    std::vector<std::string> candidates;
    function.walk([&](Node node) {
      if (node.is("attribute"))
        candidates.push_back(node["object"].dottedName());
      return true;
    });
    std::vector<std::string> packages;
    Node firstImport;
    for (const Node statement : module.topImports) {
      const auto items = statement.children();
      for (const Node item : llvm::drop_begin(items, statement["module_name"] ? 1 : 0)) {
        const std::string name = (item["alias"] ? item["alias"] : item).text().str();
        candidates.push_back(name);
        packages.push_back(name + ".language");
      }
      if (!firstImport && statement.text().contains("triton") && statement.start() < function.start())
        firstImport = statement;
    }
    for (const std::string &name : llvm::concat<const std::string>(candidates, packages))
      if (!name.empty() && !llvm::is_contained(locals, StringRef(name).split('.').first) &&
          modules.resolve(module, name + ".int64").external == wanted + ".int64")
        return name;

    std::string fresh = isGluon ? "gl" : "tl";
    while (mentions(module.source, fresh))
      fresh += "_";
    // With no such import at the top, Triton is optional, and is surely there only where the function is
    // made.
    Node before = firstImport;
    if (!before)
      before = function.parent().is("decorated_definition") ? function.parent() : function;
    edits.insert(
        {at(before, before.start()), 0, "import " + wanted + " as " + fresh + "\n" + indentOf(before)});
    return fresh;
  }

  Modules &modules;
  std::map<Node, std::string> languages;
};

} // namespace

report::Fix writeCasts(const Casts &casts, Modules &modules, llvm::function_ref<bool(Node)> mayBePlain) {
  Writer writer(modules);
  std::vector<std::string> widenings;
  widenings.reserve(casts.widened.size());
  for (const Place &place : casts.widened)
    widenings.push_back(writer.cast(place, "int64", mayBePlain(place.node)));
  // Nodes have no steady order, but their descriptions do.
  std::set<std::string> retypings;
  for (const Node type : casts.retyped)
    retypings.insert(writer.retype(type));
  for (const auto &[node, type] : casts.restored)
    writer.cast({node}, (type.isUnsigned ? "uint" : "int") + std::to_string(type.bits), mayBePlain(node));
  report::Fix fix{.description = widenings.empty() ? *retypings.begin() : widenings.front()};
  if (!casts.restored.empty())
    fix.description += ", and cast it back where it is no address";
  fix.edits.assign(writer.edits.begin(), writer.edits.end());
  return fix;
}

} // namespace warpcheck::triton
