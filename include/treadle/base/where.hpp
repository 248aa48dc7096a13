#pragma once

#include <cstdint>
#include <source_location>
#include <string_view>

namespace treadle {

/// A place in a user's source, for error messages. As a default argument it is the caller's: leave it to its default.
class Where {
 public:
  /// No place: its name is "" and its line 0.
  Where() = default;
  /// A place that is not C++, such as a line of a file that was loaded. The name is kept until the process ends.
  Where(std::string_view file, std::uint32_t line, std::uint32_t column = 0);

  /// The place of the call.
  static Where current(std::source_location caller = std::source_location::current()) {
    Where where;
    where.file_ = caller.file_name();
    where.line_ = caller.line();
    where.column_ = caller.column();
    return where;
  }

  /// The name lasts until the process ends. Lines and columns count from 1, and 0 is unknown.
  const char* file_name() const { return file_; }
  std::uint32_t line() const { return line_; }
  std::uint32_t column() const { return column_; }

 private:
  const char* file_ = "";
  std::uint32_t line_ = 0;
  std::uint32_t column_ = 0;
};

}  // namespace treadle
