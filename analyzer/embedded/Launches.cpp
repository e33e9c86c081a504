#include "analyzer/embedded/Launches.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::embedded {
namespace {

using triton::Node;

constexpr size_t kByKeyword = ~size_t{0};
constexpr llvm::StringLiteral kUnknown = "warpcheck_unknown{}";
constexpr llvm::StringLiteral kUnknownSize = "warpcheck_size()";
constexpr llvm::StringLiteral kDeclarations =
    "struct warpcheck_unknown { template <class T> operator T() const; }; unsigned warpcheck_size();\n";

/// The launch in C++, or nothing if it is not plain.
std::optional<std::string> spellLaunch(Node call, const std::string &name, const Values &values) {
  const triton::Arguments given(call);
  // CuPy calls k(grid, block, arguments), and PyCUDA k(*arguments, block=..., grid=...).
  const bool packed = !given.get(kByKeyword, "block") || given.get(kByKeyword, "args");
  const Node grid = given.get(packed ? 0 : kByKeyword, "grid");
  const Node block = values.follow(given.get(packed ? 1 : kByKeyword, "block"));
  const Node shared = given.get(kByKeyword, packed ? "shared_mem" : "shared");
  const Node tuple = values.follow(given.get(2, "args"));
  const auto arguments = packed ? tuple.children() : given.positional;
  const auto isSplat = [](Node node) { return node.is("list_splat") || node.is("dictionary_splat"); };
  if (!block.isSequence() || (packed && !tuple.isSequence()) || llvm::any_of(arguments, isSplat) ||
      llvm::any_of(call["arguments"].children(), isSplat) ||
      !llvm::all_of(block.children(), [&](Node size) { return values.integerOf(size).has_value(); }))
    return std::nullopt;
  const auto spell = [&](llvm::ArrayRef<Node> items, llvm::StringRef otherwise) {
    std::vector<std::string> words;
    for (const Node item : items) {
      const std::optional<int64_t> number = values.integerOf(item);
      words.push_back(number ? std::to_string(*number) : otherwise.str());
    }
    return llvm::join(words, ", ");
  };
  llvm::SmallVector<Node, 4> sizes = values.itemsOf(grid);
  if (grid && !values.follow(grid).isSequence())
    sizes.resize(3);
  return llvm::formatv("{0}<<<dim3({1}), dim3({2}), {3}>>>({4});", name, spell(sizes, kUnknownSize),
                       spell(block.children(), kUnknownSize), shared ? spell({shared}, kUnknownSize) : "0",
                       spell(arguments, kUnknown));
}

} // namespace

void appendLaunches(Node compilation, Node kernel, const Values &values, Text &text) {
  std::map<std::string, std::vector<std::pair<Node, std::optional<std::string>>>> launches;
  compilation.module().root.walk([&](Node call) {
    const Node callee = call.is("call") ? values.follow(call["function"]) : Node();
    if (!callee.is("call"))
      return true;
    const bool fromModule =
        calleeOf(callee) == "get_function" && values.follow(callee["function"]["object"]) == compilation;
    if (!fromModule && callee != compilation)
      return true;
    if (const auto name = values.stringOf(fromModule ? triton::Arguments(callee).get(0, "name") : kernel))
      launches[*name].emplace_back(call, spellLaunch(call, *name, values));
    return true;
  });
  text.appendFor(compilation, kDeclarations);
  unsigned count = 0;
  for (const auto &[name, calls] : launches)
    if (llvm::all_of(calls, [](const auto &call) { return call.second.has_value(); }))
      for (const auto &[call, launch] : calls)
        text.appendFor(
            call, llvm::formatv("void warpcheck_launch{0}() {{ {1} }\n", count++, launch.value_or("")).str());
}

} // namespace warpcheck::embedded
