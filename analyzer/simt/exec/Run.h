#pragma once

#include "analyzer/simt/exec/Events.h"
#include "analyzer/simt/exec/Navigator.h"
#include "analyzer/simt/exec/Setup.h"
#include "analyzer/simt/exec/Trace.h"

namespace warpcheck::simt {

/// Runs one block, or one cluster, down one path: concrete threads, symbolic data, a warp at a time. It fills
/// `trace`, which starts empty. With `peeksFail`, an mbarrier test that no loop repeats finds the phase open.
End run(const Setup &setup, Navigator &navigator, Observer &observer, Path &path, Trace &trace,
        bool peeksFail);

} // namespace warpcheck::simt
