#include "algorithms/bytes/lines/symbols.hpp"

#include <algorithm>

#include "base/lists.hpp"

namespace treadle::bytes::lines {

SymbolSet::SymbolSet(std::vector<Run> runs) {
  std::ranges::sort(runs);
  for (const Run& run : runs) {
    if (runs_.empty() || runs_.back().end < run.begin) runs_.push_back(run);
    runs_.back().end = std::max(runs_.back().end, run.end);
  }
}

SymbolSet SymbolSet::named(const std::string& name, bool is_utf8) {
  const std::vector<char32_t> bounds = unicode::class_bounds(name, is_utf8 ? unicode::code_point_count : 128);
  return SymbolSet(make_list(bounds.size() / 2, [&](std::size_t k) { return Run{bounds[2 * k], bounds[2 * k + 1]}; }));
}

bool SymbolSet::contains(char32_t symbol) const {
  const auto run = std::ranges::upper_bound(runs_, symbol, {}, &Run::end);
  return run != runs_.end() && run->begin <= symbol;
}

SymbolSet SymbolSet::operator|(const SymbolSet& other) const { return SymbolSet(joined(runs_, other.runs_)); }

SymbolSet SymbolSet::complement(bool is_utf8) const {
  const SymbolSet absent(is_utf8 ? std::vector<Run>{{stray_byte, symbol_count}}
                                 : std::vector<Run>{{128, stray_byte + 128}});
  SymbolSet others;
  char32_t begin = 0;
  for (const Run& run : joined((*this | absent).runs_, {{symbol_count, symbol_count}})) {
    if (begin < run.begin) others.runs_.push_back({begin, run.begin});
    begin = run.end;
  }
  return others;
}

SymbolSet SymbolSet::in_any_case(bool is_utf8) const {
  std::vector<Run> runs = runs_;
  const auto is_usable = [&](char32_t code) { return is_utf8 || code < 128; };
  for (const std::u32string& group : unicode::case_groups()) {
    if (std::ranges::none_of(group, [&](char32_t code) { return is_usable(code) && contains(code); })) continue;
    for (const char32_t code : group) {
      if (is_usable(code)) runs.push_back({code, code + 1});
    }
  }
  return SymbolSet(std::move(runs));
}

}  // namespace treadle::bytes::lines
