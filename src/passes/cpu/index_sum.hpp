#pragma once

#include <map>

#include "treadle/ir/function.hpp"

namespace treadle::passes {

/// An index as a constant plus multiples of other values, in arithmetic that wraps around as the index does. Two with
/// the same multiples are a known distance apart.
struct IndexSum {
  IndexSum(const ir::Function& function, ir::Id index);

  std::map<ir::Id, std::uint64_t> multiples;
  std::int64_t constant = 0;

 private:
  void add(const ir::Function& function, ir::Id id, std::uint64_t factor, unsigned depth);

  unsigned bits_;
};

}  // namespace treadle::passes
