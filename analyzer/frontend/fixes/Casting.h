#pragma once

#include "analyzer/frontend/fixes/Widening.h"

namespace warpcheck::frontend {

/// Writes the casts of a widening: those that start it, those that keep the signedness of a comparison, a
/// quotient or a call, and those that give a value its old type and bits back where the widening ends.
void addCasts(const ValueFlow &flow, OwnFiles &files, const Widening &widening, Rewrite &rewrite);

} // namespace warpcheck::frontend
