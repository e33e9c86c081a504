#include "analyzer/frontend/parse/Placeholder.h"

#include "analyzer/command/Toolkit.h"

#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace warpcheck::frontend {
namespace {

using llvm::formatv;
using Kind = Placeholder::Kind;

bool isType(const Placeholder &placeholder) {
  return placeholder.kind == Kind::Type || placeholder.kind == Kind::ElementType;
}

std::string memberOf(const Placeholder &member) {
  if (isType(member))
    return formatv(" using {0} = ::__warpcheck::Value;", member.name);
  if (member.kind != Kind::Variable)
    return formatv(" __warpcheck_{0}method({1})", member.isStatic ? "static_" : "", member.name);
  // A Value cannot hold one.
  return formatv(" {0}::__warpcheck::Value {1};", member.isStatic || member.scope == "Value" ? "static " : "",
                 member.name);
}

std::string declarationOf(const Placeholder &placeholder, llvm::StringRef members) {
  const std::string &name = placeholder.name;
  switch (placeholder.kind) {
  case Kind::Variable: return formatv("extern ::__warpcheck::Value {0};", name);
  case Kind::Function: return formatv("__warpcheck_function({0}, false)", name);
  case Kind::Procedure: return formatv("__warpcheck_function({0}, true)", name);
  case Kind::Namespace: return formatv("namespace {0} {{}", name);
  case Kind::ElementType: return formatv("using {0} = float;", name);
  case Kind::Nothing: return formatv("\n#define {0}\n", name);
  case Kind::Specifier: return formatv("\n#define {0} __host__ __device__\n", name);
  case Kind::NothingCalled: return formatv("\n#define {0}(...)\n", name);
  case Kind::Type: break;
  }
  return formatv(
      "{0} struct __warpcheck_open {1} : ::__warpcheck::Value {{ using Value::Value; {1}() = default; "
      "__warpcheck_both {1}(const Value &__value) : Value(__value) {{} {2} };",
      placeholder.parameters.empty() ? "" : "template <" + placeholder.parameters + ">", name, members);
}

} // namespace

std::string declarationsOf(std::vector<Placeholder> placeholders) {
  std::map<std::tuple<bool, std::string, std::string>, Placeholder> byName;
  for (Placeholder &placeholder : placeholders) {
    Placeholder &known =
        byName.try_emplace({placeholder.isMember, placeholder.scope, placeholder.name}, placeholder)
            .first->second;
    if (known.kind < placeholder.kind)
      known = std::move(placeholder);
  }
  std::map<std::string, std::string> members;
  for (const Placeholder &placeholder : llvm::make_second_range(byName))
    if (placeholder.isMember)
      members[placeholder.scope] += memberOf(placeholder);
  // The text ahead is shorter behind a precompiled header, and errors name these lines.
  std::string text = "\n#line 1\n";
  // For Value and the classes of stand-ins.
  for (const auto &[owner, declarations] : members)
    text += formatv("#define __warpcheck_members_{0} {1}\n", owner, declarations);
  text += formatv("#include \"{0}/include/warpcheck_absent.h\"\n", command::dataFolder());
  for (const Placeholder &placeholder : llvm::make_second_range(byName)) {
    if (placeholder.isMember)
      continue;
    const std::string declaration = declarationOf(placeholder, members[placeholder.name]);
    text += placeholder.scope.empty()
                ? declaration + "\n"
                : formatv("namespace {0} {{ {1} }\n", placeholder.scope, declaration).str();
  }
  return text;
}

} // namespace warpcheck::frontend
