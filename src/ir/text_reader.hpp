#pragma once

#include "ir/standalone.hpp"

namespace treadle::ir {

/// What a .tir text says, of which only the syntax has been checked.
struct ParsedText {
  Function function;  ///< Each node's place is its own in the text, so that a check of it names that.
  DeclarationPlaces places;
  std::vector<Where> sources;  ///< For each node, the place that the text gives it, or else its own.
};

/// Throws Rejection, or UnsupportedError for another version of the format.
ParsedText parse_text(std::string_view text, std::string_view file);

}  // namespace treadle::ir
