// The ways to start a kernel, and what the host interpreter records of each launch.

#include "analyzer/frontend/launch/Interpreter.h"

#include "analyzer/frontend/launch/TensorMaps.h"
#include "analyzer/smt/Variables.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend::launch {

using namespace clang;
using Overlap = model::Launch::Overlap;

namespace {

constexpr int64_t kClusterDimensionAttribute = 4; // cudaLaunchAttributeClusterDimension
constexpr int64_t kOverlapAttribute = 6;          // cudaLaunchAttributeProgrammaticStreamSerialization
constexpr int64_t kMaxAttributes = 16;
constexpr size_t kMaxArgumentValues = 256;
constexpr int64_t kMaxArrayElements = 16;
constexpr int64_t kMostProcessors = 256;

auto named(llvm::StringRef name) {
  return [name] { return name.str(); };
}

/// What stands between the chevrons. If that has an error, Clang may keep no more than the parts.
llvm::SmallVector<const Expr *, 4> configurationOf(const CUDAKernelCallExpr &launch) {
  const auto *whole = cast_or_null<Expr>(*std::next(launch.child_begin()));
  if (const auto *call = dyn_cast_or_null<CallExpr>(whole))
    return {call->arg_begin(), call->arg_end()};
  const auto *parts = dyn_cast_or_null<RecoveryExpr>(whole);
  return parts ? llvm::to_vector<4>(parts->subExpressions().drop_front())
               : llvm::SmallVector<const Expr *, 4>();
}

/// A grid that grows with a property of the machine is sized to fill it, so that property is a count of
/// processors or the like, and small.
void boundMachineCounts(const model::Launch &launch, HostMemory &memory, State &state, smt::Terms &terms) {
  llvm::SmallVector<Term, 16> pending(launch.grid.begin(), launch.grid.end());
  llvm::SmallPtrSet<const smt::Node *, 16> seen{nullptr};
  while (!pending.empty()) {
    const smt::Node *node = pending.pop_back_val().base;
    if (!seen.insert(node).second)
      continue;
    if (memory.describesMachine(*node))
      memory.assume(state, terms.le({node, 0}, Term::constant(kMostProcessors)));
    else if (node->kind == smt::Kind::Div)
      pending.push_back(node->operands[0]);
    else if (node->kind == smt::Kind::Ite)
      llvm::append_range(pending, node->operands.drop_front());
    else if (node->kind == smt::Kind::Sum || node->kind == smt::Kind::Mul || node->kind == smt::Kind::Min)
      llvm::append_range(pending, node->operands);
  }
}

/// Zero unless `value` can lose bits in `narrow`, on its way to a wider type.
uint8_t bitsKept(Term value, Scalar narrow, Scalar wide) {
  const bool loses =
      narrow.bits == 32 && wide.bits == 64 && value.range().hi > model::Launch::kBeyondSumsOfInts;
  return !loses ? 0 : narrow.isSigned ? 31 : 32;
}

/// Those of `counts` that have no size which `grid` lacks.
std::vector<model::Launch::NarrowCount> countsIn(Term grid, llvm::ArrayRef<SeenCount> counts) {
  const std::set<const smt::Node *> inGrid = smt::magnitudeSetOf(grid);
  std::vector<model::Launch::NarrowCount> found;
  for (const auto &[count, sizes] : counts)
    if (std::ranges::includes(inGrid, sizes) &&
        std::ranges::count(found, count.place, &model::Launch::NarrowCount::place) == 0)
      found.push_back(count);
  return found;
}

} // namespace

std::array<Term, 3> Interpreter::loadDim3(Term address) {
  return {memory.load(state, address, kUnsigned, named("dim3.x")),
          memory.load(state, address.plus(kUnsigned.size()), kUnsigned, named("dim3.y")),
          memory.load(state, address.plus(2 * kUnsigned.size()), kUnsigned, named("dim3.z"))};
}

