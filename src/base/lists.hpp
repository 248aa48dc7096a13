#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace treadle {

/// The position of `item` in `list`, where it is appended if it is new.
template <class T>
std::uint32_t find_or_append(std::vector<T>& list, const T& item) {
  const auto position = static_cast<std::uint32_t>(std::find(list.begin(), list.end(), item) - list.begin());
  if (position == list.size()) list.push_back(item);
  return position;
}

/// What `function` gives for each entry.
template <class List, class Function>
auto map_list(const List& list, const Function& function) {
  std::vector<std::decay_t<decltype(function(*list.begin()))>> results;
  results.reserve(list.size());
  for (const auto& entry : list) results.push_back(function(entry));
  return results;
}

/// What `function` gives for 0, 1, ... below `count`.
template <class Function>
auto make_list(std::size_t count, const Function& function) {
  std::vector<std::decay_t<decltype(function(0U))>> results;
  results.reserve(count);
  for (unsigned k = 0; k < count; ++k) results.push_back(function(k));
  return results;
}

template <class T>
std::vector<T> joined(std::vector<T> front, const std::vector<T>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

template <class T>
std::vector<T> sublist(const std::vector<T>& list, std::size_t first, std::size_t count) {
  const auto begin = list.begin() + static_cast<std::ptrdiff_t>(first);
  return {begin, begin + static_cast<std::ptrdiff_t>(count)};
}

template <class T>
std::vector<T> sublist(const std::vector<T>& list, std::size_t first) {
  return sublist(list, first, list.size() - first);
}

}  // namespace treadle
