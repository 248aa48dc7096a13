#pragma once

#include <list>

#include "algorithms/bytes/search/group.hpp"
#include "algorithms/bytes/search/literals.hpp"
#include "base/fork.hpp"

namespace treadle::bytes {

/// A set of patterns on one device.
struct SearchTables {
  Device device;
  std::uint32_t piece;
  std::optional<LiteralTable> literals{};
  std::vector<Group> groups{};
};

struct Patterns::Compiled {
  std::vector<Pattern> list;
  std::vector<FixedString> strings;
  std::vector<CompiledAutomaton> automata;
  std::uint32_t longest_string = 0;
  std::size_t positions = 0;
  bool lengths_vary = false;

  /// Makes them at the first call.
  const SearchTables& tables_for(const Device& device, std::uint32_t piece);

  Mutex mutex;
  std::list<SearchTables> tables;
};

}  // namespace treadle::bytes
