#pragma once

#include <algorithm>
#include <list>

namespace warpcheck {

/// A stable sort by `key`. std::stable_sort of libstdc++ 12 trips its own deprecation warning under Clang.
template <class Container, class Key>
void sortBy(Container &items, Key key) {
  std::list<typename Container::value_type> sorted(std::make_move_iterator(items.begin()),
                                                   std::make_move_iterator(items.end()));
  sorted.sort([&](const auto &a, const auto &b) { return key(a) < key(b); });
  std::move(sorted.begin(), sorted.end(), items.begin());
}

} // namespace warpcheck
