#pragma once

#include "analyzer/pairs/shared/Sites.h"

namespace warpcheck::proof {

/// An access that is not proved to stay within its object.
struct Overrun {
  Site site;
  Term condition;
  /// Data, an unknown size, or a limit on the arguments that nobody states may keep it inside.
  bool isTrusted = false;
  /// Arguments can take it any distance, so some that the launch allows are not meant.
  bool isUnlimited = false;
  bool isLead = false;   ///< the code alone says where it goes
  bool isStated = false; ///< and no unspoken limit on the inputs would keep it inside
};

/// One for each such operation.
std::vector<Overrun> findOverruns(Team &team, llvm::ArrayRef<Site> sites);

} // namespace warpcheck::proof
