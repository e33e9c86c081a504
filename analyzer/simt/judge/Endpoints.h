#pragma once

#include "analyzer/simt/exec/Trace.h"
#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::simt {

inline Endpoint endpointOf(const Trace &trace, const Access &access, unsigned lane) {
  const uint32_t thread = access.firstThread + lane;
  return {access.op,
          thread / trace.threadsPerBlock,
          thread % trace.threadsPerBlock,
          access.iterations,
          access.writes,
          access.completion != Completion::Immediate};
}

inline Endpoint endpointOf(const Trace &trace, Moment moment) {
  Endpoint endpoint{moment.op, moment.thread / trace.threadsPerBlock, moment.thread % trace.threadsPerBlock};
  const auto &own = trace.steps[moment.thread / kWarpSize];
  const auto step = std::ranges::lower_bound(own, moment.time, {}, &Step::time);
  if (step != own.end() && step->op == moment.op)
    endpoint.iterations = step->iterations;
  return endpoint;
}

} // namespace warpcheck::simt
