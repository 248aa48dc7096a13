#pragma once

#include <string>

#include "treadle/lang/value.hpp"

namespace treadle {
namespace lang {

struct Format {
  template <std::convertible_to<std::string> Text>
  Format(Text text, const Where& where = Where::current()) : text(std::move(text)), where(where) {}

  std::string text;
  Where where;
};

void print_values(const Format& format, const std::vector<Operand>& values);

}  // namespace lang

/// Each thread that reaches it prints a line, with a value in place of each "{}"; "{{" and "}}" are plain braces. A
/// launch's lines appear at the stream's next read or wait, each thread's in its own order. Past 1 MiB of values a
/// launch only counts them.
template <class... Values>
void print(const lang::Format& format, const Values&... values) {
  lang::print_values(format, {Operand(values, format.where)...});
}

}  // namespace treadle
