#include "analyzer/command/Flags.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace warpcheck::command {
namespace {

using llvm::StringRef;

enum class Action : uint8_t {
  Folder,
  Macro,
  Header,
  Standard,
  Verbatim,
  Architectures,
  Language,
  Toolkit,
  ResponseFile,
  HostFlags,
  Drop,
};

/// An option with a value, which follows as the next word, after '=', or directly if `joins`.
struct Option {
  llvm::StringLiteral name;
  Action action;
  llvm::StringLiteral clang = "";
  bool joins = false;
};

constexpr std::array kOptions{
    Option{"-I", Action::Folder, "-I", true},
    Option{"--include-path", Action::Folder, "-I"},
    Option{"--include-directory", Action::Folder, "-I"},
    Option{"-isystem", Action::Folder, "-isystem", true},
    Option{"--system-include", Action::Folder, "-isystem"},
    Option{"-iquote", Action::Folder, "-iquote", true},
    Option{"-idirafter", Action::Folder, "-idirafter", true},
    Option{"--sysroot", Action::Folder, "--sysroot="},
    Option{"--gcc-toolchain", Action::Folder, "--gcc-toolchain="},
    Option{"--gcc-install-dir", Action::Folder, "--gcc-install-dir="},
    Option{"-D", Action::Macro, "-D", true},
    Option{"--define-macro", Action::Macro, "-D"},
    Option{"-U", Action::Macro, "-U", true},
    Option{"--undefine-macro", Action::Macro, "-U"},
    Option{"-include", Action::Header, "--include="},
    Option{"--include", Action::Header, "--include="},
    Option{"--pre-include", Action::Header, "--include="},
    Option{"-imacros", Action::Header, "--imacros="},
    Option{"-std", Action::Standard},
    Option{"--std", Action::Standard},
    Option{"-stdlib", Action::Verbatim, "-stdlib="},
    Option{"-ftemplate-depth", Action::Verbatim, "-ftemplate-depth="},
    Option{"--ftemplate-depth", Action::Verbatim, "-ftemplate-depth="},
    Option{"-fbracket-depth", Action::Verbatim, "-fbracket-depth="},
    Option{"-fconstexpr-depth", Action::Verbatim, "-fconstexpr-depth="},
    Option{"-fconstexpr-steps", Action::Verbatim, "-fconstexpr-steps="},
    Option{"-arch", Action::Architectures},
    Option{"--gpu-architecture", Action::Architectures},
    Option{"-gencode", Action::Architectures},
    Option{"--generate-code", Action::Architectures},
    Option{"--cuda-gpu-arch", Action::Architectures},
    Option{"--offload-arch", Action::Architectures},
    Option{"-x", Action::Language, "", true},
    Option{"--x", Action::Language},
    Option{"--cuda-path", Action::Toolkit},
    Option{"--options-file", Action::ResponseFile},
    Option{"-optf", Action::ResponseFile},
    Option{"-Xcompiler", Action::HostFlags},
    Option{"--compiler-options", Action::HostFlags},
    // The values of these can look like options.
    Option{"-Xptxas", Action::Drop},
    Option{"--ptxas-options", Action::Drop},
    Option{"-Xlinker", Action::Drop},
    Option{"--linker-options", Action::Drop},
    Option{"-Xnvlink", Action::Drop},
    Option{"--nvlink-options", Action::Drop},
    Option{"-Xfatbin", Action::Drop},
    Option{"-Xcudafe", Action::Drop},
    Option{"-Xcicc", Action::Drop},
    Option{"-Xcuda-ptxas", Action::Drop},
    Option{"-Xclang", Action::Drop},
    Option{"-mllvm", Action::Drop},
    Option{"-o", Action::Drop},
};

/// Options without a value, and what Clang is told for each.
constexpr std::array<std::pair<llvm::StringLiteral, llvm::StringLiteral>, 13> kSwitches{{
    {"-use_fast_math", "-fgpu-approx-transcendentals"},
    {"--use_fast_math", "-fgpu-approx-transcendentals"},
    {"-rdc=true", "-Xclang=-fgpu-rdc"},
    {"--relocatable-device-code=true", "-Xclang=-fgpu-rdc"},
    {"-dc", "-Xclang=-fgpu-rdc"},
    {"--device-c", "-Xclang=-fgpu-rdc"},
    {"-fgpu-rdc", "-Xclang=-fgpu-rdc"},
    {"-fno-exceptions", "-fno-exceptions"},
    {"-fno-rtti", "-fno-rtti"},
    {"-fsigned-char", "-fsigned-char"},
    {"-funsigned-char", "-funsigned-char"},
    {"-fms-extensions", "-fms-extensions"},
    {"-fno-char8_t", "-fno-char8_t"},
}};

/// Response files may name each other in a ring.
constexpr unsigned kMostNestedLists = 256;

/// nvcc takes lists separated by commas; a comma after a backslash, or inside quotes or brackets, stays.
std::vector<std::string> splitList(StringRef list) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool quoted = false;
  for (char byte : list) {
    quoted ^= byte == '"';
    depth +=
        static_cast<int>(StringRef("(<{").contains(byte)) - static_cast<int>(StringRef(")>}").contains(byte));
    if (byte == ',' && items.back().ends_with('\\'))
      items.back().back() = ',';
    else if (byte == ',' && depth <= 0 && !quoted)
      items.emplace_back();
    else
      items.back() += byte;
  }
  std::erase(items, "");
  return items;
}

