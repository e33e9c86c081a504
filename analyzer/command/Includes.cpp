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

/// Nothing if a macro names the header.
std::optional<Includes::Directive> includeOf(StringRef target) {
  if (!target.starts_with("\"") && !target.starts_with("<"))
    return std::nullopt;
  const bool quoted = target.front() == '"';
  return Includes::Directive{target.drop_front().split(quoted ? '"' : '>').first.str(), quoted};
}

void takeLeadingLines(StringRef text, Includes::File &file) {
  const auto goesOnBelow = [](StringRef line) {
    return line.ends_with("\\") || line.count("/*") != line.count("*/");
  };
  while (true) {
    const std::optional<StringRef> macro = takeDirective(text, "define");
    const StringRef line = macro ? *macro : takeDirective(text, "include").value_or("");
    const std::optional<Includes::Directive> include = macro ? std::nullopt : includeOf(line);
    if (goesOnBelow(line) || (!macro && !include))
      return;
    if (include)
      file.leading.emplace_back(*include);
    else
      file.leading.emplace_back("#define " + line.str() + "\n");
  }
}

struct OpeningWalk {
  Includes &includes;
  SearchPath search;
  std::vector<Includes::Opening> openings;
  std::vector<std::string> entered;
  llvm::StringSet<> finished;

  /// With a ring of includes, what is read first matters.
  bool leadsBack(const std::string &header) {
    llvm::StringSet<> seen;
    for (std::vector<std::string> pending{header}; !pending.empty();) {
      const std::string path = support::canonicalPath(pending.back());
      pending.pop_back();
      if (llvm::is_contained(entered, path))
        return true;
      if (finished.contains(path) || !seen.insert(path).second)
        continue;
      for (const Includes::Directive &directive : includes.scan(path).directives)
        if (std::string found = directive.quoted ? search.find(directive.name, true, path) : "";
            !found.empty())
          pending.push_back(std::move(found));
    }
    return false;
  }

  void enter(const std::string &path, std::string text) {
    entered.push_back(path);
    for (const auto &line : includes.scan(path).leading)
      if (const auto *include = std::get_if<Includes::Directive>(&line); include == nullptr)
        text += std::get<std::string>(line);
      else if (!follow(*include, text))
        break;
    entered.pop_back();
  }

  /// Returns false if the header cannot be read early, and so nothing after it can.
  bool follow(const Includes::Directive &include, std::string &text) {
    const std::string found = include.quoted ? search.find(include.name, true, entered.back()) : "";
    if (found.empty()) {
      openings.push_back({text += "#include <" + include.name + ">\n", true});
      return true;
    }
    // Through a link, the header's own includes would be looked for in another folder.
    if (llvm::sys::fs::is_symlink_file(found) || leadsBack(found))
      return false;
    const std::string header = support::canonicalPath(found);
    if (finished.contains(header))
      return true;
    enter(header, text);
    if (!includes.scan(header).guarded)
      return false;
    finished.insert(header);
    openings.push_back({text += "#include \"" + header + "\"\n"});
    return true;
  }
};

} // namespace

const Includes::File &Includes::scan(StringRef path) {
  auto [entry, isNew] = files.try_emplace(path);
  File &file = entry->second;
  if (!isNew)
    return file;
  std::string text = llvm::expectedToOptional(support::readText(path)).value_or("");
  StringRef head = text;
  file.guarded = takeGuard(head) || head.contains("\n#pragma once");
  takeLeadingLines(head, file);
  for (StringRef rest = skipComments(text); !rest.empty(); rest = skipComments(rest))
    if (const std::optional<StringRef> target = takeDirective(rest, "include"); !target)
      rest = rest.split('\n').second;
    else if (std::optional<Directive> include = includeOf(*target))
      file.directives.push_back(*std::move(include));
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

std::vector<Includes::Opening> Includes::openings(const Unit &unit) {
  OpeningWalk walk{*this, SearchPath(unit)};
  if (!walk.search.forcesHeader)
    walk.enter(support::canonicalPath(unit.file, unit.directory), "");
  return std::move(walk.openings);
}

} // namespace warpcheck::command