void Interpreter::launchByChevrons(const CUDAKernelCallExpr &expression) {
  const llvm::SmallVector<const Expr *, 4> config = configurationOf(expression);
  if (config.size() < 2)
    return;
  model::Launch launch;
  // Beside an error, Clang leaves the others as they were written.
  const auto sizeIn = [&](const Expr &given) {
    const Term value = evaluate(&given);
    if (!scalarOf(given.getType()))
      return memory.fresh(kSize, Origin::Unknown, spell(given));
    return given.isGLValue() ? load(given, value) : value;
  };
  const auto shapeIn = [&](const Expr &given) -> std::array<Term, 3> {
    if (scalarOf(given.getType()))
      return {sizeIn(given), Term::constant(1), Term::constant(1)};
    return loadDim3(evaluate(&given));
  };
  launch.grid = shapeIn(*config[0]);
  launch.block = shapeIn(*config[1]);
  launch.dynamicSharedBytes = config.size() > 2 ? sizeIn(*config[2]) : Term{};
  const Term kernel = evaluate(expression.getCallee());
  llvm::SmallVector<Term, 8> values;
  // A launch with an error has not converted its arguments to the types of the parameters.
  for (const Expr *argument : expression.arguments())
    values.push_back(evaluate(argument));
  record(expression, kernel, std::move(launch), config.size() > 3 ? sizeIn(*config[3]) : Term{},
         {expression.getArgs(), expression.getNumArgs()}, [&](unsigned index, const ParmVarDecl &parameter) {
           if (!expression.containsErrors())
             return index < values.size() ? std::optional(values[index]) : std::nullopt;
           return forwarded({expression, {}, {expression.getArgs(), expression.getNumArgs()}, values}, index,
                            parameter);
         });
}

Term Interpreter::readConfig(Term config, QualType type, model::Launch &launch) {
  const auto at = [&](llvm::StringRef name) {
    return field(config, type, name)
        .value_or(std::pair(memory.newObject(Origin::Unknown), context.VoidPtrTy));
  };
  launch.grid = loadDim3(at("gridDim").first);
  launch.block = loadDim3(at("blockDim").first);
  launch.dynamicSharedBytes =
      memory.load(state, at("dynamicSmemBytes").first, kSize, named("dynamicSmemBytes"));
  const smt::Range count = memory.load(state, at("numAttrs").first, kUnsigned, named("numAttrs")).range();
  const Term list = memory.load(state, at("attrs").first, kPointer, named("attrs"));
  const QualType attributeType = at("attrs").second->getPointeeType();
  for (int64_t index = 0; index < std::min(count.hi, kMaxAttributes); ++index) {
    const Term attribute = list.plus(index * sizeOf(attributeType));
    const auto id = field(attribute, attributeType, "id");
    const auto value = field(attribute, attributeType, "val");
    if (!id || !value)
      continue;
    const Term kind = memory.load(state, id->first, kUnsigned, named("id"));
    if (kind.range().contains(kOverlapAttribute) &&
        !memory.load(state, value->first, kInt, named("allowed")).is(0))
      launch.overlap =
          std::max(launch.overlap, kind.has(smt::kApproximate) ? Overlap::WithUnknown : Overlap::WithKnown);
    launch.mayHaveCluster |= kind.range().contains(kClusterDimensionAttribute);
    if (!kind.is(kClusterDimensionAttribute))
      continue;
    const auto [x, y, z] = loadDim3(value->first);
    if (x.isConstant() && y.isConstant() && z.isConstant())
      launch.cluster = {static_cast<uint32_t>(x.offset), static_cast<uint32_t>(y.offset),
                        static_cast<uint32_t>(z.offset)};
  }
  return memory.load(state, at("stream").first, kPointer, named("stream"));
}

/// The value that a kernel's parameter gets from an argument of a call that forwards it.
std::optional<Term> Interpreter::forwarded(const Call &call, size_t position, const ParmVarDecl &parameter) {
  if (position >= call.arguments.size())
    return std::nullopt;
  const Expr &given = *call.expressions[position];
  const QualType type = parameter.getType();
  const auto from = scalarOf(given.getType());
  const auto to = scalarOf(type);
  Term value = call.arguments[position];
  if (!from || !to || (from->isPointer != to->isPointer && to != kBool))
    return ASTContext::hasSameUnqualifiedType(given.getType(), type) ? std::optional(value) : std::nullopt;
  if (given.isGLValue())
    value = memory.load(state, value, *from, named(parameter.getName()));
  if (to == kBool)
    value = from->isPointer ? memory.nonNull(value) : terms.ne(value, smt::kFalse);
  return convert(value, type);
}

