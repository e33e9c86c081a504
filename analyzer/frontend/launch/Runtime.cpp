// Compiler builtins, device queries and launches in the host interpreter.

#include "analyzer/frontend/launch/Device.h"
#include "analyzer/frontend/launch/Interpreter.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

constexpr int64_t kClusterDimensionAttribute = 4; // cudaLaunchAttributeClusterDimension
constexpr int64_t kMaxAttributes = 16;
constexpr int64_t kPitchAlignment = 512;
constexpr size_t kMaxArgumentValues = 256;
constexpr int64_t kMaxArrayElements = 16;
constexpr Scalar kSize{};

auto named(llvm::StringRef name) {
  return [name] { return name.str(); };
}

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
  if (name.starts_with("cuda") && queryDevice(name, call))
    return Term{};
  return std::nullopt;
}

bool Interpreter::queryDevice(llvm::StringRef name, const Call &call) {
  const auto &arguments = call.arguments;
  const auto anyIn = [&](llvm::StringRef what, smt::Range range) {
    return range.lo == range.hi ? Term::constant(range.lo) : terms.symbol(what, range, smt::kArgument);
  };
  const auto properties = [&] { return deviceProperties(context.getTargetInfo().getTargetOpts().CPU); };
  if (name.starts_with("cudaGetDeviceProperties")) {
    const QualType type = call.expressions[0]->getType()->getPointeeType();
    memory.clobber(state, arguments[0], sizeOf(type), Origin::Environment);
    for (const DeviceProperty &property : properties())
      if (const auto place = field(arguments[0], type, property.field))
        assign(place->first.plus(property.element * kInt.size()), context.getBaseElementType(place->second),
               anyIn(property.field, property.values));
  } else if (name == "cudaDeviceGetAttribute" && arguments.size() == 3) {
    llvm::StringRef attribute = enumeratorName(call.expressions[1]->getType(), arguments[1]);
    attribute.consume_front("cudaDevAttr");
    memory.clobber(state, arguments[0], kInt.size(), Origin::Environment);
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
                   Origin::Environment);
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

std::array<Term, 3> Interpreter::loadDim3(Term address) {
  return {memory.load(state, address, kUnsigned, named("dim3.x")),
          memory.load(state, address.plus(kUnsigned.size()), kUnsigned, named("dim3.y")),
          memory.load(state, address.plus(2 * kUnsigned.size()), kUnsigned, named("dim3.z"))};
}

void Interpreter::launchByChevrons(const CUDAKernelCallExpr &expression) {
  const CallExpr *config = expression.getConfig();
  if (config == nullptr || config->getNumArgs() < 3)
    return;
  model::Launch launch;
  launch.grid = loadDim3(evaluate(config->getArg(0)));
  launch.block = loadDim3(evaluate(config->getArg(1)));
  launch.dynamicSharedBytes = evaluate(config->getArg(2));
  const Term kernel = evaluate(expression.getCallee());
  llvm::SmallVector<Term, 16> values;
  for (const Expr *argument : expression.arguments())
    values.push_back(evaluate(argument));
  record(expression, kernel, std::move(launch), {expression.getArgs(), expression.getNumArgs()},
         [&](unsigned index, const ParmVarDecl &) {
           return index < values.size() ? std::optional(values[index]) : std::nullopt;
         });
}

void Interpreter::readConfig(Term config, QualType type, model::Launch &launch) {
  const auto at = [&](llvm::StringRef name) {
    return field(config, type, name)
        .value_or(std::pair(memory.newObject(Origin::Unknown), context.VoidPtrTy));
  };
  launch.grid = loadDim3(at("gridDim").first);
  launch.block = loadDim3(at("blockDim").first);
  launch.dynamicSharedBytes =
      memory.load(state, at("dynamicSmemBytes").first, kSize, named("dynamicSmemBytes"));
  const int64_t count = memory.load(state, at("numAttrs").first, kUnsigned, named("numAttrs")).range().hi;
  const Term list = memory.load(state, at("attrs").first, kPointer, named("attrs"));
  const QualType attributeType = at("attrs").second->getPointeeType();
  for (int64_t index = 0; index < std::min(count, kMaxAttributes); ++index) {
    const Term attribute = list.plus(index * sizeOf(attributeType));
    const auto id = field(attribute, attributeType, "id");
    const auto value = field(attribute, attributeType, "val");
    if (!id || !value ||
        !memory.load(state, id->first, kUnsigned, named("id")).is(kClusterDimensionAttribute))
      continue;
    const auto [x, y, z] = loadDim3(value->first);
    if (x.isConstant() && y.isConstant() && z.isConstant())
      launch.cluster = {static_cast<uint32_t>(x.offset), static_cast<uint32_t>(y.offset),
                        static_cast<uint32_t>(z.offset)};
  }
}

void Interpreter::launchByApi(LaunchApi api, const Call &call) {
  const auto &arguments = call.arguments;
  if (arguments.size() < (api == LaunchApi::Plain ? 5U : api == LaunchApi::Config ? 3U : 2U))
    return;
  model::Launch launch;
  if (api == LaunchApi::Plain) {
    launch.grid = loadDim3(arguments[1]);
    launch.block = loadDim3(arguments[2]);
    launch.dynamicSharedBytes = arguments[4];
  } else {
    readConfig(arguments[0], call.expressions[0]->getType()->getPointeeType(), launch);
  }
  const auto forwarded = [&](unsigned index, const ParmVarDecl &parameter) -> std::optional<Term> {
    if (index + 2 >= arguments.size())
      return std::nullopt;
    const Expr &given = *call.expressions[index + 2];
    const QualType type = parameter.getType();
    const auto from = scalarOf(given.getType());
    const auto to = scalarOf(type);
    if (from && to && (from->isPointer == to->isPointer || to == kBool)) {
      Term value = memory.load(state, arguments[index + 2], *from, named(parameter.getName()));
      if (to == kBool)
        value = from->isPointer ? memory.nonNull(value) : terms.ne(value, smt::kFalse);
      return convert(value, type);
    }
    return clang::ASTContext::hasSameUnqualifiedType(given.getType(), type)
               ? std::optional(arguments[index + 2])
               : std::nullopt;
  };
  const auto pointedTo = [&](unsigned index, const ParmVarDecl &parameter) -> std::optional<Term> {
    const Term list = arguments[api == LaunchApi::Plain ? 3 : 2];
    const Term place = memory.load(state, list.plus(index * kPointer.size()), kPointer, named("args"));
    const auto scalar = scalarOf(parameter.getType());
    return scalar ? memory.load(state, place, *scalar, named(parameter.getName())) : place;
  };
  record(call.site, arguments[api == LaunchApi::Plain ? 0 : 1], std::move(launch),
         call.expressions.drop_front(api == LaunchApi::ConfigVariadic ? 2 : arguments.size()),
         api == LaunchApi::ConfigVariadic ? ArgumentSource(forwarded) : ArgumentSource(pointedTo));
}

/// A launch in a library, or in a wrapper that forwards its arguments, is placed at the call.
void Interpreter::locate(const Expr &site, model::Launch &launch) const {
  const SourceManager &sources = context.getSourceManager();
  SourceLocation location = site.getBeginLoc();
  for (const Frame &outer : llvm::reverse(frames)) {
    const FunctionDecl *pattern = outer.function->getTemplateInstantiationPattern();
    const bool forwards =
        pattern != nullptr && !pattern->param_empty() && pattern->parameters().back()->isParameterPack();
    if (outer.site == nullptr || !(forwards || sources.isInSystemHeader(location)))
      break;
    location = outer.site->getBeginLoc();
  }
  if (const PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location), false);
      place.isValid()) {
    launch.file = place.getFilename();
    launch.line = place.getLine();
    launch.column = place.getColumn();
  }
}

