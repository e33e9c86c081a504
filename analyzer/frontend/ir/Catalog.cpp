#include "analyzer/frontend/ir/Catalog.h"

#include "analyzer/frontend/ir/Passes.h"
#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

namespace warpcheck::ir {
namespace {

using namespace llvm;
using model::Space;

constexpr unsigned kSharedAddressSpace = 3;
constexpr unsigned kConstantAddressSpace = 4;
/// The size of constant memory.
constexpr uint64_t kMaxTableBytes = 64 << 10;

void measure(model::MemoryObject &object, Type *type, const DataLayout &layout) {
  if (!type->isSized())
    return;
  object.size = layout.getTypeAllocSize(type);
  for (; type->isArrayTy(); type = type->getArrayElementType())
    object.extents.push_back(type->getArrayNumElements());
  object.elementSize = std::max<uint64_t>(1, layout.getTypeAllocSize(type));
}

/// Empty if the table holds addresses.
std::vector<uint8_t> bytesOf(Constant &table, uint64_t size, const DataLayout &layout) {
  std::vector<uint8_t> bytes;
  for (uint64_t offset = 0; offset < size; ++offset) {
    Constant *byte =
        ConstantFoldLoadFromConst(&table, Type::getInt8Ty(table.getContext()), APInt(64, offset), layout);
    if (!isa_and_nonnull<ConstantInt, UndefValue>(byte))
      return {};
    bytes.push_back(isa<ConstantInt>(byte) ? cast<ConstantInt>(byte)->getZExtValue() : 0);
  }
  return bytes;
}

/// Without template arguments.
StringRef nameOf(const DISubprogram &function, const SourceFacts &facts) {
  const StringRef name = function.getName();
  if (name.starts_with("operator()"))
    if (const auto lambda = facts.lambdas.find({function.getFilename().str(), function.getLine()});
        lambda != facts.lambdas.end() && !lambda->second.empty())
      return lambda->second;
  return name.starts_with("operator") ? name.take_front(name.find('<', 10)) : name.split('<').first;
}

} // namespace

bool isCompilerWrapper(const DILocation &location) {
  const StringRef file = sys::path::filename(location.getFilename());
  return file.starts_with("__clang_cuda") || file.starts_with("warpcheck_nvcc");
}

model::SiteId Catalog::site(const report::Location &location, StringRef function) {
  const auto [file, isNew] = files.try_emplace(location.file, kernel.files.size());
  if (isNew)
    kernel.files.push_back({location.file, facts.libraryFiles.contains(location.file)});
  kernel.sites.push_back({file->second, location.line, location.column, model::kNone, function.str()});
  return kernel.sites.size() - 1;
}

model::SiteId Catalog::site(const DILocation *location) {
  if (!location)
    return model::kNone;
  if (const auto known = sites.find(location); known != sites.end())
    return known->second;
  const model::SiteId caller = site(location->getInlinedAt());
  if (location->getLine() == 0 || isCompilerWrapper(*location))
    return sites[location] = caller;
  const model::SiteId id = site({location->getFilename().str(), location->getLine(), location->getColumn()},
                                nameOf(*location->getScope()->getSubprogram(), facts));
  kernel.sites[id].caller = caller;
  return sites[location] = id;
}

uint32_t Catalog::add(model::MemoryObject object) {
  kernel.objects.push_back(std::move(object));
  return kernel.objects.size() - 1;
}

uint32_t Catalog::object(GlobalVariable &variable) {
  const bool isShared = variable.getAddressSpace() == kSharedAddressSpace;
  const bool isDynamic = isShared && variable.isDeclaration();
  if (isDynamic && dynamicShared != model::kNone)
    return dynamicShared;
  const bool isConstant = variable.isConstant() || variable.getAddressSpace() == kConstantAddressSpace;
  const StringRef symbol = variable.getName();
  model::MemoryObject object{.name = symbol.substr(symbol.rfind('.') + 1).str(),
                             .space = isShared     ? Space::Shared
                                      : isConstant ? Space::Constant
                                                   : Space::Global,
                             .dynamic = isDynamic,
                             .reserved = symbol == ptx::kReservedShared};
  if (const auto declared = facts.globals.find(symbol); declared != facts.globals.end()) {
    object.name = declared->second.name;
    if (declared->second.location.line != 0)
      object.site = site(declared->second.location);
  }
  measure(object, variable.getValueType(), variable.getDataLayout());
  if (!isShared && variable.isConstant() && variable.hasDefinitiveInitializer() &&
      object.size <= kMaxTableBytes)
    object.contents = bytesOf(*variable.getInitializer(), object.size, variable.getDataLayout());
  if (!isDynamic)
    return add(std::move(object));
  object.size = 0;
  object.extents.resize(std::max<size_t>(1, object.extents.size()));
  return dynamicShared = add(std::move(object));
}

void Catalog::addTensorMemory() {
  if (!llvm::is_contained(llvm::map_range(kernel.objects, std::mem_fn(&model::MemoryObject::space)),
                          model::Space::Tensor))
    add({.name = "tensor memory",
         .space = model::Space::Tensor,
         .size = model::kTensorColumns * model::kTensorBands});
}

uint32_t Catalog::object(const AllocaInst &local) {
  const StringRef name = sourceNameOf(local);
  model::MemoryObject object{.name =
                                 name.empty() ? "local" + std::to_string(kernel.objects.size()) : name.str()};
  measure(object, local.getAllocatedType(), local.getDataLayout());
  if (const std::optional<TypeSize> size = local.getAllocationSize(local.getDataLayout()))
    object.size = *size;
  return add(std::move(object));
}

} // namespace warpcheck::ir
