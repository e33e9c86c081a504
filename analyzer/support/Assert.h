#pragma once

#include <source_location>

namespace warpcheck::support {

[[noreturn]] void failAssertion(const char *invariant, std::source_location place);

/// Stays on in every build: a broken invariant then costs one unit and says so, where it could otherwise turn
/// into a wrong `checked`.
inline void assertThat(bool holds, const char *invariant,
                       std::source_location place = std::source_location::current()) {
  if (!holds) [[unlikely]]
    failAssertion(invariant, place);
}

} // namespace warpcheck::support
