#pragma once

#include "analyzer/model/Kernel.h"

namespace warpcheck::model {

/// Turns `(mulhi(n, multiplier) + n) >> shift` and its variants into `n / divisor`, where all three come with
/// the arguments and a remainder `n - quotient * divisor` shows that they belong together. The host is
/// trusted to have derived them correctly: no solver can reason about the product.
void restoreDivisions(Kernel &kernel);

} // namespace warpcheck::model
