#include "analyzer/project/Changes.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace warpcheck::project {
namespace {

using llvm::StringRef;
using Span = report::KernelVerdict::Span;

class Capture {
public:
  Capture() {
    if (!llvm::sys::fs::createTemporaryFile("warpcheck-git", "", path))
      remover.setFile(path);
  }
  std::string text() const {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }
  llvm::SmallString<128> path;

private:
  llvm::FileRemover remover;
};

llvm::Expected<std::string> git(StringRef directory, llvm::ArrayRef<StringRef> words) {
  auto program = llvm::sys::findProgramByName("git");
  if (!program)
    return support::failure("--diff needs git, which is not on PATH");
  Capture output;
  Capture errors;
  if (output.path.empty() || !llvm::sys::fs::exists(output.path))
    return support::failure("--diff cannot create a temporary file");
  std::vector<StringRef> arguments{"git", "-C", directory, "-c", "core.quotePath=false"};
  llvm::append_range(arguments, words);
  if (llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                {StringRef(), output.path.str(), errors.path.str()}))
    return support::failure("--diff: git says: " + StringRef(errors.text()).split('\n').first);
  return output.text();
}

/// Git puts a tab after a name with spaces, and C quotes around one with special characters.
std::string unquoted(StringRef name) {
  name = name.rtrim('\t');
  if (!name.consume_front("\"") || !name.consume_back("\""))
    return name.str();
  std::string result;
  for (size_t at = 0; at < name.size(); ++at) {
    bool escape = name[at] == '\\' && at + 1 < name.size();
    at += escape;
    result += escape && name[at] == 't' ? '\t' : escape && name[at] == 'n' ? '\n' : name[at];
  }
  return result;
}

bool holds(const Span &span, const report::Location &location) {
  return span.file == location.file && span.firstLine <= location.line && location.line <= span.lastLine;
}

/// Kernels in different files may share a name.
bool belongsTo(const report::Finding &finding, const report::KernelVerdict &kernel) {
  return finding.kernel == kernel.name &&
         llvm::any_of(kernel.spans, [&](const Span &span) { return holds(span, finding.location); });
}

} // namespace

llvm::Expected<Changes> Changes::since(StringRef revision, StringRef directory) {
  auto top = git(directory, {"rev-parse", "--show-toplevel"});
  if (!top)
    return top.takeError();
  StringRef root = StringRef(*top).rtrim('\n');
  auto diff = git(root, {"diff", "-U0", "--inter-hunk-context=0", "--no-prefix", "--no-color",
                         "--no-ext-diff", "--no-textconv", "--text", "--submodule=diff",
                         "--ignore-submodules=none", "--end-of-options", revision, "--"});
  if (!diff)
    return diff.takeError();
  auto submodules = git(root, {"submodule", "foreach", "--quiet", "--recursive", "pwd"});
  if (!submodules)
    return submodules.takeError();
  Changes changes = fromDiff(*diff, root);
  for (const StringRef folder : llvm::split(submodules->append(root), '\n')) {
    auto untracked = git(folder, {"ls-files", "-z", "--others", "--exclude-standard"});
    if (!untracked)
      return untracked.takeError();
    for (StringRef path : llvm::split(*untracked, '\0'))
      if (!path.empty())
        changes.files[support::canonicalPath(path, folder)] = {{1, UINT32_MAX}};
  }
  return changes;
}

Changes Changes::fromDiff(StringRef diff, StringRef root) {
  Changes changes;
  std::string file;
  bool inHeader = false; // an added line can look like a header
  for (StringRef line : llvm::split(diff, '\n')) {
    if (line.starts_with("diff ")) {
      inHeader = true;
    } else if (line.consume_front("Submodule ") && line.consume_back(" (commits not present)")) {
      changes.wholeFolders.push_back(support::canonicalPath(line.rsplit(' ').first, root) + "/");
    } else if (inHeader && line.consume_front("+++ ")) {
      file = support::canonicalPath(unquoted(line), root);
      inHeader = false;
    } else if (line.starts_with("@@ ")) {
      auto [start, length] = line.split('+').second.split(' ').first.split(',');
      uint32_t first = 0;
      uint32_t count = 1;
      if (!start.getAsInteger(10, first) && (length.empty() || !length.getAsInteger(10, count)))
        changes.files[file].push_back(count == 0 ? Hunk{first + 1, first} : Hunk{first, first + count - 1});
    }
  }
  return changes;
}

bool Changes::touches(const Span &span) const {
  if (llvm::any_of(wholeFolders, [&](const std::string &folder) { return span.file.starts_with(folder); }))
    return true;
  auto found = files.find(span.file);
  return found != files.end() && llvm::any_of(found->second, [&](const Hunk &hunk) {
           return hunk.first <= span.lastLine && span.firstLine <= hunk.last;
         });
}

bool Changes::touches(const report::Finding &finding) const {
  auto changed = [&](const report::Location &place) {
    return touches(Span{place.file, place.line, place.line});
  };
  return changed(finding.location) ||
         llvm::any_of(finding.notes, [&](const report::Note &note) { return changed(note.location); });
}

void Changes::keepTouched(report::UnitResult &result) const {
  std::vector<report::KernelVerdict> touched;
  for (const report::KernelVerdict &kernel : result.kernels)
    if (llvm::any_of(llvm::concat<const Span>(kernel.spans, kernel.surroundings),
                     [&](const Span &span) { return touches(span); }) ||
        llvm::any_of(result.findings, [&](const report::Finding &finding) {
          return belongsTo(finding, kernel) && touches(finding);
        }))
      touched.push_back(kernel);
  std::erase_if(result.findings, [&](const report::Finding &finding) {
    // A finding in a helper stands for every kernel that shows it, whichever of them it names.
    return !touches(finding) && llvm::none_of(touched, [&](const report::KernelVerdict &kernel) {
      return llvm::any_of(kernel.spans, [&](const Span &span) { return holds(span, finding.location); });
    });
  });
  result.kernels = std::move(touched);
}

} // namespace warpcheck::project
