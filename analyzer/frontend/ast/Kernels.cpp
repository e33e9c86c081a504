#include "analyzer/frontend/ast/Kernels.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace warpcheck::frontend {
namespace {

using namespace clang;

/// Fields beyond these go without a name.
constexpr size_t kMaxFields = 1024;
constexpr uint64_t kMaxElements = 32;

bool isKernelDefinition(const FunctionDecl &function) {
  return function.hasAttr<CUDAGlobalAttr>() &&
         (function.isThisDeclarationADefinition() || function.isInvalidDecl());
}

void addTemplate(const FunctionTemplateDecl &pattern, std::vector<KernelDefinition> &definitions) {
  if (!isKernelDefinition(*pattern.getTemplatedDecl()))
    return;
  KernelDefinition &definition = definitions.emplace_back(KernelDefinition{pattern.getTemplatedDecl()});
  for (const FunctionDecl *candidate : pattern.specializations()) {
    const FunctionDecl *body = candidate->getDefinition();
    if (candidate->isTemplateInstantiation() &&
        (body || (candidate->isInvalidDecl() && candidate->isReferenced())))
      definition.instantiations.push_back(body ? body : candidate);
  }
}

void collect(const Decl &decl, Libraries &libraries, std::vector<KernelDefinition> &definitions) {
  if (!isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, FunctionDecl, FunctionTemplateDecl,
           RecordDecl>(decl) ||
      libraries.contain(decl.getLocation()))
    return;
  if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(&decl)) {
    addTemplate(*pattern, definitions);
  } else if (const auto *function = dyn_cast<FunctionDecl>(&decl)) {
    if (isKernelDefinition(*function) && !function->isTemplateInstantiation() &&
        !function->isDependentContext())
      definitions.push_back({function, {function}});
  } else {
    for (const Decl *member : cast<DeclContext>(&decl)->decls())
      collect(*member, libraries, definitions);
  }
}

bool isUserFile(SourceManager &sources, Libraries &libraries, llvm::StringRef path) {
  const FileID id = fileAt(sources, path);
  return id.isValid() && !libraries.contain(sources.getLocForEndOfFile(id));
}

void addFields(const ASTContext &context, QualType type, uint64_t offset, const std::string &path,
               std::vector<model::Parameter::Field> &fields) {
  if (fields.size() >= kMaxFields)
    return;
  if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
    const uint64_t stride = context.getTypeSizeInChars(array->getElementType()).getQuantity();
    for (uint64_t index = 0; index < std::min(array->getZExtSize(), kMaxElements); ++index)
      addFields(context, array->getElementType(), offset + index * stride,
                path + "[" + std::to_string(index) + "]", fields);
    return;
  }
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record) {
    fields.push_back({offset, path, type->isPointerType(), type->isUnsignedIntegerOrEnumerationType()});
    return;
  }
  const ASTRecordLayout &layout = context.getASTRecordLayout(record);
  for (const CXXBaseSpecifier &base : record->bases())
    if (!base.isVirtual())
      addFields(context, base.getType(),
                offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), path,
                fields);
  for (const FieldDecl *field : record->fields())
    if (!field->isBitField())
      addFields(context, field->getType(), offset + layout.getFieldOffset(field->getFieldIndex()) / 8,
                field->getName().empty() ? path : path + "." + field->getName().str(), fields);
}

void addParameter(const ParmVarDecl &declared, model::Kernel &kernel) {
  const ASTContext &context = declared.getASTContext();
  const QualType type = declared.getType();
  const uint64_t bits = context.getTypeSize(type);
  model::Parameter parameter{
      .name = declared.getName().empty() ? "parameter" + std::to_string(kernel.parameters.size() + 1)
                                         : declared.getName().str(),
      .width = static_cast<uint8_t>(type->isBooleanType() ? 1 : std::min<uint64_t>(bits, 64)),
      .isPointer = type->isPointerType() || type->isReferenceType(),
      .isFloat = type->isFloatingType(),
      .isUnsigned = type->isUnsignedIntegerOrEnumerationType()};
  if (type->isRecordType() || type->isAnyComplexType()) {
    parameter.width = 0;
    parameter.object = kernel.objects.size();
    kernel.objects.push_back({.name = parameter.name, .space = model::Space::Parameter, .size = bits / 8});
    addFields(context, type, 0, parameter.name, parameter.fields);
  }
  kernel.parameters.push_back(std::move(parameter));
}

uint32_t valueOf(const Expr *expression, const ASTContext &context, uint32_t otherwise) {
  const auto value = expression && !expression->isValueDependent()
                         ? expression->getIntegerConstantExpr(context)
                         : std::nullopt;
  return value && value->isStrictlyPositive() ? value->getLimitedValue(UINT32_MAX) : otherwise;
}

} // namespace

std::vector<KernelDefinition> findKernels(ASTContext &context, Libraries &libraries) {
  std::vector<KernelDefinition> definitions;
  // An editor narrows this scope to the open file.
  for (const Decl *root : context.getTraversalScope())
    collect(*root, libraries, definitions);
  return definitions;
}

void addLaunchedLibraryKernels(ASTContext &context, Libraries &libraries, const LaunchMap &launches,
                               std::vector<KernelDefinition> &definitions) {
  SourceManager &sources = context.getSourceManager();
  std::map<std::string, const FunctionDecl *> byName; // for an order that is the same in every run
  for (const auto &[kernel, sites] : launches) {
    const FunctionDecl *body = kernel->getDefinition();
    if (!body || !libraries.contain(writtenAs(*body).getLocation()) ||
        llvm::none_of(sites.launches, [&](const model::Launch &launch) {
          return isUserFile(sources, libraries, launch.file);
        }))
      continue;
    std::string name;
    llvm::raw_string_ostream stream(name);
    body->getNameForDiagnostic(stream, context.getPrintingPolicy(), /*Qualified=*/true);
    byName[name + body->getType().getAsString()] = body;
  }
  for (const FunctionDecl *body : llvm::make_second_range(byName)) {
    auto known = std::ranges::find(definitions, &writtenAs(*body), &KernelDefinition::written);
    if (known == definitions.end())
      known = definitions.insert(known, {&writtenAs(*body)});
    known->instantiations.push_back(body);
  }
}

model::Kernel declareKernel(const FunctionDecl &instantiation) {
  const ASTContext &context = instantiation.getASTContext();
  model::Kernel kernel;
  llvm::raw_string_ostream name(kernel.name);
  instantiation.getNameForDiagnostic(name, context.getPrintingPolicy(), /*Qualified=*/false);
  for (const ParmVarDecl *parameter : instantiation.parameters())
    addParameter(*parameter, kernel);
  if (const auto *bounds = instantiation.getAttr<CUDALaunchBoundsAttr>())
    kernel.maxThreads = valueOf(bounds->getMaxThreads(), context, 0);
  if (const auto *cluster = instantiation.getAttr<CUDAClusterDimsAttr>())
    kernel.clusterShape = {valueOf(cluster->getX(), context, 1), valueOf(cluster->getY(), context, 1),
                           valueOf(cluster->getZ(), context, 1)};
  return kernel;
}

} // namespace warpcheck::frontend
