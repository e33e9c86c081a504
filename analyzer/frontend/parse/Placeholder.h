#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpcheck::frontend {

/// A name that a missing header would have declared, and what its use shows it to be. The next parse declares
/// it, so that the code around it compiles. warpcheck_absent.h says what each kind then means.
struct Placeholder {
  /// Where the uses of one name differ, the last of these wins.
  enum class Kind : uint8_t {
    Variable,
    Function,
    Procedure,
    Namespace,
    Type,
    ElementType,
    Nothing,
    Specifier,
    NothingCalled
  };

  Kind kind = Kind::Variable;
  std::string scope; ///< a qualified namespace, or the plain name of a class
  std::string name;
  bool isMember = false;
  bool isStatic = false;  ///< a member that is named through its class
  std::string standIn;    ///< for a member of a stand-in's class, its header, which has to come after it
  std::string parameters; ///< of its template, if it is given arguments

  bool operator==(const Placeholder &) const = default;
};

/// The source text that declares them.
std::string declarationsOf(std::vector<Placeholder> placeholders);

} // namespace warpcheck::frontend