/// The launcher is taken to hold its configuration in the order of the chevrons.
void Interpreter::launchByLauncher(const CXXMethodDecl &method, const Call &call) {
  const auto shapes = shapeFieldsOf(method);
  model::Launch launch;
  launch.grid = loadDim3(member(call.self, *shapes[0]));
  launch.block = loadDim3(member(call.self, *shapes[1]));
  const auto *next = dyn_cast_or_null<FieldDecl>(shapes[1]->getNextDeclInContext());
  launch.dynamicSharedBytes =
      next != nullptr && scalarOf(next->getType()) == kSize
          ? memory.load(state, member(call.self, *next), kSize, named(next->getName()))
          : memory.fresh(kSize, Origin::Unknown, "shared bytes");
  record(call.site, call.arguments[0], std::move(launch), std::nullopt, call.expressions.drop_front(),
         [&](unsigned index, const ParmVarDecl &parameter) { return forwarded(call, index + 1, parameter); });
}

/// An argument from the runtime's list of pointers to them.
Term Interpreter::pointedTo(Term list, unsigned index, const ParmVarDecl &parameter) {
  const Term place = memory.load(state, list.plus(index * kPointer.size()), kPointer, named("args"));
  const auto scalar = scalarOf(parameter.getType());
  return scalar ? memory.load(state, place, *scalar, named(parameter.getName())) : place;
}

/// A node is taken to run as it was added.
void Interpreter::launchByGraphNode(const Call &call) {
  if (call.arguments.empty())
    return;
  const auto at = [&](llvm::StringRef name) {
    const auto found =
        field(call.arguments.back(), call.expressions.back()->getType()->getPointeeType(), name);
    return found ? found->first : memory.newObject(Origin::Unknown);
  };
  model::Launch launch;
  launch.grid = loadDim3(at("gridDim"));
  launch.block = loadDim3(at("blockDim"));
  launch.dynamicSharedBytes = memory.load(state, at("sharedMemBytes"), kUnsigned, named("sharedMemBytes"));
  const Term list = memory.load(state, at("kernelParams"), kPointer, named("kernelParams"));
  record(call.site, memory.load(state, at("func"), kPointer, named("func")), std::move(launch), std::nullopt,
         {}, [&](unsigned index, const ParmVarDecl &parameter) { return pointedTo(list, index, parameter); });
}

