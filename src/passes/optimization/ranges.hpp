#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::passes {

/// Upper bounds on the bits of integer and bool values, read as unsigned. The function may grow between questions.
class Ranges {
 public:
  explicit Ranges(const ir::Function& function) : function_(function) {}

  std::uint64_t most(ir::Id id);

 private:
  std::uint64_t bound(const ir::Node& node) const;

  const ir::Function& function_;
  std::vector<std::uint64_t> most_;
};

}  // namespace treadle::passes
