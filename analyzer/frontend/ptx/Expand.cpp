#include "analyzer/frontend/ptx/Expand.h"

#include "analyzer/frontend/ptx/Builtins.h"
#include "analyzer/frontend/ptx/Instructions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace warpcheck::ptx {
namespace {

constexpr int64_t kMaxNumberedRegisters = 1024;

/// The branch targets of one asm statement.
class Labels {
public:
  Labels(llvm::ArrayRef<Statement> statements, Emitter &emitter) {
    size_t scope = 0;
    for (const Statement &statement : statements) {
      if (statement.kind == Statement::Kind::Open) {
        parents.push_back(scope);
        scope = parents.size() - 1;
      } else if (statement.kind == Statement::Kind::Close) {
        scope = parents[scope];
      } else if (statement.kind == Statement::Kind::Label) {
        blocks[{scope, statement.name}] = emitter.newLabel();
      }
      scopes[&statement] = scope;
    }
  }

  llvm::BasicBlock *find(const Statement &from, const std::string &name) const {
    for (size_t scope = scopes.lookup(&from);; scope = parents[scope]) {
      if (const auto found = blocks.find({scope, name}); found != blocks.end())
        return found->second;
      if (scope == 0)
        return nullptr;
    }
  }

private:
  std::vector<size_t> parents{0};
  llvm::DenseMap<const Statement *, size_t> scopes;
  std::map<std::pair<size_t, std::string>, llvm::BasicBlock *> blocks;
};

/// The constant string that a pointer leads to.
std::optional<llvm::StringRef> stringAt(const llvm::Value &pointer) {
  const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(pointer.stripPointerCasts());
  if (!global || !global->hasInitializer())
    return std::nullopt;
  if (global->getInitializer()->isNullValue())
    return "";
  const auto *bytes = llvm::dyn_cast<llvm::ConstantDataArray>(global->getInitializer());
  return bytes && bytes->isString() ? std::optional(bytes->getAsString().split('\0').first) : std::nullopt;
}

/// Pastes constant operands into the text, as the compiler would, and spells the others as `$N`.
std::string substitute(llvm::StringRef text, const std::map<unsigned, std::string> &constants) {
  std::string result;
  while (!text.empty()) {
    result += text.take_front(text.find('$'));
    text = text.substr(text.find('$')).substr(1);
    llvm::StringRef reference = text;
    const bool braced = text.starts_with("{");
    if (braced)
      std::tie(reference, text) = text.drop_front().split('}');
    unsigned number = 0;
    if (reference.consumeInteger(10, number)) {
      if (braced || text.consume_front("$"))
        result += '_';
      continue;
    }
    const auto constant = constants.find(number);
    result += constant != constants.end() ? constant->second : "$" + std::to_string(number);
    if (!braced)
      text = reference;
  }
  return result;
}

class Expander {
public:
  void expand(llvm::CallBase &call) {
    const llvm::Function *callee = call.getCalledFunction();
    if (call.isInlineAsm())
      expandAssembly(call);
    else if (callee != nullptr && callee->isDeclaration())
      expandBuiltin(call, callee->getName());
  }

private:
  /// The outermost scope holds the operands of the call at hand.
  llvm::AllocaInst *bind(const std::string &name, unsigned width, Emitter &emitter) {
    return scopes.front()[name] = emitter.variable(width);
  }

  void bindInput(const std::string &name, Value value, Emitter &emitter) {
    Value bits = emitter.toBits(value);
    emitter.set(bind(name, Emitter::widthOf(bits), emitter), bits);
  }

  llvm::SmallVector<llvm::AllocaInst *, 4> bindResults(llvm::CallBase &call, const char *prefix,
                                                       Emitter &emitter) {
    scopes.front().clear();
    llvm::SmallVector<llvm::AllocaInst *, 4> results;
    for (const unsigned width : emitter.widthsOf(call.getType()))
      results.push_back(bind(prefix + std::to_string(results.size()), width, emitter));
    return results;
  }

  static void replace(llvm::CallBase &call, llvm::ArrayRef<llvm::AllocaInst *> results, Emitter &emitter) {
    llvm::SmallVector<Value, 4> values;
    for (llvm::AllocaInst *result : results)
      values.push_back(emitter.get(result));
    if (!values.empty())
      call.replaceAllUsesWith(emitter.assemble(values, call.getType()));
    call.eraseFromParent();
  }

  void expandAssembly(llvm::CallBase &call) {
    const auto &assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
    Emitter emitter(call);
    const auto results = bindResults(call, "$", emitter);
    std::map<unsigned, std::string> constants;
    unsigned argument = 0;
    for (const auto [number, constraint] : llvm::enumerate(assembly.ParseConstraints())) {
      if (!constraint.hasArg())
        continue;
      Value value = call.getArgOperand(argument++);
      const llvm::StringRef code = constraint.Codes.empty() ? "" : llvm::StringRef(constraint.Codes[0]);
      const std::optional<int64_t> constant = Emitter::constantIn(value);
      if (unsigned tied = 0; !code.getAsInteger(10, tied) && tied < results.size())
        emitter.set(results[tied], emitter.toBits(value));
      if (constant && (code == "n" || code == "i"))
        constants[number] = std::to_string(Emitter::widthOf(value) == 1 ? -*constant : *constant);
      else if (const auto text = code == "X" ? stringAt(*value) : std::nullopt)
        constants[number] = *text;
      else
        bindInput("$" + std::to_string(number), value, emitter);
    }
    run(substitute(assembly.getAsmString(), constants), emitter);
    replace(call, results, emitter);
  }

