#pragma once

#include "analyzer/support/Files.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>

namespace warpcheck::triton {

inline constexpr const char *kImports = "import triton\nimport triton.language as tl\n";

/// A scratch copy of a folder of test data.
class Workspace : public testing::Test {
protected:
  explicit Workspace(const char *original) : original(original) {}

  void SetUp() override {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("triton", path));
    folder = path.str().str();
    std::filesystem::copy(original, folder, std::filesystem::copy_options::recursive);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  report::UnitResult analyze(const std::string &name = "kernels.py") {
    return tests::analyzeFile({.file = folder / name}, {});
  }
  report::UnitResult analyzeText(const std::string &text) {
    std::ofstream(folder / "text.py", std::ios::binary) << text;
    return analyze("text.py");
  }
  std::string textOf(const std::string &name) {
    return llvm::cantFail(support::readSource((folder / name).string()));
  }

  /// Every kernel is checked in full, with a finding on each line that ends in "# wraps" and on no other.
  report::UnitResult expectMarkedLines(const std::string &name) {
    std::multiset<uint32_t> marked;
    std::ifstream file(folder / name);
    uint32_t number = 1;
    for (std::string line; std::getline(file, line); ++number)
      if (line.ends_with("# wraps"))
        marked.insert(number);
    report::UnitResult result = analyze(name);
    std::multiset<uint32_t> reported;
    for (const report::Finding &finding : result.findings)
      reported.insert(finding.location.line);
    EXPECT_THAT(result.errors, testing::IsEmpty());
    EXPECT_EQ(reported, marked);
    for (const report::KernelVerdict &kernel : result.kernels)
      EXPECT_EQ(kernel.status, report::Status::Checked) << kernel.name << ": " << reasonOf(kernel);
    return result;
  }

  const char *original;
  std::filesystem::path folder;
};

} // namespace warpcheck::triton
