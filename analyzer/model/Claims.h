#pragma once

namespace warpcheck::model {

/// A limit on an index that is more than this many times its array was stated for something else.
inline constexpr int kNearCapacities = 4;

/// What is proved of a kernel's shared memory, for all inputs that its ledger's assumptions allow.
struct Claims {
  bool hasNoRace = false;
  bool meetsUniformly = false; ///< at every barrier and warp collective
  bool staysInBounds = false;

  static Claims all() { return {true, true, true}; }
  bool coversOrder() const { return hasNoRace && meetsUniformly; }
  bool isWhole() const { return coversOrder() && staysInBounds; }

  Claims &operator&=(const Claims &other) {
    hasNoRace &= other.hasNoRace;
    meetsUniformly &= other.meetsUniformly;
    staysInBounds &= other.staysInBounds;
    return *this;
  }
};

} // namespace warpcheck::model