  void expandBuiltin(llvm::CallBase &call, llvm::StringRef name) {
    if (!mayBeBuiltin(name))
      return;
    Emitter emitter(call);
    const auto widths = emitter.widthsOf(call.getType());
    llvm::Type *first = call.arg_empty() ? call.getType() : call.getArgOperand(0)->getType();
    const std::optional<std::string> text =
        ptxOfBuiltin(name, {.results = widths.size(),
                            .arguments = call.arg_size(),
                            .width = first->isSized() ? emitter.widthsOf(first).front() : 0,
                            .resultWidth = widths.empty() ? 0 : widths[0]});
    if (!text || (call.getType()->isVectorTy() && !name.starts_with("llvm.nvvm."))) {
      storeOpaqueResults(call, name, emitter);
      return;
    }
    const auto results = bindResults(call, "r", emitter);
    for (const auto [index, argument] : llvm::enumerate(call.args()))
      bindInput("a" + std::to_string(index), argument, emitter);
    // A builtin may stand between asm statements whose registers have the same names.
    Scopes outer = std::exchange(scopes, {scopes.front(), {}});
    run(*text, emitter);
    scopes = std::move(outer);
    replace(call, results, emitter);
  }

  /// Functions such as sincosf and frexp return results through pointers.
  static void storeOpaqueResults(llvm::CallBase &call, llvm::StringRef name, Emitter &emitter) {
    if (!name.starts_with("__nv_") || call.arg_empty() ||
        !call.getArgOperand(0)->getType()->isFloatingPointTy())
      return;
    Value input = emitter.toBits(call.getArgOperand(0));
    const bool givesFloats = name.contains("sincos") || name.contains("modf");
    for (llvm::Use &argument : call.args())
      if (argument->getType()->isPointerTy()) {
        emitter.storeThrough(argument, emitter.opaque(name, argument.getOperandNo() + 1,
                                                      givesFloats ? Emitter::widthOf(input) : 32, input,
                                                      givesFloats ? model::kFloat : 0));
        argument = llvm::Constant::getNullValue(argument->getType());
      }
  }

  void run(llvm::StringRef text, Emitter &emitter) {
    llvm::Expected<std::vector<Statement>> statements = parse(text);
    if (!statements) {
      emitter.unmodelled("inline PTX that does not parse (" + toString(statements.takeError()) + ")");
      return;
    }
    const Labels labels(*statements, emitter);
    for (const Statement &statement : *statements)
      switch (statement.kind) {
      case Statement::Kind::Open: scopes.emplace_back(); break;
      case Statement::Kind::Close: scopes.resize(std::max<size_t>(2, scopes.size() - 1)); break;
      case Statement::Kind::Label: emitter.placeLabel(labels.find(statement, statement.name)); break;
      case Statement::Kind::Registers: declare(statement, emitter); break;
      case Statement::Kind::Instruction: execute(statement, labels, emitter); break;
      }
  }

  void declare(const Statement &statement, Emitter &emitter) {
    const unsigned width = Step(statement, emitter, scopes).type().width;
    for (const Operand &declared : statement.operands) {
      if (declared.value == 0)
        scopes.back()[declared.name] = emitter.variable(width);
      for (int64_t index = 0; index < std::min(declared.value, kMaxNumberedRegisters); ++index)
        scopes.back()[declared.name + std::to_string(index)] = emitter.variable(width);
    }
  }

  void execute(const Statement &statement, const Labels &labels, Emitter &emitter) {
    if (takesCarry(statement.name) || llvm::is_contained(statement.modifiers, "cc"))
      if (llvm::AllocaInst *&carry = scopes[1][kCarry]; carry == nullptr)
        carry = emitter.variable(1);
    Step step(statement, emitter, scopes);
    const auto body = [&] {
      if (statement.name != "bra")
        lower(step);
      else if (llvm::BasicBlock *target = labels.find(statement, step.operand(0).name))
        emitter.jump(target);
      else
        emitter.unmodelled("a PTX branch out of its asm statement");
    };
    if (statement.guard)
      emitter.when(step.read(*statement.guard, 1), body);
    else
      body();
    if (step.malformed())
      emitter.unmodelled("an operand of the PTX instruction '" + statement.name + "'");
  }

  /// The second scope lasts for the function, since one asm statement may use another's registers.
  Scopes scopes = Scopes(2);
};

} // namespace

void expand(llvm::Function &function) {
  llvm::SmallVector<llvm::CallBase *, 16> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      calls.push_back(call);
  Expander expander;
  for (llvm::CallBase *call : calls)
    expander.expand(*call);
}

} // namespace warpcheck::ptx
