#include "analyzer/simt/plan/IndexForms.h"

#include "analyzer/model/Induction.h"
#include "analyzer/model/Operands.h"

#include <cmath>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpId;
using model::OpKind;

// A sum of more loops and block indices than this says nothing new.
constexpr size_t kMostStrides = 8;

class FormBuilder {
public:
  explicit FormBuilder(const model::Kernel &kernel) : kernel(kernel), forms(kernel.ops.size()) {}

  std::vector<IndexForm> run() && {
    for (const auto [op, form] : llvm::zip(kernel.ops, forms))
      setLeaf(op, form);
    for (const model::Block &block : kernel.blocks)
      for (const OpId id : block.ops)
        if (kernel.ops[id].kind == OpKind::Phi)
          setLoopVariable(id);
        else
          setSum(kernel.ops[id], forms[id]);
    return std::move(forms);
  }

private:
  static void setLeaf(const Op &op, IndexForm &form) {
    if (op.kind == OpKind::Constant)
      form.constant = static_cast<double>(op.immediate);
    else if (op.kind == OpKind::ObjectAddress)
      form.object = op.immediate;
    else if (op.isSpecial(model::Special::ThreadX))
      form.perThread[model::axisOf(op.as<model::Special>())] = 1;
    else if (op.isSpecial(model::Special::BlockX))
      form.strides = {1};
  }

  std::optional<double> constantOf(OpId id) const {
    const Op &op = kernel.ops[model::withoutCasts(kernel, id)];
    return op.kind == OpKind::Constant ? std::optional(static_cast<double>(op.immediate)) : std::nullopt;
  }

  void add(IndexForm &sum, OpId id, double factor) const {
    const IndexForm &addend = forms[id];
    sum.isSum = true;
    if (kernel.ops[id].kind == OpKind::Phi && addend.followsThread())
      return;
    for (size_t axis = 0; axis < 3; ++axis) {
      sum.perThread[axis] += factor * addend.perThread[axis];
      sum.sharers[axis] = std::max(sum.sharers[axis], addend.sharers[axis]);
      if (const double step = std::abs(factor * addend.perThread[axis]); step != 0)
        sum.sharers[axis] = std::max(sum.sharers[axis], 1 / step);
    }
    for (const double stride : llvm::ArrayRef(addend.strides).take_front(kMostStrides))
      sum.strides.push_back(std::abs(factor * stride));
    sum.constant += factor * addend.constant;
    sum.object = std::min(sum.object, addend.object);
  }

  void setLoopVariable(OpId id) {
    const auto induction = model::inductionOf(kernel, id, [](OpId) { return false; });
    if (!induction || induction->step.size() != 1)
      return;
    const auto [addend, coefficient] = induction->step.front();
    if (const std::optional<double> step = constantOf(addend)) {
      add(forms[id], induction->start, 1);
      forms[id].strides.push_back(std::abs(*step * static_cast<double>(coefficient)));
    }
  }

  /// What the left operand is multiplied by, if the right one is a constant.
  static std::optional<double> factorOf(OpKind kind, double right) {
    switch (kind) {
    case OpKind::Mul: return right;
    case OpKind::Shl: return std::exp2(right);
    case OpKind::LShr:
    case OpKind::AShr: return std::exp2(-right);
    case OpKind::UDiv:
    case OpKind::SDiv: return right == 0 ? std::nullopt : std::optional(1 / right);
    default: return std::nullopt;
    }
  }

  void setSum(const Op &op, IndexForm &form) const {
    if (op.is(model::kCasts) || op.kind == OpKind::MapToRank) {
      add(form, op.operands.front(), 1);
    } else if (op.kind == OpKind::PointerAdd) {
      add(form, op.base(), 1);
      add(form, op.index(), static_cast<double>(op.immediate));
    } else if (op.kind == OpKind::Add || op.kind == OpKind::Sub) {
      add(form, op.left(), 1);
      add(form, op.right(), op.kind == OpKind::Add ? 1 : -1);
    } else if (op.has(model::Role::Right)) {
      const std::optional<double> right = constantOf(op.right());
      if (const auto factor = right ? factorOf(op.kind, *right) : std::nullopt)
        add(form, op.left(), *factor);
      else if (const auto left = constantOf(op.left()); left && op.kind == OpKind::Mul)
        add(form, op.right(), *left);
    }
  }

  const model::Kernel &kernel;
  std::vector<IndexForm> forms;
};

} // namespace

std::vector<IndexForm> indexFormsOf(const model::Kernel &kernel) { return FormBuilder(kernel).run(); }

} // namespace warpcheck::simt