class Translator {
public:
  Translator(StringRef directory, llvm::vfs::FileSystem &files) : directory(directory), files(files) {}

  llvm::Error read(llvm::ArrayRef<std::string> words) {
    if (++lists > kMostNestedLists)
      return support::failure("the command's response files include each other");
    while (!words.empty())
      if (llvm::Error error = readOne(words))
        return error;
    return llvm::Error::success();
  }

  Flags flags;

private:
  llvm::Error readOne(llvm::ArrayRef<std::string> &words) {
    StringRef word = words.consume_front();
    if (word.consume_front("@"))
      return readResponseFile(word);
    if (!word.starts_with("-") && llvm::sys::path::stem(word) == "nvcc" && flags.compiler.empty())
      flags.compiler = word;
    for (auto [name, clang] : kSwitches)
      if (word == name)
        flags.clang.push_back(clang.str());
    for (const Option &option : kOptions) {
      StringRef value = word;
      if (!value.consume_front(option.name))
        continue;
      if (value.empty() && words.empty())
        return support::failure("the compiler flag '" + word + "' needs a value");
      if (value.empty())
        return apply(option, words.consume_front());
      if (value.consume_front("=") || option.joins)
        return apply(option, value);
    }
    return llvm::Error::success();
  }

  llvm::Error apply(const Option &option, StringRef value) {
    switch (option.action) {
    case Action::Folder:
      for (const std::string &folder : itemsOf(value))
        flags.clang.push_back(option.clang.str() + absolute(folder));
      break;
    case Action::Macro:
      for (const std::string &macro : itemsOf(value))
        flags.clang.push_back(option.clang.str() + macro);
      break;
    case Action::Header:
      for (const std::string &header : itemsOf(value))
        flags.clang.push_back(option.clang.str() +
                              (files.exists(absolute(header)) ? absolute(header) : header));
      break;
    case Action::Standard: flags.clang.push_back(("-std=" + value).str()); break;
    case Action::Verbatim: flags.clang.push_back((option.clang + value).str()); break;
    case Action::Architectures: readArchitectures(value); break;
    case Action::Language: flags.language = value; break;
    case Action::Toolkit: flags.cudaPath = absolute(value); break;
    case Action::ResponseFile:
      for (const std::string &path : splitList(value))
        if (llvm::Error error = readResponseFile(path))
          return error;
      break;
    case Action::HostFlags: return read(splitWords(llvm::join(splitList(value), " ")));
    case Action::Drop: break;
    }
    return llvm::Error::success();
  }

  std::vector<std::string> itemsOf(StringRef value) const {
    if (flags.compiler.empty() && !value.empty())
      return {value.str()};
    return splitList(value);
  }

  /// In "arch=compute_80,code=[sm_80,sm_86]" only the first part decides what the source sees.
  void readArchitectures(StringRef value) {
    if (size_t start = value.find("arch="); start != StringRef::npos)
      value = value.drop_front(start).split('=').second.split(',').first;
    for (StringRef name : llvm::split(value, ','))
      if (auto architecture = Architecture::parse(name.trim("\"'\\")))
        flags.architectures.push_back(*architecture);
  }

  llvm::Error readResponseFile(StringRef name) {
    std::string path = absolute(name);
    auto buffer = files.getBufferForFile(path);
    if (!buffer)
      return support::failure("cannot read the response file " + path + ": " + buffer.getError().message());
    StringRef text = (*buffer)->getBuffer();
    if (text.contains('\0'))
      return support::failure("the response file " + path + " is binary or UTF-16; save it as UTF-8");
    text.consume_front(support::kByteOrderMark);
    return read(splitWords(text));
  }

  std::string absolute(StringRef path) const {
    llvm::SmallString<256> result(path);
    llvm::sys::path::make_absolute(directory, result);
    llvm::sys::path::remove_dots(result);
    return result.str().str();
  }

  StringRef directory;
  llvm::vfs::FileSystem &files;
  unsigned lists = 0;
};

} // namespace

std::vector<std::string> splitWords(StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<Flags> translateFlags(llvm::ArrayRef<std::string> arguments, StringRef directory,
                                     llvm::vfs::FileSystem &files) {
  Translator translator(directory, files);
  if (llvm::Error error = translator.read(arguments))
    return error;
  return std::move(translator.flags);
}

} // namespace warpcheck::command
