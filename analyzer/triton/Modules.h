#pragma once

#include "analyzer/triton/Attributes.h"
#include "analyzer/triton/Syntax.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <map>
#include <set>
#include <vector>

namespace warpcheck::triton {

struct Function {
  Node definition;
  llvm::SmallVector<Node, 2> decorators; ///< their expressions, and those of wrappers as in `k = jit(k)`

  llvm::StringRef name() const { return definition["name"].text(); }
};

struct Module {
  std::string path;
  std::string source;
  Tree tree{nullptr, nullptr};
  Node root;
  std::vector<Function> functions;      ///< at any depth
  llvm::StringMap<std::string> imports; ///< what each name stands for; relative ones start with dots
  llvm::StringMap<Node> classes;        ///< their definitions
  std::vector<std::string> starImports;
  std::vector<Node> topImports;                        ///< the statements that stand in no block
  llvm::StringMap<llvm::SmallVector<Node, 1>> globals; ///< the values that each is given
  /// Indices into `functions`, rising: by name, and by each word in their bodies.
  llvm::StringMap<llvm::SmallVector<size_t, 1>> namesakes;
  llvm::StringMap<llvm::SmallVector<size_t, 1>> mentioners;
};

/// What a name means: one of the four, or nothing that is known.
struct Meaning {
  const Function *function = nullptr;
  Node value;
  std::string external; ///< such as "triton.language.load"
  Node type;            ///< the definition of a class
};

/// The method that the class defines itself, or null.
const Function *methodOf(Node type, llvm::StringRef name);

/// The Python files that one analysis reads. None is ever run.
class Modules {
public:
  /// `replacements` holds texts, by canonical path, that are read in place of those files.
  explicit Modules(const std::map<std::string, std::string> &replacements) : replacements(replacements) {}

  /// Fails on a file that cannot be read or has a syntax error.
  llvm::Expected<const Module *> load(const std::string &file);
  /// Follows aliases and imports from the module in which `name` stands.
  Meaning resolve(Node name);
  Meaning resolve(const Module &module, llvm::StringRef dotted);
  bool isJitted(const Function &function) { return hasDecorator(function, ".jit"); }
  bool isCallableInKernels(const Function &function) {
    return isJitted(function) || hasDecorator(function, ".constexpr_function");
  }
  /// The other modules of the same package, or else folder, that mention one of `names`.
  std::vector<const Module *> neighboursWith(const Module &module, llvm::ArrayRef<std::string> names);
  Attributes &attributesOf(const Module &module) {
    return attributes.try_emplace(&module, module).first->second;
  }
  std::vector<const Module *> loaded() const;
  /// See UnitResult::inputs.
  std::vector<std::string> paths() const;

private:
  Meaning resolveIn(const Module &module, llvm::StringRef dotted, unsigned depth);
  Meaning resolveImport(const Module &from, llvm::StringRef dotted, unsigned depth);
  bool hasDecorator(const Function &function, llvm::StringRef suffix);
  void addWrappers(Module &module);
  const Module *tryLoad(const std::string &file);
  llvm::Expected<std::string> read(const std::string &file) const;

  const std::map<std::string, std::string> &replacements;
  std::map<std::string, std::unique_ptr<Module>> modules;
  std::map<std::string, std::string> texts;                 ///< of neighbours
  std::map<std::string, std::vector<std::string>> packages; ///< the files around each module
  std::set<std::string> folders;                            ///< that were listed for those
  std::map<std::pair<const Module *, std::string>, Meaning> meanings;
  std::map<const Module *, Attributes> attributes;
};

} // namespace warpcheck::triton
