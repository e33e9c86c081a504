#pragma once

#include "analyzer/triton/Builder.h"
#include "analyzer/triton/Lower.h"

#include <set>

namespace warpcheck::triton {

/// The parameters of a kernel. Python does not say which are pointers, tuples or tile sizes, so that is
/// learnt from their uses.
class Signature {
public:
  /// `pointers` names those that earlier passes found to be pointers.
  Signature(Builder &build, Modules &modules, const std::set<std::string> &pointers, const HostFacts &host)
      : build(build), modules(modules), pointers(pointers), host(host) {}

  Value declare(const Parameter &parameter);
  bool isParameter(const Value &value) const;
  /// An item or a field of a parameter, which becomes a parameter of its own. `item.parent` is filled in.
  Value itemOf(const Value &tuple, ParameterItem item);
  /// Notes that `value` is used as a pointer. If it is none yet, it is one in the next pass.
  Value asPointer(Value value);
  void markTile(const Value &size);

  std::set<std::string> pointersFound;

private:
  Value add(const std::string &name, bool isConstexpr, std::optional<Element> type, bool isPointer);

  Builder &build;
  Modules &modules;
  const std::set<std::string> &pointers;
  const HostFacts &host;
  llvm::StringMap<Value> declared;
};

} // namespace warpcheck::triton
