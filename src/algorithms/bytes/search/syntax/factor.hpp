#pragma once

#include "algorithms/bytes/search/syntax/expression.hpp"

namespace treadle::bytes {

constexpr std::uint32_t longest_factor = 32;

/// A guess at the share of ordinary text and binaries that a byte has.
double share_of(unsigned byte);

/// Classes that some consecutive bytes of every match belong to. There is at least one.
struct Factor {
  std::vector<ByteSet> classes;
  bool leads = false;  ///< Those bytes are among the match's first `longest_factor`.
};

/// One that is short and occurs seldom. `spans_text` if a match may go on for ever through ordinary text.
Factor necessary_factor(const Expression& expression, bool spans_text);

}  // namespace treadle::bytes
