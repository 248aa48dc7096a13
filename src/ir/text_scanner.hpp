#pragma once

#include <string>
#include <string_view>

#include "treadle/base/where.hpp"

namespace treadle::ir {

/// Cuts .tir text into words, strings, marks and line ends, and drops blanks and comments. Faults throw Rejection.
class TextScanner {
 public:
  TextScanner(std::string_view text, std::string_view file);

  /// The next token as written. A line end is "\n", and the text's end is empty.
  std::string_view next() const { return token_; }
  Where where() const { return {file_, line_, static_cast<std::uint32_t>(start_ - line_start_ + 1)}; }
  bool at_word() const;
  bool at_line_end() const { return token_.empty() || token_ == "\n"; }

  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);
  /// Takes a string, and gives its bytes.
  std::string take_string();
  /// Takes the end of this line, and any empty lines after it.
  void end_line();
  void skip_empty_lines();

  [[noreturn]] void fail(std::string_view cause) const;
  /// Fails with "expected `wanted`" and what stands there instead.
  [[noreturn]] void fail_to_find(std::string_view wanted) const;

 private:
  void scan();
  std::size_t end_of_string() const;

  std::string_view text_;
  std::string_view file_;
  std::string_view token_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t line_start_ = 0;
  std::uint32_t line_ = 1;
};

}  // namespace treadle::ir
