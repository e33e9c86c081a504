#include "analyzer/command/Database.h"
#include "analyzer/command/DevicePass.h"
#include "analyzer/command/Flags.h"
#include "analyzer/command/Includes.h"
#include "tests/support/Scratch.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::command {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string translated(llvm::StringRef command, llvm::StringRef directory = "/b") {
  auto flags = translateFlags(splitWords(command), directory);
  return flags ? llvm::join(flags->clang, " ") : llvm::toString(flags.takeError());
}

TEST(Flags, KeepsWhatTheParserSees) {
  const std::vector<std::pair<const char *, const char *>> rows{
      {"nvcc -Ia -I b -isystem=/c -isystem d --include-path=e,f",
       "-I/b/a -I/b/b -isystem/c -isystem/b/d -I/b/e -I/b/f"},
      {"ccache /opt/nvcc -DA=1,B -D C -UD --std=c++20", "-DA=1 -DB -DC -UD -std=c++20"},
      {R"(nvcc "-DF(a,b)=a" -DS=\"x,y\" -DL=1\\,2)", R"(-DF(a,b)=a -DS="x,y" -DL=1,2)"},
      {"clang++ -DL=1,2 -Ia,b", "-DL=1,2 -I/b/a,b"},
      {R"(nvcc -Xcompiler "-Wall -DHOST" -Xcompiler=-fPIC,-funsigned-char)", "-DHOST -funsigned-char"},
      {"nvcc -include pre.h -use_fast_math", "--include=pre.h -fgpu-approx-transcendentals"},
      {"nvcc -O3 -compress-mode=size -extended-lambda -Xptxas -Dx -o -Dy -c k.cu", ""},
      {"clang++ -Xclang -load -Xclang p.so -fplugin=p.so -MF deps", ""},
      {"nvcc -DA=2 -Ia -Xcompiler -DA=1,-Ih", "-DA=1 -I/b/h -DA=2 -I/b/a"},
      {"-DA=1,B=2 -DC,D --define-macro E=1,F -Ia,b", "-DA=1 -DB=2 -DC -DD -DE=1 -DF -I/b/a -I/b/b"},
      {"-DTYPES=int,float -DL=1,2", "-DTYPES=int,float -DL=1,2"},
      {"nvcc -rdc true -default-stream per-thread",
       "-Xclang=-fgpu-rdc -DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"},
      {"nvcc -rdc=true -rdc=false -G -dopt on", ""},
      {"nvcc -I", "the compiler flag '-I' needs a value"},
  };
  for (const auto &[command, expected] : rows)
    EXPECT_EQ(translated(command), expected) << command;
}

TEST(Flags, ResponseFiles) {
  tests::Scratch scratch;
  scratch.write("a.rsp", "\xEF\xBB\xBF-I\"/with space\"\r\n@b.rsp");
  scratch.write("b.rsp", "-DB");
  scratch.write("ring.rsp", "-optf ring.rsp");
  EXPECT_EQ(translated("nvcc --options-file a.rsp", scratch.root), "-I/with space -DB");
  EXPECT_THAT(translated("nvcc @ring.rsp", scratch.root), HasSubstr("include each other"));
  EXPECT_THAT(translated("nvcc @gone.rsp", scratch.root), HasSubstr("cannot read the response file"));
}

TEST(DevicePass, TakesTheNewestArchitecture) {
  const std::vector<std::pair<const char *, const char *>> rows{
      {"nvcc -arch=native", "sm_80"},
      {"nvcc -arch sm_75", "sm_75"},
      {"nvcc --generate-code=arch=compute_120,code=[sm_120] -gencode arch=compute_90a,code=sm_90a", "sm_120"},
      {"nvcc -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_90,code=compute_90", "sm_90a"},
      {"nvcc -arch=sm_100f", "sm_100a"},
      {"nvcc -arch=sm_90 -arch=sm_80", "sm_80"},
      {"nvcc -arch=sm_107f", "sm_103a"},
      {"nvcc -arch=sm_130", "sm_121"},
      {"clang++ --offload-arch=sm_70,sm_86", "sm_86"},
  };
  for (const auto &[command, expected] : rows)
    EXPECT_THAT(llvm::cantFail(devicePassCommand({.file = "k.cu", .flags = splitWords(command)})),
                Contains(std::string("--cuda-gpu-arch=") + expected));
}

TEST(Architecture, AllDependsOnTheToolkit) {
  const auto numbers = [](unsigned version) {
    return llvm::to_vector(
        llvm::map_range(Architecture::all(version, true), std::mem_fn(&Architecture::number)));
  };
  EXPECT_THAT(numbers(11080), ElementsAre(35, 50, 60, 70, 80, 90));
  EXPECT_THAT(numbers(13000), ElementsAre(75, 80, 90, 100, 110, 120));
}

TEST(Database, TellsCudaUnitsByLanguageThenByName) {
  EXPECT_TRUE(isCuda({.file = "k.cu", .flags = {"nvcc"}}));
  EXPECT_TRUE(isCuda({.file = "k.cpp", .flags = {"nvcc", "-x", "cu"}}));
  EXPECT_FALSE(isCuda({.file = "k.cpp", .flags = {"nvcc"}}));
  EXPECT_FALSE(isCuda({.file = "k.cu", .flags = {"hipcc", "-xhip"}}));
}

std::vector<std::string> openingsOf(const Unit &unit) {
  std::vector<std::string> texts;
  for (const Includes::Opening &opening : Includes().openings(unit))
    texts.push_back(opening.text + (opening.endsInLibrary ? "library" : ""));
  return texts;
}

TEST(Includes, OpeningsFollowLeadingLinesIntoHeaders) {
  tests::Scratch scratch;
  const std::string header =
      scratch.write("a.h", "/* a */\n#ifndef A\n#define A\n#include <b.h>\nint a;\n#endif\n");
  scratch.write("include/b.h", "#pragma once\n#include \"c.h\"\n");
  const std::string last = scratch.write("include/c.h", "");
  const Unit unit{.file = scratch.write(
                      "k.cu", "// k\n#define N 1\n# include \"a.h\"\n#include <d>\nint k;\n#include <e>\n"),
                  .flags = {"-Iinclude"},
                  .directory = scratch.root};
  const std::string own = "#define N 1\n#include \"" + header + "\"\n";
  EXPECT_THAT(openingsOf(unit),
              ElementsAre("#define N 1\n#include <b.h>\nlibrary", own, own + "#include <d>\nlibrary"));
  EXPECT_TRUE(Includes().reaches(unit, last));
}

TEST(Includes, OpeningsStopWhereOrderCouldMatter) {
  tests::Scratch scratch;
  scratch.write("unguarded.h", "int a;\n");
  scratch.write("ring.h", "#pragma once\n#include \"back.h\"\n");
  scratch.write("back.h", "#pragma once\nint b;\n#include \"ring.h\"\n");
  for (const char *line :
       {"#undef N", "#if 1", "#include \"unguarded.h\"", "#include NAME", "#define N \\", "#include <a> /*"})
    EXPECT_THAT(openingsOf({.file = scratch.write("k.cu", line + std::string("\n#include <b>\n"))}),
                IsEmpty())
        << line;
  EXPECT_THAT(openingsOf({.file = scratch.write("k.cu", "#include \"ring.h\"\n")}),
              ElementsAre(testing::HasSubstr("ring.h")));
}

} // namespace
} // namespace warpcheck::command
