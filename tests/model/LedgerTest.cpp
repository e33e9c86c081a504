#include "analyzer/model/Limits.h"
#include "analyzer/model/Obligations.h"
#include "analyzer/support/Files.h"

#include <gmock/gmock.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::model {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

TEST(Ledger, ALimitRecordsItselfOnlyWhereItIsReached) {
  Ledger ledger;
  const auto place = [] { return Location{"k.cu", 7, 1}; };
  EXPECT_TRUE(ledger.allows(limits::kOpenIterations, 2, place));
  EXPECT_FALSE(ledger.has(Reason::LoopCut));
  EXPECT_FALSE(ledger.allows(limits::kOpenIterations, 3, place));
  EXPECT_THAT(std::vector(ledger.begin(), ledger.end()), ElementsAre(Entry{Reason::LoopCut, "3", place()}));
  EXPECT_FALSE(ledger.hasGap());
  EXPECT_FALSE(ledger.allows(limits::kLaunches, 1000));
  EXPECT_TRUE(ledger.hasGap());
}

TEST(Obligations, WhatStaysOpenIsAGap) {
  const Kernel kernel{.ops = {{.kind = OpKind::Barrier}, {.kind = OpKind::Barrier}}};
  Obligations obligations;
  obligations.open(0);
  obligations.open(1);
  obligations.close(0, Closure::Exact);
  Ledger ledger;
  obligations.settle(kernel, ledger);
  EXPECT_THAT(std::vector(ledger.begin(), ledger.end()),
              ElementsAre(Field(&Entry::reason, Reason::Unreached)));

  obligations.close(1, Closure::Unreachable);
  Ledger closed;
  obligations.settle(kernel, closed);
  EXPECT_FALSE(closed.hasGap());
}

std::string page() { return llvm::cantFail(support::readText(WARPCHECK_SOURCE_DIR "/docs/bounds.md")); }

TEST(BoundsPage, HasEachReasonAsTheTableWeighsIt) {
  for (const auto &[weight, head] : {std::pair(Weight::Assumption, "| Assumption | Reads | Meaning |"),
                                     {Weight::Bound, "| Bound | Reads | Meaning |"},
                                     {Weight::Gap, "| Gap | Reads | What to do |"}}) {
    std::string table = std::string(head) + "\n|---|---|---|\n";
    for (const ReasonTraits &reason : allReasons()) {
      const bool hasDetail = llvm::StringRef(reason.message).contains("{0}");
      if (reason.weight == weight)
        table += llvm::formatv("| `{0}` | `{1}` | {2} |\n", reason.id,
                               messageOf({reason.reason, hasDetail ? "..." : ""}), reason.explanation);
    }
    EXPECT_THAT(page(), HasSubstr(table + "\n"));
  }
}

TEST(BoundsPage, HasEachLimit) {
  std::string table = "| Limit | Number | Entry |\n|---|---|---|\n";
  for (const Limit *limit : limits::all())
    table += limit->describe() + "\n";
  EXPECT_THAT(page(), HasSubstr(table + "\n"));
}

} // namespace
} // namespace warpcheck::model
