#pragma once

#include "analyzer/triton/Syntax.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <map>
#include <vector>

namespace warpcheck::triton {

struct Function {
  Node definition;
  llvm::SmallVector<Node, 2> decorators; ///< their expressions

  llvm::StringRef name() const { return definition["name"].text(); }
};

struct Module {
  std::string path;
  std::string source;
  Tree tree{nullptr, nullptr};
  Node root;
  std::vector<Function> functions;      ///< at any depth
  llvm::StringMap<std::string> imports; ///< what each name stands for; relative ones start with dots
  std::vector<std::string> starImports;
  llvm::StringMap<Node> globals; ///< none if assigned more than once
};

/// What a name means: one of the three, or nothing that is known.
struct Meaning {
  const Function *function = nullptr;
  Node value;
  std::string external; ///< such as "triton.language.load"
};

/// The Python files that one analysis reads. None is ever run.
class Modules {
public:
  /// `replacements` holds texts, by canonical path, that are read in place of those files.
  explicit Modules(const std::map<std::string, std::string> &replacements) : replacements(replacements) {}

  /// Fails on a file that cannot be read or has a syntax error.
  llvm::Expected<const Module *> load(const std::string &file);
  /// Follows aliases and imports from the module in which `name` stands.
  Meaning resolve(Node name);
  bool isJitted(const Function &function);
  /// The other modules in the same folder whose text holds `word`.
  std::vector<const Module *> neighboursWith(const Module &module, llvm::StringRef word);
  std::vector<std::string> paths() const;

private:
  Meaning resolveIn(const Module &module, llvm::StringRef dotted, unsigned depth);
  Meaning resolveImport(const Module &from, llvm::StringRef dotted, unsigned depth);
  const Module *tryLoad(const std::string &file);
  llvm::Expected<std::string> read(const std::string &file) const;

  const std::map<std::string, std::string> &replacements;
  std::map<std::string, std::unique_ptr<Module>> modules;
  std::map<std::string, std::string> texts; ///< of neighbours
  std::map<std::pair<const Module *, std::string>, Meaning> meanings;
};

} // namespace warpcheck::triton
