#include "analyzer/command/Flags.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/StringSaver.h>

#include <map>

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
  Setting,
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
  llvm::StringLiteral clang = ""; ///< or, of a setting, its name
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
    // Of these the last value counts.
    Option{"-arch", Action::Setting, "arch"},
    Option{"--gpu-architecture", Action::Setting, "arch"},
    Option{"-rdc", Action::Setting, "rdc"},
    Option{"--relocatable-device-code", Action::Setting, "rdc"},
    Option{"-default-stream", Action::Setting, "default-stream"},
    Option{"--default-stream", Action::Setting, "default-stream"},
    Option{"-dopt", Action::Setting, "dopt"},
    Option{"--dopt", Action::Setting, "dopt"},
    // These add up.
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
    Option{"-ccbin", Action::Drop},
    Option{"--compiler-bindir", Action::Drop},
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

constexpr llvm::StringLiteral kRelocatable = "-Xclang=-fgpu-rdc";
constexpr llvm::StringLiteral kDebug = "-D__CUDACC_DEBUG__";

/// Options without a value, and what Clang is told for each.
constexpr auto kSwitches = std::to_array<std::pair<llvm::StringLiteral, llvm::StringLiteral>>({
    {"-use_fast_math", "-fgpu-approx-transcendentals"},
    {"--use_fast_math", "-fgpu-approx-transcendentals"},
    {"-dc", kRelocatable},
    {"--device-c", kRelocatable},
    {"-fgpu-rdc", kRelocatable},
    {"-G", kDebug},
    {"--device-debug", kDebug},
    {"-ewp", "-D__CUDACC_EWP__"},
    {"--extensible-whole-program", "-D__CUDACC_EWP__"},
    {"-noeh", "-fno-exceptions"},
    {"--no-exceptions", "-fno-exceptions"},
    // The host compiler preprocesses the device pass too. Clang ignores -fopenmp there; this is GCC's value.
    {"-fopenmp", "-D_OPENMP=201511"},
    {"-fopenmp", "-pthread"},
});

/// The host compiler's options without a value that Clang takes as they are.
constexpr auto kHostSwitches = std::to_array<llvm::StringLiteral>(
    {"-fexceptions", "-fno-exceptions", "-frtti", "-fno-rtti", "-fsigned-char", "-funsigned-char",
     "-fms-extensions", "-fchar8_t", "-fno-char8_t", "-pthread", "-msse3", "-mssse3", "-msse4.1", "-msse4.2",
     "-mavx", "-mavx2", "-mavx512f", "-mfma", "-mf16c"});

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

/// Whether "A=1,B=2" or "A,B" is meant as several macros, where "PAIR=1,2" is one.
bool listsMacros(llvm::ArrayRef<std::string> items) {
  const auto defines = [](StringRef item) {
    StringRef name = item.take_while([](char byte) { return llvm::isAlnum(byte) || byte == '_'; });
    return !name.empty() && item.drop_front(name.size()).starts_with("=");
  };
  return items.empty() || !StringRef(items.front()).contains('=') || llvm::all_of(items, defines);
}

std::vector<std::string> wordsInVariable(StringRef name) {
  return splitWords(llvm::sys::Process::GetEnv(name).value_or(""));
}

class Translator {
public:
  Translator(StringRef directory, llvm::vfs::FileSystem &files) : directory(directory), files(files) {}

  llvm::Expected<Flags> translate(std::vector<std::string> words) && {
    const auto isProgram = [](StringRef word) { return !word.starts_with("-") && !word.starts_with("@"); };
    const auto nvcc = llvm::find_if(
        words, [&](StringRef word) { return isProgram(word) && llvm::sys::path::stem(word) == "nvcc"; });
    if (nvcc != words.end()) {
      flags.compiler = *nvcc;
      reader = Reader::Nvcc;
    } else if (!words.empty() && isProgram(words.front())) {
      reader = Reader::Other;
    }
    if (reader != Reader::Other) {
      std::vector<std::string> first = wordsInVariable("NVCC_PREPEND_FLAGS");
      words.insert(words.begin(), first.begin(), first.end());
      llvm::append_range(words, wordsInVariable("NVCC_APPEND_FLAGS"));
    }
    if (llvm::Error error = read(words))
      return error;
    applySettings();
    flags.clang.insert(flags.clang.begin(), hostFlags.begin(), hostFlags.end());
    return std::move(flags);
  }

private:
  /// Whom the words are written for. Flags that come with no command may be in either spelling.
  enum class Reader : uint8_t { Nvcc, Other, Either };

