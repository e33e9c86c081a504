#include "tests/kernels/ReferenceKernel.h"

#include <llvm/ADT/StringRef.h>

#include <fstream>
#include <map>

namespace warpcheck::tests {
namespace {

ReferenceKernel read(const std::filesystem::path &path) {
  ReferenceKernel kernel{.path = path};
  std::map<std::string, ReferenceKernel::Expectation> byMark;
  std::ifstream file(path);
  unsigned number = 0;
  for (std::string text; std::getline(file, text);) {
    ++number;
    llvm::StringRef line = text;
    kernel.hasFixedForm |= line.starts_with("#") && line.contains("FIXED");
    if (line.consume_front("#include \""))
      kernel.includes.push_back("#include \"" + path.parent_path().string() + "/" + line.str());
    else if (line.starts_with("#include"))
      kernel.includes.push_back(text);
    else if (line.consume_front("// arch: "))
      kernel.architecture = line.trim();
    else if (line.consume_front("// partial: "))
      kernel.gap = line.trim();
    else if (line.starts_with("// needs its launch: "))
      kernel.needsItsLaunch = true;
    else if (line == "// proved")
      kernel.isProved = true;
    else if (line.consume_front("// unit: "))
      kernel.publicationUnit = std::stoul(line.str());
    if (const llvm::StringRef mark = line.split("// expect").second.trim(); mark.contains(": ")) {
      ReferenceKernel::Expectation &expectation = byMark[mark.str()];
      expectation.rule = mark.split(": ").second.split(' ').first;
      expectation.isNote = mark.starts_with("note");
      expectation.lines.insert(number);
    }
  }
  for (const auto &[mark, expectation] : byMark)
    kernel.expected.push_back(expectation);
  return kernel;
}

} // namespace

std::string combine(const std::vector<const ReferenceKernel *> &kernels) {
  std::string headers;
  std::string bodies;
  for (const ReferenceKernel *kernel : kernels) {
    for (const std::string &line : kernel->includes)
      headers += line + "\n";
    bodies += "namespace kernel" + std::to_string(bodies.size()) + " {\n#include \"" + kernel->path.string() +
              "\"\n}\n";
  }
  return headers + bodies;
}

const std::vector<ReferenceKernel> &referenceKernels() {
  static const std::vector<ReferenceKernel> kKernels = [] {
    std::set<std::filesystem::path> paths;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(WARPCHECK_SOURCE_DIR "/kernels"))
      // Those in gaps/ need the command line's options, so doors-verdicts runs them.
      if (entry.path().extension() == ".cu" && entry.path().parent_path().filename() != "gaps")
        paths.insert(std::filesystem::canonical(entry.path()));
    std::vector<ReferenceKernel> kernels;
    kernels.reserve(paths.size());
    for (const std::filesystem::path &path : paths)
      kernels.push_back(read(path));
    return kernels;
  }();
  return kKernels;
}

} // namespace warpcheck::tests
