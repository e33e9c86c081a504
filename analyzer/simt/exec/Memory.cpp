#include "analyzer/simt/exec/Memory.h"

#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Work.h"
#include "analyzer/support/Sorting.h"

namespace warpcheck::simt {
namespace {

// A load that more stores than this might have answered is approximated.
constexpr size_t kMostAlternatives = 32;
constexpr unsigned kByte = 8;

Term byteWeight(uint64_t offset) { return Term::constant(int64_t{1} << (kByte * offset)); }

} // namespace

Memory::Cell Memory::part(const Cell &cell, uint64_t offset, uint64_t size) {
  if (size == cell.size)
    return cell;
  if (cell.mirrors)
    return {size, cell.value.plus(offset), true, cell.time};
  return {size, terms.toSigned(terms.floorDiv(cell.value, byteWeight(offset)), kByte * size), false,
          cell.time};
}

llvm::SmallVector<Memory::Cell, 2> Memory::pieces(const Contents &contents, Term address, uint64_t size) {
  llvm::SmallVector<Cell, 2> result;
  int64_t at = address.offset;
  const int64_t end = smt::wrappingAdd(at, size);
  const auto gapUpTo = [&](int64_t stop) {
    if (at < stop)
      result.push_back({static_cast<uint64_t>(stop - at), {address.base, at}, true, 0});
    at = std::max(at, stop);
  };
  if (const auto region = contents.regionOf.find(address.base); region != contents.regionOf.end()) {
    const auto &cells = contents.regions[region->second].cells;
    auto next = cells.upper_bound(at);
    if (next != cells.begin())
      --next;
    for (; next != cells.end() && next->first < end; ++next) {
      const int64_t stop = std::min<int64_t>(end, next->first + next->second.size);
      gapUpTo(next->first);
      if (at < stop)
        result.push_back(part(next->second, at - next->first, stop - at));
      at = std::max(at, stop);
    }
  }
  gapUpTo(end);
  return result;
}

/// Applies the stores made after `since` at addresses that may or may not be the same as `place`.
Term Memory::overlay(const Contents &contents, const Place &place, unsigned size, Term value,
                     uint64_t since) {
  const smt::Range wanted = place.address.range() + smt::Range{0, size - 1};
  const auto unresolved = [&] {
    return machine.approximation(
        smt::kTrue,
        {place.address, Term::constant(place.owner), Term::constant(interval), machine.data({}, 1)},
        Machine::rangeOf(kByte * size));
  };
  if (contents.regions.size() > 4 * kMostAlternatives)
    return unresolved();
  llvm::SmallVector<std::pair<Term, const Cell *>, 8> candidates;
  for (const Region &region : contents.regions) {
    smt::countVisit(0);
    if (region.base == place.address.base || region.time <= since ||
        smt::isEmpty(smt::meet(region.span, wanted)))
      continue;
    for (const auto &[offset, cell] : region.cells) {
      smt::countVisit(0);
      const Term address{region.base, offset};
      const smt::Range stored = address.range() + smt::Range{0, static_cast<int64_t>(cell.size) - 1};
      if (cell.time <= since || smt::isEmpty(smt::meet(stored, wanted)))
        continue;
      if (candidates.size() == kMostAlternatives || (cell.size < size) || (cell.size > size && !cell.mirrors))
        return unresolved();
      candidates.emplace_back(address, &cell);
    }
  }
  sortBy(candidates, [](const auto &candidate) { return candidate.second->time; });
  for (const auto &[address, cell] : candidates) {
    const Term offset = terms.sub(place.address, address);
    const Term inside = cell->size == size
                            ? terms.eq(offset, {})
                            : terms.inRange(offset, {0, static_cast<int64_t>(cell->size - size)});
    value =
        terms.ite(inside, cell->mirrors ? backing(terms.add(cell->value, offset), size) : cell->value, value);
  }
  return machine.bounded(value);
}

Term Memory::load(const Place &place, unsigned size) {
  const auto found = objects.find({place.object, place.owner});
  if (found == objects.end())
    return backing(place.address, size);
  Term value;
  uint64_t offset = 0;
  uint64_t oldest = time;
  for (const Cell &piece : pieces(found->second, place.address, size)) {
    const bool top = offset + piece.size == size;
    const Term bits = top ? valueOf(piece) : terms.toUnsigned(valueOf(piece), kByte * piece.size);
    value = terms.add(value, terms.mul(bits, byteWeight(offset)));
    offset += piece.size;
    oldest = std::min(oldest, piece.time);
  }
  return overlay(found->second, place, size, value, oldest);
}

void Memory::put(const Place &place, Cell cell) {
  touched.insert(place.object);
  Contents &contents = objects[{place.object, place.owner}];
  const smt::Range span = place.address.range() + smt::Range{0, static_cast<int64_t>(cell.size) - 1};
  const auto [entry, isNew] = contents.regionOf.try_emplace(place.address.base, contents.regions.size());
  if (isNew)
    contents.regions.push_back({place.address.base, span});
  Region &region = contents.regions[entry->second];
  region.span = smt::hull(region.span, span);
  region.time = cell.time = ++time;

  const int64_t start = place.address.offset;
  const int64_t end = smt::wrappingAdd(start, cell.size);
  auto next = region.cells.upper_bound(start);
  if (next != region.cells.begin())
    --next;
  if (next != region.cells.end() && next->first == start && next->second.size == cell.size) {
    next->second = cell;
    return;
  }
  while (next != region.cells.end() && next->first < end) {
    const auto [oldStart, old] = *next;
    const int64_t oldEnd = oldStart + old.size;
    if (oldEnd <= start) {
      ++next;
      continue;
    }
    next = region.cells.erase(next);
    if (oldStart < start)
      region.cells.emplace(oldStart, part(old, 0, start - oldStart));
    if (oldEnd > end)
      region.cells.emplace(end, part(old, end - oldStart, oldEnd - end));
  }
  region.cells.emplace(start, cell);
}

void Memory::store(const Place &place, unsigned size, Term value, Term guard) {
  if (!guard.isTrue())
    value = machine.bounded(terms.ite(guard, value, load(place, size)));
  put(place, {size, value, false, 0});
}

void Memory::mirror(const Place &place, uint64_t size, Term origin, Term guard) {
  constexpr uint64_t kWord = 4;
  constexpr uint64_t kLargestGuarded = 64;
  if (size == 0)
    return;
  if (guard.isTrue() || size > kLargestGuarded) {
    put(place, {size, origin, true, 0});
    return;
  }
  for (uint64_t offset = 0; offset < size; offset += kWord) {
    const auto chunk = static_cast<unsigned>(std::min(kWord, size - offset));
    store(place.plus(offset), chunk, backing(origin.plus(offset), chunk), guard);
  }
}

void Memory::copy(const Place &to, const Place &from, uint64_t size, Term guard) {
  const auto found = objects.find({from.object, from.owner});
  if (found == objects.end()) {
    mirror(to, size, from.address, guard);
    return;
  }
  const bool certain =
      found->second.regions.size() == 1 && found->second.regions[0].base == from.address.base;
  uint64_t offset = 0;
  for (const Cell &piece : pieces(found->second, from.address, size)) {
    if (certain && piece.mirrors) {
      mirror(to.plus(offset), piece.size, piece.value, guard);
    } else {
      const uint64_t step = piece.mirrors ? 4 : piece.size;
      for (uint64_t done = 0; done < piece.size; done += step) {
        const auto chunk = static_cast<unsigned>(std::min(step, piece.size - done));
        store(to.plus(offset + done), chunk, load(from.plus(offset + done), chunk), guard);
      }
    }
    offset += piece.size;
  }
}

} // namespace warpcheck::simt
