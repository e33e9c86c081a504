// Compiler builtins and device queries in the host interpreter.

#include "analyzer/frontend/launch/Device.h"
#include "analyzer/frontend/launch/Interpreter.h"

#include "analyzer/frontend/launch/TensorMaps.h"
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

constexpr int64_t kPitchAlignment = 512;

llvm::StringRef enumeratorName(QualType type, Term value) {
  if (const EnumDecl *enumeration = type->getAsEnumDecl())
    for (const EnumConstantDecl *constant : enumeration->enumerators())
      if (value.is(constant->getInitVal().getExtValue()))
        return constant->getName();
  return {};
}

} // namespace

std::optional<Term> Interpreter::callBuiltin(const FunctionDecl &function, const Call &call) {
  const auto &arguments = call.arguments;
  if (arguments.empty() || function.getIdentifier() == nullptr)
    return std::nullopt;
  const auto width = [&] { return context.getIntWidth(call.expressions[0]->getType()); };
  const auto bytes = [&] { return arguments[2].isConstant() ? arguments[2].offset : HostMemory::kWhole; };
  switch (function.getBuiltinID()) {
  case Builtin::BImove:
  case Builtin::BImove_if_noexcept:
  case Builtin::BIforward:
  case Builtin::BIas_const:
  case Builtin::BIaddressof:
  case Builtin::BI__addressof:
  case Builtin::BI__builtin_addressof:
  case Builtin::BI__builtin_expect: return arguments[0];
  case Builtin::BI__builtin_assume: memory.assume(state, arguments[0]); return Term{};
  case Builtin::BI__builtin_clz:
  case Builtin::BI__builtin_clzl:
  case Builtin::BI__builtin_clzll: return terms.bitFunction(smt::Kind::Clz, arguments[0], width());
  case Builtin::BI__builtin_popcount:
  case Builtin::BI__builtin_popcountl:
  case Builtin::BI__builtin_popcountll: return terms.bitFunction(smt::Kind::Popcount, arguments[0], width());
  case Builtin::BI__builtin_mul_overflow:
  case Builtin::BI__builtin_smul_overflow:
  case Builtin::BI__builtin_smull_overflow:
  case Builtin::BI__builtin_smulll_overflow:
  case Builtin::BI__builtin_umul_overflow:
  case Builtin::BI__builtin_umull_overflow:
  case Builtin::BI__builtin_umulll_overflow: return storeChecked(call, terms.mul(arguments[0], arguments[1]));
  case Builtin::BI__builtin_add_overflow:
  case Builtin::BI__builtin_sadd_overflow:
  case Builtin::BI__builtin_uadd_overflow: return storeChecked(call, terms.add(arguments[0], arguments[1]));
  default: break;
  }
  if (const LaunchApi api = launchApiOf(function); api != LaunchApi::None) {
    launchByApi(api, call);
    return Term{};
  }
  if (isa<CXXMethodDecl>(function))
    return std::nullopt;
  const llvm::StringRef name = function.getName();
  if (arguments.size() == 3 && (name == "memcpy" || name == "memset") && !function.hasBody()) {
    if (name == "memcpy" && arguments[2].isConstant())
      memory.copy(state, arguments[0], arguments[1], bytes());
    else
      memory.clobber(state, arguments[0], std::min(bytes(), HostMemory::kWhole),
                     arguments[1].is(0) && arguments[2].isConstant() ? Origin::Zero : Origin::Unknown);
    return arguments[0];
  }
  if ((name == "min" || name == "max") && arguments.size() == 2 &&
      function.getReturnType()->isIntegerType() && call.expressions[0]->isPRValue() &&
      call.expressions[1]->isPRValue() && context.getSourceManager().isInSystemHeader(function.getLocation()))
    return name == "min" ? terms.min(arguments[0], arguments[1]) : terms.max(arguments[0], arguments[1]);
  // Of what goes to the device, only tensor maps are followed.
  if (name.starts_with("cudaMemcpy") && !name.contains("2D") && !name.contains("Symbol") &&
      arguments.size() >= 4 && arguments[2].isConstant() &&
      !tensorMapsIn(memory, state, arguments[1], bytes()).empty()) {
    memory.copy(state, arguments[0], arguments[1], bytes());
    return Term{};
  }
  if (name.starts_with("cuda") && queryDevice(name, call))
    return Term{};
  return std::nullopt;
}

