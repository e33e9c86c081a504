#pragma once

#include "analyzer/simt/judge/Prover.h"
#include "analyzer/simt/judge/Shadow.h"

namespace warpcheck::simt {

/// Adds the conflicts among the trace's accesses to the hazards. Addresses that are constant, or differ by
/// constants, are compared exactly. Others are compared under sample inputs, and for a few pairs of threads
/// under all inputs. The solver is asked per pair of operations, never per pair of accesses.
void findRaces(const Context &context, Path &path, const Trace &trace);

/// Adds the trace's accesses that lie outside their objects.
void findOutOfBounds(const Context &context, Path &path, const Trace &trace);

/// The conflict between two touches, with what lies between them in the program.
Conflict describeConflict(const Context &context, const Trace &trace, Touch a, Touch b);

} // namespace warpcheck::simt