  llvm::Error read(llvm::ArrayRef<std::string> words) {
    if (++lists > kMostNestedLists)
      return support::failure("the command's response files include each other");
    while (!words.empty())
      if (llvm::Error error = readOne(words))
        return error;
    return llvm::Error::success();
  }

  /// nvcc puts these before its own flags, wherever they stand.
  llvm::Error readHostFlags(StringRef list) {
    const size_t own = flags.clang.size();
    const Reader outer = std::exchange(reader, Reader::Other);
    llvm::Error error = read(splitWords(llvm::join(splitList(list), " ")));
    reader = outer;
    llvm::append_range(hostFlags, llvm::drop_begin(flags.clang, own));
    flags.clang.resize(own);
    return error;
  }

  void applySettings() {
    readArchitectures(settings["arch"]);
    if (settings["rdc"] == "true")
      flags.clang.push_back(kRelocatable.str());
    if (settings["default-stream"] == "per-thread")
      flags.clang.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    if (settings["dopt"] == "on")
      std::erase(flags.clang, kDebug);
  }

  llvm::Error readOne(llvm::ArrayRef<std::string> &words) {
    StringRef word = words.consume_front();
    if (word.consume_front("@"))
      return readResponseFile(word);
    if (llvm::is_contained(kHostSwitches, word))
      flags.clang.push_back(word.str());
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
      for (const std::string &folder : itemsOf(option, value))
        flags.clang.push_back(option.clang.str() + absolute(folder));
      break;
    case Action::Macro:
      for (const std::string &macro : itemsOf(option, value))
        flags.clang.push_back(option.clang.str() + macro);
      break;
    case Action::Header:
      for (const std::string &header : itemsOf(option, value))
        flags.clang.push_back(option.clang.str() +
                              (files.exists(absolute(header)) ? absolute(header) : header));
      break;
    case Action::Standard: flags.clang.push_back(("-std=" + value).str()); break;
    case Action::Verbatim: flags.clang.push_back((option.clang + value).str()); break;
    case Action::Architectures: readArchitectures(value); break;
    case Action::Setting: settings[option.clang] = value; break;
    case Action::Language: flags.language = value; break;
    case Action::Toolkit: flags.cudaPath = absolute(value); break;
    case Action::ResponseFile:
      for (const std::string &path : splitList(value))
        if (llvm::Error error = readResponseFile(path))
          return error;
      break;
    case Action::HostFlags: return readHostFlags(value);
    case Action::Drop: break;
    }
    return llvm::Error::success();
  }

  std::vector<std::string> itemsOf(const Option &option, StringRef value) const {
    std::vector<std::string> items = splitList(value);
    const auto looksLikeList = [&] {
      return option.action == Action::Macro ? !option.joins || listsMacros(items)
                                            : !files.exists(absolute(value));
    };
    if (value.empty() || reader == Reader::Nvcc || (reader == Reader::Either && looksLikeList()))
      return items;
    return {value.str()};
  }

  /// In "arch=compute_80,code=[sm_80,sm_86]" only the first part decides what the source sees.
  void readArchitectures(StringRef value) {
    if (size_t start = value.find("arch="); start != StringRef::npos)
      value = value.drop_front(start).split('=').second.split(',').first;
    for (StringRef name : llvm::split(value, ','))
      if (name == "all" || name == "all-major" || name == "native")
        flags.architectureSet = name;
      else if (auto architecture = Architecture::parse(name.trim("\"'\\")))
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
  Reader reader = Reader::Either;
  Flags flags;
  std::vector<std::string> hostFlags;
  std::map<StringRef, std::string> settings;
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
  return Translator(directory, files).translate(arguments);
}

} // namespace warpcheck::command