void Interpreter::launchByApi(LaunchApi api, const Call &call) {
  if (api == LaunchApi::GraphNode) {
    launchByGraphNode(call);
    return;
  }
  const auto &arguments = call.arguments;
  if (arguments.size() < (api == LaunchApi::Plain ? 5U : api == LaunchApi::Config ? 3U : 2U))
    return;
  model::Launch launch;
  std::optional<Term> stream;
  if (api == LaunchApi::Plain) {
    stream = arguments.size() > 5 ? arguments[5] : Term{};
    launch.grid = loadDim3(arguments[1]);
    launch.block = loadDim3(arguments[2]);
    launch.dynamicSharedBytes = arguments[4];
  } else {
    stream = readConfig(arguments[0], call.expressions[0]->getType()->getPointeeType(), launch);
  }
  const auto passed = [&](unsigned index, const ParmVarDecl &parameter) {
    return forwarded(call, index + 2, parameter);
  };
  const auto listed = [&](unsigned index, const ParmVarDecl &parameter) -> std::optional<Term> {
    return pointedTo(arguments[api == LaunchApi::Plain ? 3 : 2], index, parameter);
  };
  record(call.site, arguments[api == LaunchApi::Plain ? 0 : 1], std::move(launch), stream,
         call.expressions.drop_front(api == LaunchApi::ConfigVariadic ? 2 : arguments.size()),
         api == LaunchApi::ConfigVariadic ? ArgumentSource(passed) : ArgumentSource(listed));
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

/// Without a `stream`, it is ordered in some other way.
void Interpreter::record(const Expr &site, Term kernel, model::Launch launch, std::optional<Term> stream,
                         llvm::ArrayRef<const Expr *> given, ArgumentSource argument) {
  if (!state.alive)
    return;
  reached.insert(&site);
  locate(site, launch);
  boundMachineCounts(launch, memory, state, terms);
  launch.sizesFit = state.sizesFit;
  launch.gridCounts = countsIn(launch.grid[0], narrowCounts);
  Term number;
  memory.alternatives(
      kernel,
      [&](Term address, Term condition) {
        const FunctionDecl *function = functions.lookup(address.base);
        if (function == nullptr || !function->hasAttr<CUDAGlobalAttr>())
          return;
        SeenLaunch seen{function, launch, stream.value_or(Term{})};
        seen.launch.conditions = state.path;
        llvm::append_range(seen.launch.conditions, state.nonNull);
        llvm::append_range(seen.launch.conditions, smt::conjunctsOf(condition));
        addArguments(seen.launch, *function, given, argument);
        findPredecessors(seen);
        launches.push_back(std::move(seen));
        if (stream && condition.isTrue())
          number = Term::constant(static_cast<int64_t>(launches.size()));
      },
      HostMemory::kManyFunctions);
  memory.store(state, lastLaunch, kSize, number);
}

void Interpreter::findPredecessors(SeenLaunch &seen) {
  if (seen.launch.overlap != Overlap::WithKnown)
    return;
  memory.alternatives(
      memory.load(state, lastLaunch, kSize, named("the last launch")), [&](Term number, Term) {
        if (number.isConstant() && !number.is(0) && launches[number.offset - 1].stream == seen.stream)
          seen.predecessors.push_back(number.offset - 1);
        else
          seen.launch.overlap = Overlap::WithUnknown;
      });
}

uint32_t Interpreter::bufferOf(Term pointer) {
  return pointer.isConstant() ? 0 : buffers.try_emplace(pointer, buffers.size() + 1).first->second;
}

void Interpreter::addArguments(model::Launch &launch, const FunctionDecl &kernel,
                               llvm::ArrayRef<const Expr *> given, ArgumentSource argument) {
  for (const auto [index, parameter] : llvm::enumerate(kernel.getMostRecentDecl()->parameters())) {
    const auto scalar = scalarOf(parameter->getType());
    const auto value =
        scalar || parameter->getType()->isRecordType() ? argument(index, *parameter) : std::nullopt;
    if (value && scalar) {
      addArgument(launch, index, 0, *scalar, *value);
      const auto written =
          index < given.size() ? scalarOf(given[index]->IgnoreParenCasts()->getType()) : std::nullopt;
      launch.arguments.back().narrowed = written && written->bits == 64 && scalar->bits == 32;
      if (written && written->bits == 32)
        launch.arguments.back().bitsKept = bitsKept(*value, *written, *scalar);
    } else if (value) {
      addFields(launch, index, *value, 0, parameter->getType(), parameter->getNameAsString());
      for (const FoundMap &map : tensorMapsIn(memory, state, *value, sizeOf(parameter->getType())))
        launch.tensorMaps.push_back({static_cast<uint32_t>(index), static_cast<uint64_t>(map.offset),
                                     std::nullopt, map.bytes, map.buffer});
    }
  }
}

void Interpreter::addArgument(model::Launch &launch, uint32_t parameter, int64_t offset, Scalar type,
                              Term value) {
  launch.arguments.push_back({parameter, static_cast<uint64_t>(offset), type.bits,
                              type.isPointer ? memory.nonNull(value) : value, type.isPointer});
  if (!type.isPointer) {
    launch.arguments.back().bitsKept = bitsKept(value, productTypes.lookup(value), type);
    launch.arguments.back().isOwnSize = type.bits >= 32 && !ownSizes.empty() &&
                                        llvm::any_of(smt::magnitudesOf(value), [&](const smt::Node *size) {
                                          return ownSizes.contains(size);
                                        });
    return;
  }
  launch.arguments.back().buffer = bufferOf(value);
  for (const FoundMap &map : tensorMapsIn(memory, state, value, HostMemory::kWhole))
    launch.tensorMaps.push_back(
        {parameter, static_cast<uint64_t>(offset), map.offset, map.bytes, map.buffer});
}

void Interpreter::addFields(model::Launch &launch, uint32_t parameter, Term object, int64_t offset,
                            QualType type, const std::string &name, const FieldDecl *owner) {
  if (launch.arguments.size() >= kMaxArgumentValues)
    return;
  if (const auto scalar = scalarOf(type)) {
    Term value = memory.load(state, object.plus(offset), *scalar, named(name));
    if (value.has(smt::kApproximate) && cutTables.contains(owner))
      value = memory.fresh(kSize, cutTables.at(owner), name);
    addArgument(launch, parameter, offset, *scalar, value);
    return;
  }
  if (const auto *array = context.getAsConstantArrayType(type))
    for (int64_t index = 0; index < std::min(array->getSExtSize(), kMaxArrayElements); ++index)
      addFields(launch, parameter, object, offset + index * sizeOf(array->getElementType()),
                array->getElementType(), name + "[" + std::to_string(index) + "]", owner);
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isInvalidDecl() || record->isUnion() ||
      record->getName() == "CUtensorMap_st")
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
                name + "." + part->getNameAsString(), part);
}

} // namespace warpcheck::frontend::launch
