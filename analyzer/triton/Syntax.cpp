#include "analyzer/triton/Syntax.h"

#include "analyzer/triton/Modules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

extern "C" const TSLanguage *tree_sitter_python(); // NOLINT(readability-identifier-naming)

namespace warpcheck::triton {
namespace {

void forEachChild(TSNode node, llvm::function_ref<void(TSNode)> visit) {
  TSTreeCursor cursor = ts_tree_cursor_new(node);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor))
    visit(ts_tree_cursor_current_node(&cursor));
  ts_tree_cursor_delete(&cursor);
}

} // namespace

llvm::StringRef Node::text() const {
  return owner ? llvm::StringRef(owner->source).slice(ts_node_start_byte(node), ts_node_end_byte(node)) : "";
}

std::string Node::oneLine() const {
  llvm::SmallVector<llvm::StringRef, 8> words;
  llvm::SplitString(text(), words, " \t\r\n\\");
  return llvm::join(words, " ");
}

Node Node::operator[](llvm::StringRef field) const {
  return owner ? Node(ts_node_child_by_field_name(node, field.data(), field.size()), owner) : Node();
}

llvm::SmallVector<Node, 4> Node::children() const {
  llvm::SmallVector<Node, 4> result;
  if (owner)
    forEachChild(node, [&](TSNode child) {
      if (ts_node_is_named(child) && !ts_node_is_extra(child))
        result.emplace_back(child, owner);
    });
  return result;
}

llvm::SmallVector<Node, 2> Node::tokens() const {
  llvm::SmallVector<Node, 2> result;
  if (owner)
    forEachChild(node, [&](TSNode child) {
      if (!ts_node_is_named(child))
        result.emplace_back(child, owner);
    });
  return result;
}

Node Node::child(size_t index) const {
  const auto all = children();
  return index < all.size() ? all[index] : Node();
}

Node Node::parent() const { return owner ? Node(ts_node_parent(node), owner) : Node(); }

Node Node::enclosing(llvm::StringRef type) const {
  Node at = parent();
  while (at && !at.is(type))
    at = at.parent();
  return at;
}

std::pair<uint32_t, uint32_t> Node::start() const {
  const TSPoint point = ts_node_start_point(node);
  return {point.row + 1, point.column + 1};
}

std::pair<uint32_t, uint32_t> Node::end() const {
  const TSPoint point = ts_node_end_point(node);
  return {point.row + 1, point.column + 1};
}

void Node::walk(llvm::function_ref<bool(Node)> visit) const {
  for (llvm::SmallVector<Node, 32> pending{*this}; !pending.empty();)
    if (const Node next = pending.pop_back_val(); next && visit(next)) {
      const auto inner = next.children();
      pending.append(inner.rbegin(), inner.rend());
    }
}

Node Node::firstError() const {
  if (!owner || !ts_node_has_error(node))
    return {};
  for (TSNode at = node;;) {
    std::optional<TSNode> inner;
    forEachChild(at, [&](TSNode child) {
      if (!inner && (ts_node_has_error(child) || ts_node_is_missing(child)))
        inner = child;
    });
    if (!inner)
      return {at, owner};
    at = *inner;
  }
}

std::optional<int64_t> Node::integer() const {
  if (is("true") || is("false"))
    return is("true") ? 1 : 0;
  std::string digits = is("integer") ? text().str() : "";
  std::erase(digits, '_');
  int64_t value = 0;
  return llvm::StringRef(digits).getAsInteger(0, value) ? std::nullopt : std::optional(value);
}

std::string Node::dottedName() const {
  std::string name;
  Node at = *this;
  for (; at.is("attribute"); at = at["object"])
    name.insert(0, "." + at["attribute"].text().str());
  return at.is("identifier") ? at.text().str() + name : "";
}

bool Node::isSequence() const {
  return is("tuple") || is("list") || is("expression_list") || is("pattern_list") || is("tuple_pattern") ||
         is("list_pattern");
}

Tree parsePython(llvm::StringRef source) {
  const std::unique_ptr<TSParser, void (*)(TSParser *)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_python());
  const auto parse = [&](llvm::StringRef text) {
    return Tree(ts_parser_parse_string(parser.get(), nullptr, text.data(), text.size()), ts_tree_delete);
  };
  Tree tree = parse(source);
  if (!ts_node_has_error(ts_tree_root_node(tree.get())))
    return tree;
  // The grammar rejects `return a, *[None] * 3`. With a sign in place of the star, it is an unknown item.
  std::string patched = source.str();
  for (size_t line = source.find("return "); line != llvm::StringRef::npos;
       line = source.find("return ", line + 1))
    for (size_t at = line; at < source.size() && source[at] != '\n'; ++at)
      if (source[at] == '*' &&
          (source.slice(line, at).rtrim().ends_with(",") || source.slice(line, at).rtrim() == "return"))
        if (source.substr(at).starts_with("*[") || source.substr(at).starts_with("*("))
          patched[at] = '~';
  return parse(patched);
}

llvm::SmallVector<Parameter, 8> parametersOf(Node function) {
  llvm::SmallVector<Parameter, 8> result;
  for (const Node parameter : function["parameters"].children()) {
    const Node name = parameter.is("identifier") ? parameter : parameter.child(0);
    if (name.is("identifier") && !parameter.is("list_splat_pattern") &&
        !parameter.is("dictionary_splat_pattern"))
      result.push_back({name.text(), parameter["type"].child(0), parameter["value"]});
  }
  return result;
}

Arguments::Arguments(Node call) {
  // A generator that is the only argument shares the call's parentheses.
  if (call["arguments"].is("generator_expression")) {
    positional.push_back(call["arguments"]);
    return;
  }
  for (const Node argument : call["arguments"].children()) {
    if (argument.is("keyword_argument"))
      keywords.emplace_back(argument["name"].text(), argument["value"]);
    else if (!argument.is("dictionary_splat"))
      positional.push_back(argument);
  }
}

Node Arguments::get(size_t position, llvm::StringRef keyword) const {
  for (const auto &[name, value] : keywords)
    if (name == keyword)
      return value;
  return position < positional.size() ? positional[position] : Node();
}

bool mentions(llvm::StringRef text, llvm::StringRef name) {
  const auto isInWord = [&](size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (size_t at = text.find(name); at != llvm::StringRef::npos; at = text.find(name, at + 1))
    if ((at == 0 || !isInWord(at - 1)) && !isInWord(at + name.size()))
      return true;
  return false;
}

llvm::SmallVector<llvm::StringRef, 8> assignedNames(Node body) {
  llvm::SmallVector<llvm::StringRef, 8> names;
  body.walk([&](Node statement) {
    if (statement.is("assignment") || statement.is("augmented_assignment") || statement.is("for_statement"))
      statement["left"].walk([&](Node target) {
        if (target.is("identifier") && !llvm::is_contained(names, target.text()))
          names.push_back(target.text());
        return target.isSequence();
      });
    return !statement.is("call");
  });
  return names;
}

} // namespace warpcheck::triton
