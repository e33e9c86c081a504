#pragma once

#include "analyzer/unwritten/Thread.h"

namespace warpcheck::unwritten {

/// Does the collective that the hindmost lanes of a warp wait at, lane by lane. False if none waits at one.
bool meetInWarp(const model::Kernel &kernel, llvm::MutableArrayRef<Thread> lanes);

/// Lets all threads pass the barrier that they wait at. False if it is not one of the whole block.
bool meetInBlock(const model::Kernel &kernel, llvm::MutableArrayRef<Thread> threads);

} // namespace warpcheck::unwritten
