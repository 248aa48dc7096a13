// Lines are matched symbol by symbol. A symbol is a code point, or a byte that is part of no character.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/unicode.hpp"

namespace treadle::bytes::lines {

/// The symbol of such a byte is this plus its value.
constexpr char32_t stray_byte = unicode::code_point_count;
constexpr char32_t symbol_count = stray_byte + 256;

class SymbolSet {
 public:
  struct Run {
    char32_t begin;
    char32_t end;

    auto operator<=>(const Run&) const = default;
  };

  SymbolSet() = default;
  /// The runs may be in any order, and overlap.
  explicit SymbolSet(std::vector<Run> runs);
  static SymbolSet of(char32_t symbol) { return SymbolSet({{symbol, symbol + 1}}); }
  /// A POSIX class such as "alpha". It is empty if there is none of that name.
  static SymbolSet named(const std::string& name, bool is_utf8);

  /// In ascending order. No two touch.
  const std::vector<Run>& runs() const { return runs_; }
  bool contains(char32_t symbol) const;

  SymbolSet operator|(const SymbolSet& other) const;
  /// The other characters. In UTF-8 a stray byte is none.
  SymbolSet complement(bool is_utf8) const;
  SymbolSet in_any_case(bool is_utf8) const;

  auto operator<=>(const SymbolSet&) const = default;

 private:
  std::vector<Run> runs_;
};

}  // namespace treadle::bytes::lines
