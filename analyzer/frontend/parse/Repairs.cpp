#include "analyzer/frontend/parse/Repairs.h"

#include "analyzer/command/Toolkit.h"
#include "analyzer/frontend/parse/Macros.h"
#include "analyzer/frontend/parse/TokenEditor.h"
#include "analyzer/frontend/parse/UndeclaredNames.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace warpcheck::frontend {
namespace {

using clang::DiagnosticsEngine;
using Kind = Repair::Kind;

/// What newer toolkits have dropped. It is supplied only to code that misses it, since other code may use
/// the names for something else.
struct RemovedNames {
  llvm::StringLiteral scope;
  llvm::StringLiteral names;
  llvm::StringLiteral header;
};

constexpr std::array kRemovedNames{
    RemovedNames{"", "texture surface textureReference surfaceReference", "warpcheck_nvcc_textures.h"},
    RemovedNames{"cub",
                 "Sum Difference Division Max Min Equality Inequality FpLimits LaneId CTA_SYNC WARP_SYNC",
                 "warpcheck_nvcc_cub.h"},
    RemovedNames{"thrust", "identity unary_function binary_function", "warpcheck_nvcc_thrust.h"},
};

/// What a library's own build defines, so that its type has one way to become the toolkit's. Many projects
/// undefine these, so only code that is ambiguous without one gets it.
struct BuildMacros {
  llvm::StringLiteral type;
  llvm::StringLiteral names;
};

constexpr std::array kBuildMacros{
    BuildMacros{"c10::Half", "__CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__"},
    BuildMacros{"c10::BFloat16", "__CUDA_NO_BFLOAT16_CONVERSIONS__"},
};

/// Null unless the diagnostic has an argument of this kind there.
template <class Pointee>
const Pointee *argument(const clang::Diagnostic &error, unsigned index,
                        DiagnosticsEngine::ArgumentKind kind) {
  if (index >= error.getNumArgs() || error.getArgKind(index) != kind)
    return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how a diagnostic holds types and declarations.
  return reinterpret_cast<const Pointee *>(error.getRawArg(index));
}

clang::QualType typeArgument(const clang::Diagnostic &error, unsigned index) {
  return clang::QualType::getFromOpaquePtr(argument<void>(error, index, DiagnosticsEngine::ak_qualtype));
}

bool isInName(char byte) { return llvm::isAlnum(byte) || byte == '_'; }

/// `T::get<3>(x)` was read as two comparisons, which shows when the template is instantiated.
std::optional<Repair> templateKeywordBefore(const Spot &name) {
  if (!name.from.drop_while(isInName).ltrim().starts_with("<") ||
      !(name.before.ends_with("::") || name.before.ends_with("->") || name.before.ends_with(".")))
    return std::nullopt;
  return Repair{Kind::InsertBefore, "template", name.place};
}

/// In `pair = {x, y}` with a `half2`, Clang also sees a way through `__half2_raw`.
std::optional<Repair> typeBeforeList(Spot sign, clang::QualType type) {
  if (!sign.from.consume_front("=") || !sign.from.ltrim().starts_with("{") || type.isNull())
    return std::nullopt;
  const clang::TagDecl *record = type->getAsTagDecl();
  if (!record || !record->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return std::nullopt;
  return Repair{Kind::InsertAfter, record->getNameAsString(), sign.place};
}

/// `p + n` becomes `p + __warpcheck_bytes + n`, and `p += n` becomes `p += __warpcheck_bytes = n`.
std::optional<Repair> countBytes(const Spot &sign) {
  const llvm::StringRef first = sign.from.take_front();
  const llvm::StringRef second = sign.from.substr(1, 1);
  if ((first != "+" && first != "-") || second == first)
    return std::nullopt;
  return Repair{Kind::InsertAfter, ("__warpcheck_bytes " + (second == "=" ? second : first)).str(),
                sign.place};
}

/// `p > 0` becomes `p > __warpcheck_address + 0`, and `0 < p` becomes `0 + __warpcheck_address < p`.
std::optional<Repair> compareAsAddress(const Spot &sign, clang::QualType left, clang::QualType right) {
  if (left.isNull() || right.isNull() || sign.from.find_first_of("<>=!") != 0 ||
      sign.from.starts_with("<<") || sign.from.starts_with(">>"))
    return std::nullopt;
  const auto isAddress = [](clang::QualType type) { return type->isPointerType() || type->isArrayType(); };
  const auto isNumber = [](clang::QualType type) { return type->isIntegerType() || type->isNullPtrType(); };
  if (isAddress(left) && isNumber(right))
    return Repair{Kind::InsertAfter, "__warpcheck_address +", sign.place};
  if (isNumber(left) && isAddress(right))
    return Repair{Kind::InsertBefore, "+ __warpcheck_address", sign.place};
  return std::nullopt;
}

/// `auto id = threadIdx;` needs the type that nvcc gives it. Clang's own cannot be copied.
std::optional<Repair> copyOfCoordinates(const Spot &value) {
  const llvm::StringRef name = value.from.take_while(isInName);
  if (name == "threadIdx" || name == "blockIdx")
    return Repair{Kind::InsertAfter, ".operator uint3()", value.place};
  if (name == "blockDim" || name == "gridDim")
    return Repair{Kind::InsertAfter, ".operator dim3()", value.place};
  return std::nullopt;
}

/// What an absent header's function returns is an object here, which converts to any pointer.
std::optional<Repair> conversionOfPlaceholder(const Spot &cast, clang::QualType from) {
  const clang::CXXRecordDecl *record = from.isNull() ? nullptr : from->getAsCXXRecordDecl();
  if (!record || record->getQualifiedNameAsString() != "__warpcheck::Value" ||
      !cast.from.starts_with("reinterpret_cast"))
    return std::nullopt;
  return Repair{Kind::Replace, "static_cast", cast.place};
}

/// nvcc lets a constant expression name a static member through any object. Before C++23, Clang wants one
/// whose address is a constant.
std::optional<Repair> objectOfStaticMember(const Spot &object) {
  const llvm::StringRef name = object.from.take_while(isInName);
  const llvm::StringRef access = object.from.substr(name.size()).ltrim();
  if (name == "this" && access.starts_with("->"))
    return Repair{Kind::Replace, "(&::__warpcheck_object<decltype(*this)>)", object.place};
  if (name.empty() || !access.starts_with("."))
    return std::nullopt;
  return Repair{Kind::Replace, ("::__warpcheck_object<decltype(" + name + ")>").str(), object.place};
}

std::optional<Repair> spacedLaunch(const Spot &spot) {
  if ((spot.before.ends_with("<<") && spot.from.starts_with("<")) ||
      (spot.before.ends_with(">>") && spot.from.starts_with(">")))
    return Repair{Kind::SpacedLaunches};
  return std::nullopt;
}

std::optional<Repair> removedName(const Spot &name, const clang::DeclContext *context) {
  const auto *space = llvm::dyn_cast_or_null<clang::NamespaceDecl>(context);
  if (context && !space)
    return std::nullopt;
  for (const RemovedNames &removed : kRemovedNames)
    if (removed.scope == (space ? space->getName() : "") &&
        llvm::is_contained(llvm::split(removed.names, ' '), name.from.take_while(isInName)))
      return Repair{Kind::Header, removed.header.str()};
  return std::nullopt;
}

std::optional<Repair> buildMacrosFor(const clang::Diagnostic &ambiguity) {
  for (unsigned index = 0; index < ambiguity.getNumArgs(); ++index)
    if (const clang::QualType type = typeArgument(ambiguity, index); !type.isNull() && type->isRecordType())
      for (const BuildMacros &macros : kBuildMacros)
        if (type->getAsRecordDecl()->getQualifiedNameAsString() == macros.type)
          return Repair{Kind::Macros, macros.names.str()};
  return std::nullopt;
}

std::optional<Repair> dialectRepairFor(const clang::Diagnostic &error) {
  namespace diag = clang::diag;
  if (error.getLocation().isInvalid())
    return std::nullopt;
  const clang::SourceManager &sources = error.getSourceManager();
  const auto spot = [&] { return Spot(error.getLocation(), sources); };
  const auto endOfRange = [&] {
    const bool hasRange = error.getNumRanges() > 0 && error.getRange(0).isValid();
    return Spot(hasRange ? error.getRange(0).getEnd() : error.getLocation(), sources);
  };
  switch (error.getID()) {
  case diag::err_typecheck_pointer_arith_void_type: return countBytes(spot());
  case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
  case diag::err_typecheck_comparison_of_pointer_integer:
  case diag::err_typecheck_invalid_operands:
    return compareAsAddress(spot(), typeArgument(error, 0), typeArgument(error, 1));
  case diag::err_ovl_unresolvable:
  case diag::err_bound_member_function:
  case diag::err_template_kw_missing: return templateKeywordBefore(endOfRange());
  case diag::err_typename_missing:
  case diag::err_template_arg_must_be_type_suggest:
    return Repair{Kind::InsertBefore, "typename", spot().place};
  case diag::err_ovl_ambiguous_oper_binary:
    if (auto repair = typeBeforeList(spot(), typeArgument(error, 1)))
      return repair;
    [[fallthrough]];
  case diag::err_ovl_ambiguous_conversion_in_cast: return buildMacrosFor(error);
  case diag::err_ovl_deleted_init: return copyOfCoordinates(endOfRange());
  case diag::err_bad_cxx_cast_generic: return conversionOfPlaceholder(spot(), typeArgument(error, 1));
  case diag::note_constexpr_this:
  case diag::note_constexpr_function_param_value_unknown: return objectOfStaticMember(spot());
  case diag::err_expected_expression: return spacedLaunch(spot());
  case diag::err_no_template:
  case diag::err_unknown_typename:
  case diag::err_no_member:
  case diag::err_no_member_template:
  case diag::err_typename_nested_not_found:
    return removedName(spot(), argument<clang::DeclContext>(error, 1, DiagnosticsEngine::ak_declcontext));
  // A kernel launches a kernel, so its real build has -rdc.
  case diag::err_cuda_device_kernel_launch_require_rdc: return Repair{Kind::RelocatableCode};
  default: return std::nullopt;
  }
}

} // namespace

std::optional<Repair> repairFor(const clang::Diagnostic &error, const clang::Sema *sema) {
  if (auto repair = dialectRepairFor(error))
    return repair;
  if (auto placeholder = sema ? placeholderFor(error, *sema) : std::nullopt)
    return Repair{.kind = Kind::Declaration, .placeholder = *std::move(placeholder)};
  return std::nullopt;
}

void applyRepairs(clang::CompilerInstance &compiler, std::vector<Repair> repairs) {
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  const auto defineFirst = [&](llvm::StringRef name) {
    preprocessor.setPredefines("#define " + name.str() + " 1\n" + preprocessor.getPredefines());
  };
  if (llvm::is_contained(repairs, Repair{Kind::RelocatableCode})) {
    compiler.getLangOpts().GPURelocatableDeviceCode = true;
    defineFirst("__CLANG_RDC__");
  }
  for (const Repair &repair : repairs)
    if (repair.kind == Kind::Macros)
      llvm::for_each(llvm::split(repair.text, ' '), defineFirst);
  std::erase_if(repairs, std::mem_fn(&Repair::comesFirst));
  std::vector<Placeholder> placeholders;
  for (const Repair &repair : repairs)
    if (repair.kind == Kind::Declaration)
      placeholders.push_back(repair.placeholder);
  if (!placeholders.empty())
    preprocessor.setPredefines(preprocessor.getPredefines() + declarationsOf(placeholders));
  if (repairs.size() == placeholders.size())
    return;
  const std::string folder = command::dataFolder() + "/include/";
  includeOwnHeader(preprocessor, folder + "warpcheck_nvcc_pointers.h");
  for (const Repair &repair : repairs)
    if (repair.kind == Kind::Header)
      includeOwnHeader(preprocessor, folder + repair.text);
  editTokens(preprocessor, repairs);
}

} // namespace warpcheck::frontend
