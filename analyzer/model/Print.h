#pragma once

#include "analyzer/model/Kernel.h"

namespace warpcheck::model {

/// The kernel as text, for people who debug the analyzer. The format may change.
std::string toString(const Kernel &kernel);

} // namespace warpcheck::model