void Interpreter::record(const Expr &site, Term kernel, model::Launch launch,
                         llvm::ArrayRef<const Expr *> given, ArgumentSource argument) {
  if (!state.alive)
    return;
  locate(site, launch);
  memory.alternatives(
      kernel,
      [&](Term address, Term condition) {
        const FunctionDecl *function = functions.lookup(address.base);
        if (function == nullptr || !function->hasAttr<CUDAGlobalAttr>())
          return;
        model::Launch complete = launch;
        complete.conditions = state.path;
        llvm::append_range(complete.conditions, smt::conjunctsOf(condition));
        for (const auto [index, parameter] : llvm::enumerate(function->getMostRecentDecl()->parameters())) {
          const auto scalar = scalarOf(parameter->getType());
          const auto value =
              scalar || parameter->getType()->isRecordType() ? argument(index, *parameter) : std::nullopt;
          if (value && scalar) {
            addArgument(complete, index, 0, *scalar, *value);
            const auto written =
                index < given.size() ? scalarOf(given[index]->IgnoreParenCasts()->getType()) : std::nullopt;
            complete.arguments.back().narrowed = written && written->bits == 64 && scalar->bits == 32;
          } else if (value) {
            addFields(complete, index, *value, 0, parameter->getType(), parameter->getNameAsString());
          }
        }
        launches.push_back({function, std::move(complete)});
      },
      HostMemory::kManyFunctions);
}

void Interpreter::addArgument(model::Launch &launch, uint32_t parameter, int64_t offset, Scalar type,
                              Term value) {
  launch.arguments.push_back({parameter, static_cast<uint64_t>(offset), type.bits,
                              type.isPointer ? memory.nonNull(value) : value, type.isPointer});
}

void Interpreter::addFields(model::Launch &launch, uint32_t parameter, Term object, int64_t offset,
                            QualType type, const std::string &name) {
  if (launch.arguments.size() >= kMaxArgumentValues)
    return;
  if (const auto scalar = scalarOf(type)) {
    addArgument(launch, parameter, offset, *scalar,
                memory.load(state, object.plus(offset), *scalar, named(name)));
    return;
  }
  if (const auto *array = context.getAsConstantArrayType(type))
    for (int64_t index = 0; index < std::min(array->getSExtSize(), kMaxArrayElements); ++index)
      addFields(launch, parameter, object, offset + index * sizeOf(array->getElementType()),
                array->getElementType(), name + "[" + std::to_string(index) + "]");
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isInvalidDecl() || record->isUnion())
    return;
  for (const CXXBaseSpecifier &base : record->bases()) {
    if (base.isVirtual())
      continue;
    const CharUnits at =
        context.getASTRecordLayout(record).getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
    addFields(launch, parameter, object, offset + at.getQuantity(), base.getType(), name);
  }
  for (const FieldDecl *part : record->fields())
    if (!part->isBitField())
      addFields(launch, parameter, object, offset + offsetOf(*part), part->getType(),
                name + "." + part->getNameAsString());
}

} // namespace warpcheck::frontend::launch
