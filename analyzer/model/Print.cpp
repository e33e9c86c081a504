#include "analyzer/model/Print.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace warpcheck::model {
namespace {

// The enumerators of OperationKinds.h, in order.

constexpr llvm::StringLiteral kOrderings = "plain relaxed acquire release acquire_release";
constexpr llvm::StringLiteral kScopes = "block cluster device system";

constexpr llvm::StringLiteral kFlags = "signed volatile pointer float commutative part aligned shared";

template <class Index>
llvm::StringRef word(llvm::StringRef words, Index index) {
  for (auto left = static_cast<unsigned>(index); left > 0; --left)
    words = words.split(' ').second;
  return words.split(' ').first;
}

class Printer {
public:
  Printer(const Kernel &kernel, llvm::raw_ostream &out) : kernel(kernel), out(out) {
    for (const auto &[id, name] : kernel.valueNames)
      names[id] = name;
  }

  void print() {
    out << "kernel " << kernel.name;
    if (kernel.maxThreads != 0)
      out << " max_threads " << kernel.maxThreads;
    if (const auto &shape = kernel.clusterShape)
      out << " cluster " << (*shape)[0] << ',' << (*shape)[1] << ',' << (*shape)[2];
    endLine(kernel.site);
    for (const Parameter &parameter : kernel.parameters) {
      out << "  parameter " << parameter.name << " i" << unsigned{parameter.width};
      for (const Parameter::Field &field : parameter.fields)
        out << ' ' << field.name << '@' << field.offset;
      out << '\n';
    }
    for (const MemoryObject &object : kernel.objects)
      printObject(object);
    for (BlockId id = 0; id < kernel.blocks.size(); ++id)
      printBlock(id);
  }

private:
  void printObject(const MemoryObject &object) {
    out << "  " << word(table::kSpaces, object.space) << " @" << object.name;
    for (const uint64_t extent : object.extents)
      out << '[' << extent << ']';
    out << ' ' << (object.dynamic ? "dynamic" : std::to_string(object.size)) << " bytes";
    endLine(object.site);
  }

  void printBlock(BlockId id) {
    const Block &block = kernel.blocks[id];
    out << 'b' << id << ':';
    for (const BlockId source : block.predecessors)
      out << " <b" << source;
    if (block.loop != kNone && kernel.loops[block.loop].header == id)
      out << " loop to b" << kernel.loops[block.loop].last;
    out << '\n';
    for (const OpId op : block.ops)
      printOp(op);
    if (block.successors.empty())
      out << (block.traps ? "  trap" : "  return");
    else
      out << "  goto b" << block.successors[0];
    if (block.successors.size() == 2)
      out << " if " << spell(block.condition) << " else b" << block.successors[1];
    endLine(block.site);
  }

  void printOp(OpId id) {
    const Op &op = kernel.ops[id];
    out << "  ";
    if (op.width != 0)
      out << spell(id) << ":i" << unsigned{op.width} << " = ";
    out << traitsOf(op.kind).name;
    if (const llvm::StringRef modes = traitsOf(op.kind).modes; !modes.empty() && op.kind != OpKind::Special)
      out << '.' << word(modes, op.mode);
    if (op.ordering != Ordering::Plain)
      out << '.' << word(kOrderings, op.ordering) << '.' << word(kScopes, op.scope);
    for (unsigned bit = 0; bit < 8; ++bit)
      if ((op.flags >> bit & 1) != 0)
        out << '.' << word(kFlags, bit);
    for (const OpId operand : op.operands)
      out << ' ' << spell(operand);
    if (op.size != 0)
      out << " (" << op.size << " bytes)";
    if ((op.kind == OpKind::Load || op.kind == OpKind::Store || op.kind == OpKind::Copy) &&
        1U << op.mode > op.size)
      out << " aligned to " << (1U << op.mode);
    if (op.kind == OpKind::Unmodelled)
      out << " \"" << kernel.notes[op.immediate] << '"';
    else if (op.immediate != 0)
      out << " #" << op.immediate;
    endLine(op.site);
  }

  std::string spell(OpId id) const {
    const Op &op = kernel.ops[id];
    switch (op.kind) {
    case OpKind::Constant: return std::to_string(op.immediate);
    case OpKind::Undefined: return "undefined";
    case OpKind::Argument: return "$" + kernel.parameters[op.immediate].name;
    case OpKind::Special: return word(table::kSpecials, op.mode).str();
    case OpKind::ObjectAddress: return "@" + kernel.objects[op.immediate].name;
    default: return "%" + std::to_string(id) + (names.contains(id) ? "." + names.lookup(id).str() : "");
    }
  }

  void endLine(SiteId id) {
    for (const char *lead = "  ; "; id != kNone; id = kernel.sites[id].caller, lead = " < ") {
      const Site &site = kernel.sites[id];
      out << lead << llvm::sys::path::filename(kernel.files[site.file].path) << ':' << site.line << ':'
          << site.column;
    }
    out << '\n';
  }

  const Kernel &kernel;
  llvm::raw_ostream &out;
  llvm::DenseMap<OpId, llvm::StringRef> names;
};

} // namespace

std::string toString(const Kernel &kernel) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(kernel, out).print();
  return text;
}

} // namespace warpcheck::model
