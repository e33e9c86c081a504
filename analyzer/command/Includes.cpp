#include "analyzer/command/Includes.h"

#include "analyzer/command/Flags.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::command {
namespace {

using llvm::StringRef;

/// The folders of the unit's own headers, in the compiler's order.
struct SearchPath {
  std::vector<std::string> quotedOnly;
  std::vector<std::string> all;
  bool forcesHeader = false;

  explicit SearchPath(const Unit &unit) {
    Flags flags =
        llvm::expectedToOptional(translateFlags(unit.flags, support::canonicalPath(".", unit.directory)))
            .value_or(Flags());
    for (StringRef flag : flags.clang) {
      if (flag.consume_front("-iquote"))
        quotedOnly.push_back(flag.str());
      else if (flag.consume_front("-I"))
        all.push_back(flag.str());
      forcesHeader |= forcesHeaderIn(flag);
    }
  }

  /// Empty if the header is not the project's.
  std::string find(StringRef name, bool quoted, StringRef includer) const {
    std::vector<StringRef> folders;
    if (quoted) {
      folders.push_back(llvm::sys::path::parent_path(includer));
      llvm::append_range(folders, quotedOnly);
    }
    llvm::append_range(folders, all);
    for (StringRef folder : folders) {
      llvm::SmallString<256> path(name);
      llvm::sys::path::make_absolute(folder, path);
      if (llvm::sys::fs::is_regular_file(path))
        return path.str().str();
    }
    return {};
  }
};

StringRef skipComments(StringRef text) {
  for (text = text.ltrim(); text.starts_with("//") || text.starts_with("/*"); text = text.ltrim())
    text = text.drop_front(2).split(text[1] == '/' ? "\n" : "*/").second;
  return text;
}

/// If the next line is this directive, consumes it and gives what follows the directive's name.
std::optional<StringRef> takeDirective(StringRef &text, StringRef directive) {
  auto [line, rest] = skipComments(text).split('\n');
  if (!line.consume_front("#"))
    return std::nullopt;
  line = line.ltrim();
  if (!line.consume_front(directive))
    return std::nullopt;
  text = rest;
  return line.trim();
}

/// Consumes `#pragma once` and an include guard's opening, and says whether there was either.
bool takeGuard(StringRef &text) {
  bool guarded = false;
  if (StringRef rest = text; takeDirective(rest, "pragma") == "once") {
    text = rest;
    guarded = true;
  }
  StringRef rest = text;
  if (auto guard = takeDirective(rest, "ifndef"); guard && takeDirective(rest, "define") == guard) {
    text = rest;
    guarded = true;
  }
  return guarded;
}

} // namespace

const Includes::File &Includes::scan(StringRef path) {
  auto [entry, isNew] = files.try_emplace(path);
  File &file = entry->second;
  if (!isNew)
    return file;
  std::string text = llvm::expectedToOptional(support::readText(path)).value_or("");
  StringRef head = text;
  file.guarded = takeGuard(head);
  file.firstLeads = takeDirective(head, "include").has_value();
  for (StringRef rest = skipComments(text); !rest.empty(); rest = skipComments(rest)) {
    auto target = takeDirective(rest, "include");
    if (!target)
      rest = rest.split('\n').second;
    else if (target->starts_with("\"") || target->starts_with("<"))
      file.directives.push_back({target->drop_front().split(target->front() == '<' ? '>' : '"').first.str(),
                                 target->front() == '"'});
    else if (file.directives.empty())
      file.firstLeads = false; // it is named by a macro
  }
  return file;
}

bool Includes::Directive::mayName(StringRef path) const {
  llvm::SmallString<128> tail(name);
  llvm::sys::path::remove_dots(tail, /*remove_dot_dot=*/true);
  StringRef ending = tail;
  while (ending.consume_front("../")) {
  }
  return path.consume_back(ending) && (path.empty() || path.ends_with("/"));
}

bool Includes::reaches(const Unit &unit, StringRef header) {
  const SearchPath search(unit);
  const llvm::StringSet<> read = closure(unit);
  // The parser seeks in the project's tree what the flags do not find.
  return read.contains(header) || llvm::any_of(read.keys(), [&](StringRef path) {
           return llvm::any_of(scan(path).directives, [&](const Directive &directive) {
             return directive.mayName(header) && search.find(directive.name, directive.quoted, path).empty();
           });
         });
}

llvm::StringSet<> Includes::closure(const Unit &unit) {
  SearchPath search(unit);
  llvm::StringSet<> seen;
  for (std::vector<std::string> pending{unit.file}; !pending.empty();) {
    std::string path = support::canonicalPath(pending.back(), unit.directory);
    pending.pop_back();
    if (!seen.insert(path).second)
      continue;
    for (const Directive &directive : scan(path).directives)
      if (std::string found = search.find(directive.name, directive.quoted, path); !found.empty())
        pending.push_back(std::move(found));
  }
  return seen;
}

std::vector<std::string> Includes::leadingChain(const Unit &unit) {
  SearchPath search(unit);
  std::vector<std::string> chain;
  llvm::StringSet<> seen;
  std::string path = unit.file;
  while (!search.forcesHeader && scan(path).firstLeads && !scan(path).directives.empty()) {
    const Directive &first = scan(path).directives.front();
    std::string found = search.find(first.name, first.quoted, path);
    // Through a link, the header's own includes would be looked for in another folder.
    if (found.empty() || llvm::sys::fs::is_symlink_file(found))
      break;
    path = support::canonicalPath(found);
    // With a ring of includes, what is read first matters.
    if (!seen.insert(path).second)
      return {};
    if (scan(path).guarded)
      chain.push_back(path);
  }
  return chain;
}

} // namespace warpcheck::command
