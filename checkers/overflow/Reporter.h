#pragma once

#include "analyzer/ranges/Witness.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::checkers::overflow {

/// Puts candidates and their witnesses into words, and ranks them by the memory that a wrap takes.
class Reporter {
public:
  Reporter(const ranges::Dataflow &flow, const Options &options)
      : kernel(flow.kernel), flow(flow), options(options) {}

  /// Adds the candidate to the products and the culprits of `finding`. The first gives it its place.
  void add(report::Finding &finding, const ranges::Candidate &candidate,
           const ranges::Witness &witness) const;

  report::Location placeOf(model::OpId op) const;

private:
  report::Product describe(const ranges::Candidate &candidate, const ranges::Witness &witness) const;
  std::string nameOf(model::OpId value, const char *otherwise) const;
  std::string problem(const ranges::Candidate &candidate, const model::Launch *launch) const;
  std::string shape(const ranges::Candidate &candidate, const ranges::Witness &witness) const;
  std::string size(const ranges::Witness &witness) const;

  const model::Kernel &kernel;
  const ranges::Dataflow &flow;
  const Options &options;
};

} // namespace warpcheck::checkers::overflow
