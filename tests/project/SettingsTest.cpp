#include "analyzer/project/ConfigFile.h"
#include "tests/support/Scratch.h"

#include <gmock/gmock.h>

namespace warpcheck::project {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Config : public testing::Test {
protected:
  /// Returns the error, if any.
  std::string read(llvm::StringRef text) {
    return llvm::toString(readConfigFile(scratch.write("[odd]/.warpcheck.yaml", text), settings));
  }

  tests::Scratch scratch;
  Settings settings;
};

TEST_F(Config, AsWindowsSavesIt) {
  ASSERT_EQ(
      read("\xEF\xBB\xBF# gr\xf6\xdf\r\nversion: 1\r\nassume:\r\n  - n <= 4096\r\nfail-on-partial: yes\r\n"),
      "");
  EXPECT_THAT(settings.options.assumptions, ElementsAre("n <= 4096"));
  EXPECT_TRUE(settings.failOnPartial);
}

TEST_F(Config, Shapes) {
  ASSERT_EQ(read("block:\n  a: 64\n  b: [32, 8]\n  c: [[32], [64, 2]]\n  d: 16,16\n"), "");
  const auto &blocks = settings.options.kernelBlocks;
  EXPECT_THAT(blocks.at("a"), ElementsAre(Shape{64, 1, 1}));
  EXPECT_THAT(blocks.at("b"), ElementsAre(Shape{32, 8, 1}));
  EXPECT_THAT(blocks.at("c"), ElementsAre(Shape{32, 1, 1}, Shape{64, 2, 1}));
  EXPECT_THAT(blocks.at("d"), ElementsAre(Shape{16, 16, 1}));
}

TEST_F(Config, ChecksSelectOrTakeAway) {
  ASSERT_EQ(read("checks: -warpcheck-scratch-*"), "");
  EXPECT_THAT(settings.options.disabledRules, ElementsAre("scratch-aliasing", "scratch-reuse"));
  ASSERT_EQ(read("checks: [shared-*, -shared-bounds]"), "");
  EXPECT_TRUE(settings.options.enabled("shared-race"));
  EXPECT_FALSE(settings.options.enabled("shared-bounds") || settings.options.enabled("stride-overflow"));
}

TEST_F(Config, ExclusionsAreRelativeToTheFile) {
  ASSERT_EQ(read("exclude: [vendor/, '*_test.cu']"), "");
  std::string root = scratch.root + "/[odd]";
  EXPECT_TRUE(settings.excludes(root + "/vendor/deep/k.cu"));
  EXPECT_TRUE(settings.excludes(root + "/src/k_test.cu"));
  EXPECT_FALSE(settings.excludes(root + "/vendored.cu"));
}

TEST_F(Config, ErrorsGiveTheirLine) {
  const std::vector<std::pair<const char *, const char *>> rows{
      {"version: 1\nchekcs: a\n", ":2: unknown key 'chekcs'; did you mean 'checks'?"},
      {"version: 2\n", ":1: this warpcheck reads version 1"},
      {"budget: 1\nbudget: 2\n", ":2: the key 'budget' is given twice"},
      {"assume:\n  - n < 1\n  - n <\n", ":3: bad value 'n <' for assume"},
      {"block: 2048\n", "at most 1024 threads"},
      {"checks: shared-rase\n", "no check matches"},
      {"budget: [1, 2]\n", "expected a single value"},
      {"- a\n", "expected 'key: value'"},
      {"arch: [sm_80\n", ".warpcheck.yaml:"},
  };
  for (const auto &[text, expected] : rows)
    EXPECT_THAT(read(text), HasSubstr(expected));
}

TEST(Size, Units) {
  EXPECT_EQ(llvm::cantFail(parseSize("4096")), 4096U);
  EXPECT_EQ(llvm::cantFail(parseSize("1.5 KiB")), 1536U);
  EXPECT_EQ(llvm::cantFail(parseSize("80GB")), 80'000'000'000U);
  for (const char *bad : {"", "0", "-1", "GiB", "1XB", "1.2.3", "99999999999TiB"})
    EXPECT_TRUE(llvm::errorToBool(parseSize(bad).takeError())) << bad;
}

} // namespace
} // namespace warpcheck::project
