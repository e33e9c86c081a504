#include "analyzer/project/Patch.h"

#include "analyzer/project/Fixes.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::project {
namespace {

using llvm::StringRef;

std::optional<size_t> offsetOf(const report::Location &place, support::Sources &sources) {
  const auto lines = sources.lines(place.file);
  if (place.line == 0 || place.line > lines.size() || place.column == 0 ||
      place.column > lines[place.line - 1].size() + 1)
    return std::nullopt;
  return lines[place.line - 1].data() - sources.text(place.file).data() + place.column - 1;
}

report::Location locationOf(const std::string &file, size_t offset, support::Sources &sources) {
  const auto lines = sources.lines(file);
  const char *byte = sources.text(file).data() + offset;
  const StringRef *next = llvm::partition_point(lines, [&](StringRef line) { return line.data() <= byte; });
  return {file, static_cast<uint32_t>(next - lines.begin()),
          static_cast<uint32_t>(byte - std::prev(next)->data() + 1)};
}

} // namespace

std::optional<Patch> Patch::of(const report::Fix &fix, support::Sources &sources) {
  Patch patch;
  for (const report::Edit &edit : fix.edits) {
    const std::optional<size_t> offset = offsetOf(edit.location, sources);
    const StringRef text = sources.text(edit.location.file);
    if (!offset || *offset + edit.length > text.size())
      return std::nullopt;
    patch.replacements.insert({edit.location.file, *offset, edit.length, withLineEndingsOf(text, edit)});
  }
  return patch;
}

std::vector<report::Edit> Patch::edits(support::Sources &sources) const {
  std::vector<report::Edit> edits;
  edits.reserve(replacements.size());
  for (const Replacement &one : replacements)
    edits.push_back({locationOf(one.file, one.offset, sources), static_cast<uint32_t>(one.length), one.text});
  return edits;
}

bool Patch::clashesWith(const Patch &other) const {
  const auto clash = [](const Replacement &first, const Replacement &second) {
    return first.file == second.file && second.offset < first.offset + std::max<size_t>(first.length, 1);
  };
  const auto clashesWithOwn = [&](const Replacement &one) {
    const auto [first, next] = replacements.equal_range(one);
    return (first != replacements.begin() && clash(*std::prev(first), one)) ||
           (next != replacements.end() && clash(one, *next));
  };
  return std::ranges::adjacent_find(other.replacements, clash) != other.replacements.end() ||
         llvm::any_of(other.replacements, clashesWithOwn);
}

void Patch::add(const Patch &other) {
  replacements.insert(other.replacements.begin(), other.replacements.end());
}

std::map<std::string, std::string> Patch::apply(support::Sources &sources) const {
  std::map<std::string, std::string> texts;
  for (const Replacement &one : llvm::reverse(replacements))
    texts.try_emplace(one.file, sources.text(one.file))
        .first->second.replace(one.offset, one.length, one.text);
  return texts;
}

Patch::Origin Patch::originOf(StringRef file, size_t offset) const {
  for (const Replacement &one : replacements) {
    if (one.file != file || offset < one.offset)
      continue;
    if (offset <= one.offset + one.text.size())
      return {&one, offset - one.offset};
    offset = offset - one.text.size() + one.length;
  }
  return {nullptr, offset};
}

report::Location Patch::origin(const report::Location &place, support::Sources &original,
                               support::Sources &edited) const {
  const bool isEdited =
      llvm::any_of(replacements, [&](const Replacement &one) { return one.file == place.file; });
  const std::optional<size_t> offset = isEdited ? offsetOf(place, edited) : std::nullopt;
  if (!offset)
    return place;
  const auto [within, old] = originOf(place.file, *offset);
  if (within == nullptr)
    return locationOf(place.file, old, original);
  return locationOf(place.file, within->offset + (old == within->text.size() ? within->length : 0), original);
}

std::optional<Patch> Patch::extend(Patch part, const Patch &later) const {
  std::map<const Replacement *, Replacement> changed;
  for (const Replacement &one : llvm::reverse(later.replacements)) {
    const auto [within, offset] = originOf(one.file, one.offset);
    if (within == nullptr) {
      part.replacements.insert({one.file, offset, one.length, one.text});
      continue;
    }
    if (!part.replacements.contains(*within))
      return std::nullopt;
    Replacement &grown = changed.try_emplace(within, *within).first->second;
    const size_t rewritten = std::min<size_t>(one.length, within->text.size() - offset);
    grown.text.replace(offset, rewritten, one.text);
    grown.length += one.length - rewritten;
  }
  for (const auto &[old, grown] : changed) {
    part.replacements.erase(*old);
    part.replacements.insert(grown);
  }
  return Patch().clashesWith(part) ? std::nullopt : std::optional(std::move(part));
}

} // namespace warpcheck::project
