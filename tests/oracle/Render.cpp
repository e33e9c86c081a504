#include "tests/oracle/Program.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace warpcheck::oracle {
namespace {

using llvm::formatv;
using E = Expression::Kind;
using S = Statement::Kind;

class Renderer {
public:
  Renderer(const std::string &name, Style style) : name(name), style(style) {}

  std::string run(const Program &program, const Host &host) {
    block(program);
    const std::string array =
        host.isMemoryGlobal
            ? formatv("unsigned char *{0} = (unsigned char *)(out + 1024)", memory()).str()
            : formatv("__shared__ __align__(8) unsigned char {0}[{1}]", memory(), kSharedBytes).str();
    return formatv("{0}__global__ void {1}(unsigned *out, int a, int b) {{\n"
                   "  {2};\n"
                   "  const int {3} = threadIdx.x;\n"
                   "  unsigned sum = 0;\n"
                   "  int v = 0, w[] = {{0, 1, 2};\n"
                   "{4}"
                   "  __syncthreads();\n"
                   "  out[{3}] = sum;\n"
                   "}\n"
                   "{5}",
                   helpers, name, array, thread(), text, launcher(host));
  }

private:
  std::string launcher(const Host &host) const {
    const bool fixed = host.fewestWarps == host.mostWarps;
    const std::string launch =
        formatv("{0}<<<1, 32 * {1}>>>", name, fixed ? std::to_string(host.mostWarps) : "warps");
    std::string body;
    if (host.kind == Host::Kind::OneLaunch)
      body = formatv("  if (a >= {0} && a <= {1} && b >= 1 && b <= {2} && warps >= {3} && warps <= {4}) "
                     "{5}(out, a, b);\n",
                     host.smallestA, host.largestA, host.largestB, host.fewestWarps, host.mostWarps, launch);
    for (int a = host.smallestA; host.kind == Host::Kind::LaunchForEachInput && a <= host.largestA; ++a)
      for (int b = 1; b <= host.largestB; ++b)
        body += formatv("  {0}(out, {1}, {2});\n", launch, a, b);
    return formatv("void launch_{0}(unsigned *out, int a, int b, int warps) {{\n{1}}\n", name, body);
  }

  std::string memory() const { return style == Style::Renamed ? "temp_storage" : "bytes"; }
  std::string thread() const { return style == Style::Renamed ? "warp_id" : "t"; }
  std::string counter() const { return (style == Style::Renamed ? "stage" : "i") + std::to_string(loops); }

  std::string spell(const Expression &value) const {
    constexpr std::array kOperators{"+", "*", "/", "%", "^", "<", "==", "&&", "||"};
    switch (value.kind) {
    case E::Number: return std::to_string(value.number);
    case E::Thread: return thread();
    case E::Counter: return counter();
    case E::A: return "a";
    case E::B: return "b";
    case E::Local: return "v";
    case E::Element: return formatv("w[{0} % {1}]", spell(value.operands[0]), kElements);
    case E::Min: return formatv("min({0}, {1})", spell(value.operands[0]), spell(value.operands[1]));
    default:
      return formatv("({0} {1} {2})", spell(value.operands[0]),
                     kOperators[static_cast<int>(value.kind) - static_cast<int>(E::Add)],
                     spell(value.operands[1]));
    }
  }

  void line(const std::string &code) { text += std::string(2 * depth, ' ') + code + "\n"; }

  /// A statement over the element number `index`, in place or wrapped as the style asks.
  void effect(llvm::function_ref<std::string(const std::string &)> code, const std::string &index) {
    if (style == Style::Lambdas) {
      line(formatv("[&](int index) {{ {0} }({1});", code("index"), index));
      return;
    }
    if (style != Style::Helpers) {
      line(code(index));
      return;
    }
    const std::string helper = formatv("{0}_step{1}", name, helpers.size());
    helpers +=
        formatv("__device__ void {0}(unsigned char *bytes, int t, int index, unsigned &sum) {{ {1} }\n",
                helper, code("index"));
    line(formatv("{0}(bytes, t, {1}, sum);", helper, index));
  }

  std::string access(const Statement &statement, const std::string &index) const {
    const char *type = statement.width == 1   ? "char"
                       : statement.width == 2 ? "short"
                       : statement.width == 4 ? "int"
                                              : "long long";
    const std::string element =
        formatv("((unsigned {0} *){1})[{2} % {3}]", type, memory(), index, kSharedBytes / statement.width);
    if (statement.kind == S::Read)
      return "sum += " + element + ";";
    if (statement.kind == S::Atomic)
      return "atomicAdd(&" + element + ", 1u);";
    // No two threads ever store the same byte.
    return formatv("{0} = ({1} + 1) * 0x0101010101010101ull;", element, thread());
  }

  void nested(const std::string &head, llvm::ArrayRef<Statement> body) {
    line(head + " {");
    ++depth;
    block(body);
    --depth;
    line("}");
  }

  void block(llvm::ArrayRef<Statement> statements) {
    for (; !statements.empty(); statements = statements.drop_front()) {
      const Statement &statement = statements.front();
      const std::string value = statement.kind == S::While ? "" : spell(statement.value);
      switch (statement.kind) {
      case S::SyncBlock: effect([](const std::string &) { return "__syncthreads();"; }, "0"); break;
      case S::SyncWarp: effect([](const std::string &) { return "__syncwarp();"; }, "0"); break;
      case S::Assign: line("v = " + value + ";"); break;
      case S::Shuffle: line(formatv("v = __shfl_xor_sync(~0u, {0}, {1});", value, statement.width)); break;
      case S::Overrun: line(formatv("sum += ((unsigned *){0})[{1}];", memory(), value)); break;
      case S::Keep: line(formatv("w[{0} % {1}] = v;", value, kElements)); break;
      case S::BreakIf: line("if " + value + " break;"); break;
      case S::ReturnIf: line("if " + value + " return;"); break;
      case S::ContinueIf:
        if (style == Style::IfForContinue) {
          nested("if (!" + value + ")", statements.drop_front());
          return;
        }
        line("if " + value + " continue;");
        break;
      case S::If:
        nested("if " + value, statement.body);
        if (!statement.otherwise.empty())
          nested("else", statement.otherwise);
        break;
      case S::While:
        ++loops;
        nested(formatv("for (int {0} = 0; {0} < {1} && {2}; ++{0})", counter(), kMostRounds,
                       spell(statement.value)),
               statement.body);
        --loops;
        break;
      case S::Loop:
        ++loops;
        nested(formatv("for (int {0} = 0; {0} < {1}; ++{0})", counter(), value), statement.body);
        --loops;
        break;
      default: effect([&](const std::string &index) { return access(statement, index); }, value);
      }
    }
  }

  const std::string &name;
  Style style;
  std::string helpers;
  std::string text;
  size_t depth = 1;
  int loops = 0;
};

} // namespace

std::string render(const Program &program, const std::string &name, Style style, const Host &host) {
  return Renderer(name, style).run(program, host);
}

} // namespace warpcheck::oracle
