// For a front end in another language, which has no C++ lambdas to give and no C++ lines to name.
#pragma once

#include "treadle/lang/control.hpp"

namespace treadle::lang {

/// Gives all that is traced from now on that line.
void trace_at(const Where& where);

/// Sets whether float arithmetic is traced as inside relaxed() from now on, and gives the former setting.
bool exchange_relaxed(bool relaxes);

/// Ends the trace of a function that will be fused. Fusion may run a function on items that a mask has dropped, and a
/// loop need not end for those. A function with a check() never meets them, so one that has a loop is given a check.
void keep_loops_from_unused_items();

/// The block of a branch or a loop. What is traced goes into it until it is closed.
class OpenBlock {
 public:
  /// These open the block that if_(), else_(), for_() and loop_() would fill.
  static OpenBlock of_if(const Operand& condition);
  /// It must follow its closed branch directly.
  static OpenBlock of_else(const OpenBlock& branch, const Where& where);
  static OpenBlock of_for(const Range& range);
  static OpenBlock of_loop(const Where& where);

  /// That of a for.
  const Value<>& counter() const { return counter_; }
  /// Blocks close in the reverse of the order that they were opened in; else this throws KernelError.
  void close(const Where& where) const;

 private:
  OpenBlock(const Value<>& owner, std::size_t block, const Where& where);

  Value<> owner_;
  Value<> counter_;
};

}  // namespace treadle::lang
