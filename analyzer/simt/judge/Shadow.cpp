#include "analyzer/simt/judge/Shadow.h"

#include "analyzer/simt/judge/WideOverlaps.h"
#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {
namespace {

constexpr int64_t kWordBytes = 4;
constexpr size_t kWritesOfOneOperation = 2;

enum class Strength : uint8_t { Plain, Volatile, Atomic };

struct Entry {
  Touch touch;
  std::optional<Touch> ownWrite;
  uint8_t bytes;
  Strength strength;
};

struct Word {
  llvm::SmallVector<Entry, 1> writes;
  std::vector<Entry> atomicWrites;
  std::vector<Entry> reads;
};

/// Words of different symbolic bases differ in their upper half alone, which LLVM's hash drops.
struct WordHash : llvm::DenseMapInfo<int64_t> {
  static unsigned getHashValue(int64_t word) {
    return static_cast<unsigned>(word) * 37U + static_cast<unsigned>(smt::mix(word >> 32));
  }
};

Strength strengthOf(const Plan &plan, OpId id) {
  const model::Op &op = plan.kernel.ops[id];

  if (op.kind == model::OpKind::Atomic || op.ordering != model::Ordering::Plain || plan.spins[id])
    return Strength::Atomic;
  return op.has(model::kVolatile) ? Strength::Volatile : Strength::Plain;
}

/// Volatile is no synchronization, but it is how a flag that is polled, or updated atomically, is spelled.
bool mayRace(Strength a, Strength b) {
  return a == Strength::Plain || b == Strength::Plain || (a == Strength::Volatile && b == Strength::Volatile);
}

class Shadow {
public:
  Shadow(const Trace &trace, bool certain, llvm::function_ref<void(const Overlap &)> found)
      : trace(trace), certain(certain), found(found) {}

  void reserve(int64_t index) {
    if (indices.try_emplace(index, words.size()).second)
      words.emplace_back();
  }

  void touch(int64_t index, Entry entry) {
    const auto slot = indices.find(index);
    if (slot == indices.end())
      return;
    Word &word = words[slot->second];
    const bool writes = entry.touch.access->writes;
    if (!writes)
      entry.ownWrite = ownWriteOf(word, entry);
    compare(word.writes, entry);
    if (entry.strength != Strength::Atomic)
      compare(word.atomicWrites, entry);
    if (!writes) {
      remember(word.reads, entry);
      return;
    }
    compare(word.reads, entry);
    if (entry.strength == Strength::Atomic)
      word.atomicWrites.push_back(entry);
    else if (certain && word.writes.size() >= kWritesOfOneOperation &&
             llvm::all_of(llvm::ArrayRef(word.writes).take_back(kWritesOfOneOperation),
                          [&](const Entry &old) {
                            return old.touch.access->op == entry.touch.access->op && old.bytes == entry.bytes;
                          }))
      word.writes.back() = entry;
    else
      word.writes.push_back(entry);
  }

  uint64_t comparisons = 0;

private:
  static std::optional<Touch> ownWriteOf(const Word &word, const Entry &read) {
    for (const Entry &write : llvm::reverse(word.writes))
      if (write.touch.thread() == read.touch.thread() && (read.bytes & ~write.bytes) == 0)
        return write.touch;
    return std::nullopt;
  }

  /// A repeat of the last entry replaces it: whatever is ordered after the repeat is after both.
  static void remember(std::vector<Entry> &list, const Entry &entry) {
    if (!list.empty()) {
      Entry &last = list.back();
      if (last.touch.thread() == entry.touch.thread() && last.touch.access->op == entry.touch.access->op &&
          last.bytes == entry.bytes && last.touch.guard() == entry.touch.guard() &&
          last.touch.address() == entry.touch.address()) {
        last = entry;
        return;
      }
    }
    list.push_back(entry);
  }

  template <class List>
  void compare(List &list, const Entry &entry) {
    const Access &access = *entry.touch.access;
    const Clock &clock = *(*access.clocks)[entry.touch.lane];
    // A write that surely happens stands in for all that is ordered before it.
    const bool covers = access.writes && entry.strength == Strength::Plain && entry.touch.guard().isTrue();
    comparisons += list.size();
    llvm::erase_if(list, [&](const Entry &old) {
      if ((old.bytes & entry.bytes) == 0 || !mayRace(old.strength, entry.strength))
        return false;
      const Access &earlier = *old.touch.access;
      const bool ordered = trace.isOver(earlier, old.touch.lane, entry.touch.thread(), clock, access.time);
      const bool readsStore = !access.writes && earlier.completion == Completion::Immediate &&
                              old.touch.thread() != entry.touch.thread();
      const Release release = !ordered     ? Release::Passed
                              : readsStore ? clock.releaseOf(old.touch.thread(), earlier.time)
                                           : Release::Full;
      if (release != Release::Full)
        found({old.touch, entry.touch,
               release == Release::Carried ? std::optional(Fault::CarriedStore) : std::nullopt,
               access.writes ? old.ownWrite : entry.ownWrite});
      return ordered && covers && (old.bytes & ~entry.bytes) == 0;
    });
  }

  const Trace &trace;
  bool certain;
  llvm::function_ref<void(const Overlap &)> found;
  llvm::DenseMap<int64_t, uint32_t, WordHash> indices;
  std::vector<Word> words;
};

template <class Visit>
void forEachWord(const Access &access, llvm::function_ref<std::optional<int64_t>(Touch)> addressOf,
                 Visit visit) {
  for (const unsigned lane : EachLane{access.lanes}) {
    const Touch touch{&access, static_cast<uint8_t>(lane)};
    const std::optional<int64_t> start = addressOf(touch);
    if (!start)
      continue;
    const int64_t end = *start + access.size;
    for (int64_t word = *start & -kWordBytes; word < end; word += kWordBytes) {
      const int64_t low = std::max(*start, word) - word;
      const int64_t high = std::min(end, word + kWordBytes) - word;
      visit(word / kWordBytes, touch, static_cast<uint8_t>((1U << high) - (1U << low)));
    }
  }
}

} // namespace

bool mayRace(const Plan &plan, OpId a, OpId b) { return mayRace(strengthOf(plan, a), strengthOf(plan, b)); }

void findOverlaps(const Plan &plan, const Trace &trace, Budget &budget,
                  llvm::ArrayRef<const Access *> accesses,
                  llvm::function_ref<std::optional<int64_t>(Touch)> addressOf, bool certain,
                  llvm::function_ref<void(const Overlap &)> found) {
  if (llvm::any_of(accesses, [](const Access *access) { return access->isWide; }))
    findWideOverlaps(plan, trace, budget, accesses, addressOf, found);
  Shadow shadow(trace, certain, found);
  // Words that nobody writes need no shadow.
  for (const Access *access : accesses)
    if (access->writes && !access->isWide)
      forEachWord(*access, addressOf, [&](int64_t word, Touch, uint8_t) { shadow.reserve(word); });
  for (const Access *access : accesses) {
    if (access->isWide)
      continue;
    budget.spend((std::popcount(access->lanes) * (access->writes ? 2 : 1) * (1 + (access->size / 16)) / 2) +
                 (std::exchange(shadow.comparisons, 0) / 16));
    if (budget.isExhausted())
      return;
    const Strength strength = strengthOf(plan, access->op);
    forEachWord(*access, addressOf, [&](int64_t word, Touch touch, uint8_t bytes) {
      shadow.touch(word, {touch, std::nullopt, bytes, strength});
    });
  }
}

} // namespace warpcheck::simt
