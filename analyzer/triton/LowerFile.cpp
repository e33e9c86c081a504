#include "analyzer/triton/LowerFile.h"

#include "analyzer/model/Source.h"
#include "analyzer/support/CpuTime.h"
#include "analyzer/support/Files.h"
#include "analyzer/triton/Fixes.h"
#include "analyzer/triton/Launcher.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace warpcheck::triton {
namespace {

/// A call starts with its function, and so does a partition of `warp_specialize`.
bool namesCallee(Node node) { return node.is("call") || (node.is("tuple") && node.child(1).isSequence()); }

/// The jitted functions that return nothing and that no other one of the module calls.
std::vector<const Function *> kernelsOf(const Module &module, Modules &modules) {
  std::vector<const Function *> kernels;
  std::set<const Function *> helpers;
  for (const Function &function : module.functions) {
    if (!modules.isJitted(function))
      continue;
    if (const auto parameters = parametersOf(function.definition);
        parameters.empty() || parameters[0].name != "self" ||
        !function.definition.enclosing("class_definition"))
      kernels.push_back(&function);
    function.definition["body"].walk([&](Node node) {
      if (node.is("return_statement") && node.child(0) && !node.child(0).is("none"))
        helpers.insert(&function);
      else if (const Function *callee = namesCallee(node) ? modules.resolve(node.child(0)).function : nullptr;
               callee != &function)
        helpers.insert(callee);
      return true;
    });
  }
  std::erase_if(kernels, [&](const Function *function) {
    return helpers.contains(function) &&
           !llvm::StringRef(module.source).contains(function->name().str() + "[");
  });
  return kernels;
}

void addSpans(const Lowered &lowered, report::KernelVerdict &verdict) {
  for (const Node function : lowered.functions) {
    const report::KernelVerdict::Span span{function.module().path, function.start().first,
                                           function.end().first};
    const auto same = [&](const auto &known) {
      return known.firstLine == span.firstLine && known.file == span.file;
    };
    if (llvm::none_of(verdict.spans, same))
      verdict.spans.push_back(span);
  }
}

std::vector<report::Declaration> declarationsIn(Modules &modules, llvm::ArrayRef<const Function *> kernels) {
  using Kind = report::Declaration::Kind;
  std::vector<report::Declaration> all;
  const auto add = [&](Kind kind, llvm::StringRef name, Node node) {
    all.push_back(
        {kind, {name.str()}, {node.module().path, node.start().first, node.end().first}, node.text()});
  };
  for (const Module *module : modules.loaded()) {
    for (const Function &function : module->functions)
      add(llvm::is_contained(kernels, &function) ? Kind::Kernel : Kind::Function, function.name(),
          function.definition.parent().is("decorated_definition") ? function.definition.parent()
                                                                  : function.definition);
    for (const auto &[name, values] : module->globals)
      for (const Node value :
           llvm::make_filter_range(values, [](Node each) { return static_cast<bool>(each); }))
        add(Kind::Other, name, value);
  }
  return all;
}

struct Pending {
  smt::Terms terms;
  LaunchFacts facts;
  std::vector<Lowered> variants;
  intake::KernelSink::Definition definition = 0;
};

void declare(const Function &function, Modules &modules, intake::KernelSink &sink, Pending &kernel) {
  kernel.facts = findLaunches(function, {}, modules, kernel.terms);
  kernel.variants = lower(function, modules, kernel.facts);
  // Only the kernel shows which arguments are tuples, and only the launches what their items are.
  std::vector<ParameterItem> items;
  for (const Lowered &lowered : kernel.variants)
    llvm::append_range(items, lowered.items);
  if (!items.empty()) {
    kernel.facts = findLaunches(function, items, modules, kernel.terms);
    kernel.variants = lower(function, modules, kernel.facts);
  }
  report::KernelVerdict verdict{.name = function.name().str(), .instantiations = 1};
  for (const Lowered &lowered : kernel.variants) {
    verdict.location = model::locationOf(lowered.kernel, model::kNone);
    addSpans(lowered, verdict);
  }
  kernel.definition = sink.declare(std::move(verdict));
}

/// A file that launches none of its kernels may be meant for callers out of sight.
void markUnused(llvm::ArrayRef<const Function *> functions, std::deque<Pending> &kernels, Modules &modules) {
  const auto isLaunched = [](const Pending &kernel) { return !kernel.facts.launches.empty(); };
  if (llvm::none_of(kernels, isLaunched))
    return;
  for (auto [function, kernel] : llvm::zip_equal(functions, kernels))
    if (!isLaunched(kernel) && !isReferredTo(*function, modules))
      for (Lowered &lowered : kernel.variants)
        lowered.kernel.isUnused = true;
}

/// Which models each function of the source went into.
class Users {
public:
  void add(const Lowered &lowered) {
    for (const Node function : lowered.functions)
      numbers[function].push_back(all.size());
    all.push_back(&lowered);
  }

  /// Its other variants, and the kernels that share a function with it.
  std::vector<const Lowered *> relativesOf(const Lowered &own) const {
    std::set<size_t> found;
    for (const Node function : own.functions)
      found.insert(numbers.at(function).begin(), numbers.at(function).end());
    std::vector<const Lowered *> relatives;
    for (const size_t number : found)
      if (all[number] != &own)
        relatives.push_back(all[number]);
    return relatives;
  }

private:
  std::vector<const Lowered *> all;
  std::map<Node, std::vector<size_t>> numbers;
};

void handOver(const Pending &kernel, const Users &users, Modules &modules, intake::KernelSink &sink) {
  for (const Lowered &lowered : kernel.variants) {
    const auto attach = [&](report::Finding &finding) {
      addFix(lowered, users.relativesOf(lowered), modules, finding);
      return true;
    };
    const std::vector<model::Launch> launches = kernel.facts.launchesOf(lowered.kernel);
    sink.analyse(kernel.definition, {lowered.kernel, launches, attach});
  }
  sink.finish(kernel.definition);
}

} // namespace

report::UnitResult lowerFile(const std::string &path, intake::KernelSink &sink,
                             const std::map<std::string, std::string> &replacements) {
  report::UnitResult result;
  const double start = support::cpuSeconds();
  Modules modules(replacements);
  llvm::Expected<const Module *> module = modules.load(support::canonicalPath(path));
  result.timings.parse = support::cpuSeconds() - start;
  std::deque<Pending> kernels;
  if (!module)
    result.errors.emplace_back(llvm::toString(module.takeError()));
  const std::vector<const Function *> functions =
      module ? kernelsOf(**module, modules) : std::vector<const Function *>();
  for (const Function *function : functions)
    declare(*function, modules, sink, kernels.emplace_back());
  markUnused(functions, kernels, modules);
  sink.outline([&] { return declarationsIn(modules, functions); });
  Users users;
  for (const Pending &kernel : kernels)
    for (const Lowered &lowered : kernel.variants)
      users.add(lowered);
  for (const Pending &kernel : kernels)
    handOver(kernel, users, modules, sink);
  result.inputs = modules.paths();
  return result;
}

} // namespace warpcheck::triton
