#include "analyzer/support/Sources.h"
#include "analyzer/support/Workers.h"
#include "tests/support/Scratch.h"

#include <gmock/gmock.h>

#include <csignal>

namespace warpcheck::support {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST(Files, WritingGoesThroughLinksAndKeepsPermissions) {
  tests::Scratch scratch;
  std::string path = scratch.write("real", "old");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(path, scratch.root + "/link");
  llvm::cantFail(writeAtomically(scratch.root + "/link", "new"));
  EXPECT_EQ(scratch.read("real"), "new");
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
}

TEST(Files, RelativeOnlyInsideTheFolder) {
  EXPECT_EQ(relativeTo("/a/b/c", "/a"), "b/c");
  EXPECT_EQ(relativeTo("/ab/c", "/a"), "/ab/c");
  EXPECT_EQ(relativeTo("/a", "/"), "a");
}

TEST(Sources, SplitsAtEveryLineEnding) {
  Sources sources;
  sources.set("f", "a\r\nb\n\nc\rd");
  EXPECT_THAT(sources.lines("f"), ElementsAre("a", "b", "", "c", "d"));
}

TEST(Sources, PrintableSpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(printable("\x1b[2J größe \xe9"), "<U+001B>[2J größe <E9>");
}

std::vector<std::string> outcomes(size_t jobs, Limits limits, Job job) {
  std::vector<std::string> all(jobs);
  runInWorkers(jobs, 2, limits, job, [&](size_t index, llvm::Expected<std::string> output) {
    all[index] = output ? *output : llvm::toString(output.takeError());
  });
  return all;
}

TEST(Workers, ACrashCostsOneJob) {
  std::string large(1 << 20, 'x');
  auto all = outcomes(3, {}, [&](size_t index) {
    if (index == 1)
      std::raise(SIGKILL);
    return large;
  });
  EXPECT_THAT(all, ElementsAre(large, StartsWith("crashed"), large));
}

TEST(Workers, OnlyAJobThatIsCutShortGivesItsCheckpoints) {
  std::vector<std::string> heard;
  const auto job = [](size_t index) {
    sendCheckpoint("first");
    sendCheckpoint("second");
    if (index == 1)
      std::raise(SIGKILL);
    return std::string("whole");
  };
  runInWorkers(
      2, 1, {}, job,
      [&](size_t, llvm::Expected<std::string> output) {
        heard.push_back(output ? *output : llvm::toString(output.takeError()));
      },
      [&](size_t, llvm::StringRef checkpoint) { heard.push_back(checkpoint.str()); });
  EXPECT_THAT(heard, ElementsAre("whole", "first", "second", StartsWith("crashed")));
}

TEST(Workers, MemoryIsLimited) {
  if (LLVM_ADDRESS_SANITIZER_BUILD)
    GTEST_SKIP() << "there is no limit under AddressSanitizer";
  auto all =
      outcomes(1, {.bytes = 64 << 20}, [](size_t) { return std::string(256 << 20, 'x').substr(0, 1); });
  EXPECT_THAT(all, ElementsAre("ran out of memory"));
}

} // namespace
} // namespace warpcheck::support
