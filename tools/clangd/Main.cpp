// clangd is linked from its released libraries, which come with no headers and offer no hooks. The linker's
// --wrap sends six of its calls through this file; CMakeLists.txt reads their names from here.

#include "analyzer/command/Toolkit.h"
#include "analyzer/report/Rule.h"
#include "tools/clangd/Commands.h"
#include "tools/clangd/Relay.h"
#include "tools/clangd/Wishes.h"

#include <clang-tidy/ClangTidyOptions.h>
#include <llvm/ADT/StringExtras.h>

// Each name must stay on one line.
// clang-format off
#define MANGLE_COMMAND "_ZNK5clang6clangd14CommandManglerclERNS_7tooling14CompileCommandEN4llvm9StringRefE"
#define INFER_COMMANDS "_ZN5clang7tooling27inferMissingCompileCommandsESt10unique_ptrINS0_19CompilationDatabaseESt14default_deleteIS2_EE"
#define IS_FAST_CHECK "_ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE"
#define TIDY_OPTIONS "_ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_"
#define NEW_TRANSPORT "_ZN5clang6clangd16newJSONTransportEP8_IO_FILERN4llvm11raw_ostreamEPS4_bNS0_15JSONStreamStyleE"
#define IS_SUPPRESSED "_ZN5clang6clangd22isDiagnosticSuppressedERKNS_10DiagnosticERKN4llvm9StringSetINS4_15MallocAllocatorEEERKNS_11LangOptionsE"
// clang-format on

namespace clang::clangd {

int clangdMain(int argc, char **argv);

namespace remote {
/// Leaves out the remote index, and with it gRPC. The real result type is a unique_ptr too.
// NOLINTNEXTLINE(misc-use-internal-linkage)
std::unique_ptr<int> getClient(llvm::StringRef, llvm::StringRef) { return nullptr; }
} // namespace remote

} // namespace clang::clangd

namespace warpcheck::clangd {

using clang::tidy::ClangTidyOptions;
using clang::tooling::CompileCommand;
using llvm::StringRef;
using Database = std::unique_ptr<clang::tooling::CompilationDatabase>;
using Channel = std::unique_ptr<clang::clangd::Transport>;
using TidyProvider = llvm::function_ref<void(ClangTidyOptions &, StringRef)>;

// NOLINTBEGIN(misc-use-internal-linkage): the linker finds these by their labels.
void realMangle(const void *mangler, CompileCommand &command, StringRef file) asm("__real_" MANGLE_COMMAND);
void wrapMangle(const void *mangler, CompileCommand &command, StringRef file) asm("__wrap_" MANGLE_COMMAND);
Database realInfer(Database database) asm("__real_" INFER_COMMANDS);
Database wrapInfer(Database database) asm("__wrap_" INFER_COMMANDS);
std::optional<bool> realIsFast(StringRef check) asm("__real_" IS_FAST_CHECK);
std::optional<bool> wrapIsFast(StringRef check) asm("__wrap_" IS_FAST_CHECK);
ClangTidyOptions realOptions(TidyProvider provider, StringRef file) asm("__real_" TIDY_OPTIONS);
ClangTidyOptions wrapOptions(TidyProvider provider, StringRef file) asm("__wrap_" TIDY_OPTIONS);
Channel realChannel(std::FILE *in, llvm::raw_ostream &out, llvm::raw_ostream *mirror, bool isPretty,
                    int style) asm("__real_" NEW_TRANSPORT);
Channel wrapChannel(std::FILE *in, llvm::raw_ostream &out, llvm::raw_ostream *mirror, bool isPretty,
                    int style) asm("__wrap_" NEW_TRANSPORT);
bool realIsSuppressed(const void *diagnostic, const llvm::StringSet<> &names,
                      const void *language) asm("__real_" IS_SUPPRESSED);
bool wrapIsSuppressed(const void *diagnostic, const llvm::StringSet<> &names,
                      const void *language) asm("__wrap_" IS_SUPPRESSED);
// NOLINTEND(misc-use-internal-linkage)

/// Every command passes here, the fallback for a file with no database too.
void wrapMangle(const void *mangler, CompileCommand &command, StringRef file) {
  translate(command);
  realMangle(mangler, command, file);
}

/// A header's command is inferred from its neighbours', and only Clang's flags survive that.
Database wrapInfer(Database database) { return realInfer(translated(std::move(database))); }

/// clangd runs only the checks that it knows to be fast.
std::optional<bool> wrapIsFast(StringRef check) {
  return check.starts_with(report::kRulePrefix) ? true : realIsFast(check);
}

/// The checks are on unless the project turns them off by name; its `-*` is meant for clang-tidy's own.
ClangTidyOptions wrapOptions(TidyProvider provider, StringRef file) {
  ClangTidyOptions options = realOptions(provider, file);
  std::string checks = options.Checks.value_or("");
  llvm::SmallVector<StringRef> globs;
  llvm::SplitString(checks, globs, ", \n");
  std::string ours = ",warpcheck-*";
  for (StringRef glob : globs)
    if (glob.contains("warpcheck"))
      ours += "," + glob.str();
  options.Checks = checks + ours;
  return options;
}

Channel wrapChannel(std::FILE *in, llvm::raw_ostream &out, llvm::raw_ostream *mirror, bool isPretty,
                    int style) {
  return relayed(realChannel(in, out, mirror, isPretty, style));
}

bool wrapIsSuppressed(const void *diagnostic, const llvm::StringSet<> &names, const void *language) {
  return answersProbe(names) || realIsSuppressed(diagnostic, names, language);
}

} // namespace warpcheck::clangd

int main(int argc, char **argv) {
  std::vector<char *> arguments(argv, argv + argc);
  // clangd would look for Clang's own headers beside this program.
  std::string resources = "--resource-dir=" + warpcheck::command::clangResourceFolder();
  if (llvm::none_of(arguments, [](llvm::StringRef word) { return word.contains("-resource-dir"); }))
    arguments.push_back(resources.data());
  arguments.push_back(nullptr);
  return clang::clangd::clangdMain(static_cast<int>(arguments.size()) - 1, arguments.data());
}
