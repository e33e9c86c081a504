#pragma once

#include "analyzer/model/Options.h"
#include "analyzer/report/Finding.h"
#include "checkers/sync/Classifier.h"

namespace warpcheck::checkers::sync {

/// The parts that the messages of the synchronization checks are made of.
class Phrases {
public:
  Phrases(const model::Kernel &kernel, const Options &options) : kernel(kernel), options(options) {}

  /// The innermost place in the user's code.
  report::Location place(SiteId site) const;
  report::Location placeOfOp(OpId op) const { return place(kernel.ops[op].site); }
  /// "'tile'", or for a part of a buffer, what the line of `op` calls it.
  std::string object(const simt::Element &element, OpId op = kNone) const;
  /// "tile[3][0]", or "empty[q] (byte 4112 of smem)".
  std::string element(const simt::Element &element, OpId op = kNone) const;
  /// "thread (32,0,0)", with its block if a cluster ran.
  static std::string thread(const simt::Endpoint &endpoint, const simt::Witness &witness);
  /// " in iteration 1", or nothing outside loops.
  std::string iteration(const simt::Endpoint &endpoint) const;
  /// "the block barrier", "the shuffle"
  std::string synchronization(OpId op) const;
  /// What an asynchronous operation starts: "copy", "product"
  std::string unit(OpId id) const;

  report::Finding start(std::string rule, SiteId site, std::string message) const;
  /// Adds a note at `op`, and the calls that lead there.
  void note(report::Finding &finding, OpId op, std::string message) const;
  void addAccesses(report::Finding &finding, const simt::Conflict &conflict) const;
  void addLaunch(report::Finding &finding, const simt::Witness &witness) const;
  /// Adds the launch, the bug's other conflicts and its repair.
  void finish(report::Finding &finding, const Bug &bug) const;

  const model::Kernel &kernel;
  const Options &options;

private:
  /// Empty where the object's own name says as much.
  llvm::StringRef subject(const simt::Element &element, OpId op) const;
};

} // namespace warpcheck::checkers::sync
