#pragma once

#include "analyzer/model/OperationTable.h"
#include "analyzer/support/Assert.h"

#include <llvm/ADT/SmallVector.h>

namespace warpcheck::model {

using OpId = uint32_t;
using BlockId = uint32_t;
using SiteId = uint32_t;
inline constexpr uint32_t kNone = ~0U;

struct Op {
  OpKind kind = OpKind::Undefined;
  uint8_t width = 0; ///< 0 for no result
  uint8_t mode = 0;
  uint8_t flags = 0;
  Ordering ordering = Ordering::Plain;
  Scope scope = Scope::System;
  uint32_t size = 0;
  int64_t immediate = 0;
  llvm::SmallVector<OpId, 3> operands;
  BlockId block = kNone; ///< may be kNone for a leaf, and is for what normalize() has dropped
  SiteId site = kNone;

  bool has(OpFlag flag) const { return (flags & flag) != 0; }
  bool has(Variant variant) const { return (immediate & variant) != 0; }
  bool has(Role role) const { return positionOf(role) < operands.size(); }
  /// Whether it has any of these effects.
  bool is(uint32_t effects) const { return model::is(kind, effects); }
  /// Whether it reads `x`, or another axis of the same triple.
  bool isSpecial(Special x) const { return kind == OpKind::Special && xOf(as<Special>()) == x; }
  /// Whether the access bypasses the assumption that nobody else writes: volatile, atomic or ordered.
  bool isZero() const { return kind == OpKind::Constant && immediate == 0; }
  bool isStrong() const { return has(kVolatile) || ordering != Ordering::Plain; }
  template <class Mode>
  Mode as() const {
    return static_cast<Mode>(mode);
  }

  OpId operator[](Role role) const {
    const size_t position = positionOf(role);
    support::assertThat(position < operands.size(), "an operation has the operand that is asked for");
    return operands[position];
  }
  OpId input() const { return (*this)[Role::Input]; }
  OpId left() const { return (*this)[Role::Left]; }
  OpId right() const { return (*this)[Role::Right]; }
  OpId condition() const { return (*this)[Role::Condition]; }
  OpId base() const { return (*this)[Role::Base]; }
  OpId index() const { return (*this)[Role::Index]; }
  OpId address() const { return (*this)[Role::Address]; }
  OpId source() const { return (*this)[Role::Source]; }
  OpId value() const { return (*this)[Role::Value]; }

  /// The pointers through which it reads or writes.
  llvm::SmallVector<OpId, 2> accessedPointers() const {
    llvm::SmallVector<OpId, 2> pointers;
    for (const Role role : {Role::Address, Role::Source})
      if (has(role))
        pointers.push_back((*this)[role]);
    return pointers;
  }

private:
  size_t positionOf(Role role) const {
    const auto &roles = traitsOf(kind).roles;
    for (size_t position = 0; position < roles.size(); ++position)
      if (roles[position] == role)
        return position;
    return SIZE_MAX;
  }
};

} // namespace warpcheck::model
