#include "analyzer/embedded/Strings.h"

#include "analyzer/embedded/Launches.h"
#include "analyzer/embedded/Sources.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::embedded {
namespace {

using llvm::StringRef;
using report::Location;
using report::UnitResult;
using triton::Node;

/// Rewrites each "file:line:column" of a compiler's message.
std::string relocated(StringRef message, const std::string &file, const Text &text) {
  std::string result;
  while (message.contains(file + ":")) {
    const auto [before, after] = message.split(file + ":");
    result += before;
    message = after;
    uint32_t line = 0;
    uint32_t column = 1;
    if (message.consumeInteger(10, line) || line == 0) {
      result += file + ":";
      continue;
    }
    if (StringRef rest = message; rest.consume_front(":") && !rest.consumeInteger(10, column))
      message = rest;
    const Location place = text.placeOf(line, column);
    result += llvm::formatv("{0}:{1}:{2}", place.file, place.line, place.column).str();
  }
  return result + message.str();
}

void relocate(UnitResult &result, const std::string &file, const Text &text) {
  const auto move = [&](Location &place) {
    if (place.file == file && place.line != 0)
      place = text.placeOf(place.line, place.column);
  };
  for (report::Finding &finding : result.findings) {
    for (report::Fix &fix : finding.fixes)
      if (llvm::any_of(fix.edits, [&](const report::Edit &edit) {
            return edit.location.file == file && !text.canTake(edit);
          }))
        fix.edits.clear();
    report::forEachLocation(finding, move);
  }
  for (report::KernelVerdict &kernel : result.kernels) {
    move(kernel.location);
    kernel.coverage.updatePlaces(move);
    for (report::KernelVerdict::Span &span : kernel.spans)
      if (span.file == file) {
        const Location first = text.placeOf(span.firstLine, 1);
        span = {first.file, first.line, std::max(first.line, text.placeOf(span.lastLine, 1).line)};
      }
  }
  for (report::Error &error : result.errors)
    error.text = relocated(error.text, file, text);
  for (std::string &remark : result.remarks)
    remark = relocated(remark, file, text);
}

class Reader {
public:
  Reader(const command::Unit &python, triton::Modules &modules, AnalyzeCuda analyze)
      : python(python), values(modules), analyze(analyze) {}

  std::vector<UnitResult> read(const triton::Module &module) && {
    module.root.walk([&](Node node) {
      if (node.is("call"))
        for (const Compiler &compiler : compilers())
          if (compiler.name == StringRef(calleeOf(node)))
            readCompilation(node, compiler);
      return true;
    });
    module.root.walk([&](Node node) {
      if (node.is("string") && !settled.contains(node) && isUsed(node))
        skipKernelsIn(node);
      return true;
    });
    return std::move(results);
  }

private:
  /// A docstring is not, and a global that is only assigned is left to the module that imports it.
  static bool isUsed(Node string) {
    const Node assignment = string.enclosing("assignment");
    if (assignment.parent().parent().is("module") && assignment["right"] == string)
      return StringRef(string.module().source).count(assignment["left"].text()) > 1;
    return !string.parent().is("expression_statement");
  }

  void readCompilation(Node call, const Compiler &compiler) {
    const triton::Arguments given(call);
    const auto argument = [&](Compiler::Parameter parameter) {
      return given.get(parameter.position, parameter.keyword);
    };
    const Node source = argument(compiler.source);
    if (values.itemsOf(source).empty())
      return;
    std::set<Node> literals;
    values.collectLiterals(source, literals);
    // A variable that is assigned more than once has no one value, and each of them is a part.
    if (source.is("identifier"))
      call.module().root.walk([&](Node node) {
        if ((node.is("assignment") || node.is("augmented_assignment")) && node["right"] &&
            node["left"].text() == source.text() && !values.follow(source).is("string"))
          values.collectLiterals(node["right"], literals);
        return true;
      });
    settled.insert(literals.begin(), literals.end());
    Text text;
    text.appendFor(call, compiler.preamble);
    // A worker that is cut short reports places unmoved, which this keeps right for a plain string.
    const size_t linesBefore = values.follow(source).start().first - 1;
    text.appendFor(call,
                   std::string(linesBefore - std::min(linesBefore, compiler.preamble.count('\n')), '\n'));
    command::Unit unit = python;
    if (!values.appendString(source, text) || !addWords(argument(compiler.flags), "", unit.flags) ||
        !addWords(argument(compiler.folders), "-I", unit.flags) ||
        !addWords(argument(compiler.instantiations), "", unit.instantiations)) {
      const size_t known = results.size();
      for (const Node literal : literals)
        skipKernelsIn(literal);
      if (results.size() == known)
        skip(values.stringOf(argument(compiler.kernel)).value_or(compiler.name.str()),
             {call.module().path, call.start().first, call.start().second}, call);
      return;
    }
    text.appendFor(call, "\n");
    appendLaunches(call, argument(compiler.kernel), values, text);
    unit.contents = text.bytes();
    relocate(results.emplace_back(analyze(unit)), call.module().path, text);
  }

  /// Returns false if a computed word may define a macro, which makes the source another. One that is only a
  /// folder is left out: a header that is missed for it is named.
  bool addWords(Node list, StringRef prefix, std::vector<std::string> &words) const {
    for (const Node item : values.itemsOf(list))
      if (const auto word = values.stringOf(item))
        words.push_back(prefix.str() + *word);
      else if (item.text().contains("-D"))
        return false;
    return true;
  }

  void skipKernelsIn(Node string) {
    for (const StringRef name : kernelNamesIn(string.text())) {
      const StringRef before =
          StringRef(string.module().source).take_front(name.data() - string.module().source.data());
      skip(name.str(),
           {string.module().path, static_cast<uint32_t>(before.count('\n') + 1),
            static_cast<uint32_t>(before.size() - before.rfind('\n'))},
           string);
    }
  }

  void skip(std::string name, const Location &place, Node extent) {
    report::KernelVerdict kernel{.name = std::move(name),
                                 .location = place,
                                 .spans = {{place.file, extent.start().first, extent.end().first}}};
    kernel.coverage.record(model::Reason::BuiltAtRunTime);
    results.push_back({.kernels = {std::move(kernel)}});
  }

  const command::Unit &python;
  Values values;
  AnalyzeCuda analyze;
  std::set<Node> settled; ///< the literals of sources that were analysed or skipped
  std::vector<UnitResult> results;
};

} // namespace

UnitResult analyzeStrings(const command::Unit &python, AnalyzeCuda analyze) {
  const std::map<std::string, std::string> noReplacements;
  triton::Modules modules(noReplacements);
  auto module = modules.load(support::canonicalPath(python.file));
  if (!module)
    return {.errors = {llvm::toString(module.takeError())}};
  const std::vector<UnitResult> parts = Reader(python, modules, analyze).read(**module);
  UnitResult result = report::merge(parts);
  result.inputs = modules.paths();
  for (const UnitResult &part : parts)
    llvm::append_range(result.inputs, part.inputs);
  report::canonicalizePaths(result);
  return result;
}

} // namespace warpcheck::embedded