/// Stores `exact` through the call's last argument, and returns whether it is too large for that.
std::optional<Term> Interpreter::storeChecked(const Call &call, Term exact) {
  const auto type = scalarOf(call.expressions.back()->getType()->getPointeeType());
  if (!type)
    return std::nullopt;
  memory.store(state, call.arguments.back(), *type, exact);
  if (type->bits == kSize.bits)
    return smt::kFalse;
  return terms.negate(terms.inRange(exact, type->range()));
}

bool Interpreter::queryDevice(llvm::StringRef name, const Call &call) {
  const auto &arguments = call.arguments;
  const auto anyIn = [&](llvm::StringRef what, smt::Range range) {
    return range.lo == range.hi ? Term::constant(range.lo) : terms.symbol(what, range, smt::kArgument);
  };
  const auto properties = [&] { return deviceProperties(context.getTargetInfo().getTargetOpts().CPU); };
  if (name.starts_with("cudaGetDeviceProperties")) {
    const QualType type = call.expressions[0]->getType()->getPointeeType();
    memory.clobber(state, arguments[0], sizeOf(type), Origin::Machine);
    for (const DeviceProperty &property : properties())
      if (const auto place = field(arguments[0], type, property.field))
        assign(place->first.plus(property.element * kInt.size()), context.getBaseElementType(place->second),
               anyIn(property.field, property.values));
  } else if (name == "cudaDeviceGetAttribute" && arguments.size() == 3) {
    llvm::StringRef attribute = enumeratorName(call.expressions[1]->getType(), arguments[1]);
    attribute.consume_front("cudaDevAttr");
    memory.clobber(state, arguments[0], kInt.size(), Origin::Machine);
    for (const DeviceProperty &property : properties())
      if (property.attribute == attribute)
        memory.store(state, arguments[0], kInt, anyIn(property.field, property.values));
  } else if (name.starts_with("cudaOccupancyMaxActiveBlocksPerMultiprocessor")) {
    memory.store(state, arguments[0], kInt, anyIn("blocks per multiprocessor", {1, 32}));
  } else if (name.starts_with("cudaOccupancyMaxPotentialBlockSize") && arguments.size() >= 5) {
    Term threads = terms.scale(anyIn("warps per block", {1, 32}), 32);
    if (!arguments[4].is(0))
      threads = terms.min(threads, arguments[4]);
    memory.store(state, arguments[0], kInt, anyIn("blocks per device", {2, int64_t{192} * 32}));
    memory.store(state, arguments[1], kInt, threads);
  } else if (name == "cudaMalloc" || name == "cudaMallocManaged" || name == "cudaMallocAsync") {
    memory.store(state, arguments[0], kPointer, memory.newObject(Origin::Unknown));
  } else if (name == "cudaMallocPitch" && arguments.size() == 4) {
    const Term alignment = Term::constant(kPitchAlignment);
    memory.store(state, arguments[0], kPointer, memory.newObject(Origin::Unknown));
    memory.store(state, arguments[1], kSize,
                 terms.mul(terms.floorDiv(arguments[2].plus(kPitchAlignment - 1), alignment), alignment));
  } else if (name == "cudaFuncGetAttributes") {
    memory.clobber(state, arguments[0], sizeOf(call.expressions[0]->getType()->getPointeeType()),
                   Origin::Machine);
  } else {
    return false;
  }
  return true;
}

std::optional<std::pair<Term, QualType>> Interpreter::field(Term object, QualType type,
                                                            llvm::StringRef name) const {
  if (const RecordDecl *record = type.isNull() ? nullptr : type->getAsRecordDecl())
    for (const FieldDecl *candidate : record->fields())
      if (candidate->getName() == name)
        return std::pair(object.plus(offsetOf(*candidate)), candidate->getType());
  return std::nullopt;
}

} // namespace warpcheck::frontend::launch
