#pragma once

#include "analyzer/triton/Value.h"

namespace warpcheck::triton {

// An aggregate or a named tuple that a kernel makes is a tuple that knows its class.

/// The attributes that the class declares, and then those that its `__init__` sets besides.
llvm::SmallVector<llvm::StringRef, 8> fieldsOf(Node type);

/// With the arguments of `call` as its first fields, as a class without `__init__` takes them.
Value aggregateOf(Node type, const Call &call);

/// Null if `object` has no such field.
Value *fieldOf(Value &object, llvm::StringRef name);

} // namespace warpcheck::triton
