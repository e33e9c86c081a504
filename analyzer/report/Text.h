#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/Support/raw_ostream.h>

#include <map>

namespace warpcheck::report {

struct TextStyle {
  bool isConcise = false; ///< one line for each finding and kernel
  bool isVerbose = false; ///< every kernel is listed with its whole ledger
  bool countsRules = false;
};

/// Prints findings as a compiler would, then each kernel that was not fully checked, what to look at first,
/// and the totals. Paths inside `directory` are shown relative to it. Colour follows the stream's setting.
void printText(const UnitResult &result, llvm::StringRef directory, llvm::raw_ostream &out,
               TextStyle style = {});

/// One line, without its end.
std::string totalsOf(const UnitResult &result);

/// The findings that are not suppressed, by the rule's full id.
std::map<std::string, size_t> countsByRule(const UnitResult &result);

/// Whether the text ends in the totals, as all that printText() writes does.
bool isTextReport(llvm::StringRef text);

/// The witness, then the calls that lead to it. The middle of a long chain, deep in a library, is left out.
std::vector<Note> notesOf(const Finding &finding);

/// For a host that can point only into some files: the finding's own place, the calls that lead to it from
/// the innermost out, and its notes.
std::vector<Location> placesToShow(const Finding &finding);

} // namespace warpcheck::report
