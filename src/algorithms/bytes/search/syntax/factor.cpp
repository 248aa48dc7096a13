#include "algorithms/bytes/search/syntax/factor.hpp"

#include <algorithm>
#include <limits>

#include "base/lists.hpp"

namespace treadle::bytes {
namespace {

struct SharedClass {
  explicit SharedClass(const ByteSet& set) : set(set) {
    set.for_each([&](unsigned byte) { share += share_of(byte); });
    // Words are short.
    share = std::min(share, set.contains(' ') ? 1.0 : 0.75);
  }

  ByteSet set;
  double share = 0;
};
using ClassRun = std::vector<SharedClass>;

/// Consecutive classes, and what it costs a byte to filter by them, in units of one more class.
struct CostedRun {
  ClassRun run{};
  double cost = std::numeric_limits<double>::infinity();
};

void keep_best_part(CostedRun& best, const ClassRun& run, double alarm) {
  for (std::size_t first = 0; first < run.size(); ++first) {
    double share = 1;
    for (std::size_t count = 1; count <= longest_factor && first + count <= run.size(); ++count) {
      const SharedClass& own = run[first + count - 1];
      // Rules of dashes and runs of zeros are common.
      const bool repeats = count > 1 && own.set == run[first + count - 2].set;
      share *= repeats ? std::max(own.share, 0.4) : own.share;
      const double cost = static_cast<double>(count) + alarm * share;
      if (cost < best.cost) best = {sublist(run, first, count), cost};
    }
  }
}

/// What all matches of an expression start with, end with and hold.
struct Necessities {
  ClassRun prefix{};
  ClassRun suffix{};
  CostedRun inner{};
  bool is_whole = true;  ///< The prefix is all of each match.
};

void append_necessities(Necessities& front, const Necessities& back, double alarm) {
  if (back.inner.cost < front.inner.cost) front.inner = back.inner;
  const ClassRun middle = joined(front.suffix, back.prefix);
  keep_best_part(front.inner, middle, alarm);
  const std::size_t kept = std::min<std::size_t>(middle.size(), longest_factor);
  if (front.is_whole) front.prefix = sublist(middle, 0, kept);
  front.suffix = back.is_whole ? sublist(middle, middle.size() - kept) : back.suffix;
  front.is_whole = front.is_whole && back.is_whole && kept == middle.size();
}

ClassRun either_run(const ClassRun& a, const ClassRun& b, bool from_end) {
  const std::size_t count = std::min(a.size(), b.size());
  return make_list(count, [&](std::size_t k) {
    return SharedClass(a[from_end ? a.size() - count + k : k].set | b[from_end ? b.size() - count + k : k].set);
  });
}

Necessities either_necessities(const Necessities& a, const Necessities& b, double alarm) {
  Necessities both = {either_run(a.prefix, b.prefix, false),
                      either_run(a.suffix, b.suffix, true),
                      {},
                      a.is_whole && b.is_whole && a.prefix.size() == b.prefix.size()};
  for (const ClassRun& run : {both.prefix, both.suffix, either_run(a.inner.run, b.inner.run, false)}) {
    keep_best_part(both.inner, run, alarm);
  }
  return both;
}

Necessities necessities_of(const Expression& expression, double alarm) {
  using Kind = Expression::Kind;
  Necessities all;
  if (expression.kind == Kind::OneOf) {
    all.prefix = all.suffix = {SharedClass(expression.set)};
    keep_best_part(all.inner, all.prefix, alarm);
  } else if (expression.kind == Kind::Choice) {
    all = necessities_of(expression.parts[0], alarm);
    for (std::size_t k = 1; k < expression.parts.size(); ++k) {
      all = either_necessities(all, necessities_of(expression.parts[k], alarm), alarm);
    }
  } else if (expression.kind == Kind::Repeat) {
    const Necessities one = necessities_of(expression.parts[0], alarm);
    for (std::uint32_t k = 0; k < std::min(expression.least, longest_factor); ++k) append_necessities(all, one, alarm);
    all.is_whole = all.is_whole && expression.least == expression.most && expression.least <= longest_factor;
  } else {
    for (const Expression& part : expression.parts) append_necessities(all, necessities_of(part, alarm), alarm);
  }
  return all;
}

}  // namespace

double share_of(unsigned byte) {
  const auto is_among = [&](std::string_view bytes) {
    return bytes.find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (byte == ' ' || byte == 0) return 0.12;
  if (is_among("etaoinsrc")) return 0.04;
  if (is_among("_\n\xff")) return 0.03;
  if (is_among("ldumphf0.,/()*")) return 0.015;
  if (is_among("jqzJQZ@~^`$%!?|")) return 0.001;
  if (byte >= 'A' && byte <= 'Z') return 0.005;
  return byte > ' ' && byte < 127 ? 0.007 : 0.002;
}

Factor necessary_factor(const Expression& expression, bool spans_text) {
  // What a false alarm costs. It has an automaton run over a piece or two, or perhaps over all the rest of the data.
  const double alarm = spans_text ? 0x1p40 : 0x1p22;
  const Necessities all = necessities_of(expression, alarm);
  CostedRun leading;
  keep_best_part(leading, all.prefix, alarm);
  // One that leads spares a long automaton all the pieces before it.
  const bool leads = !leading.run.empty() && leading.cost <= all.inner.cost + 8;
  const ClassRun& run = leads ? leading.run : all.inner.run;
  if (run.empty()) return {{ByteSet::all()}};
  return {map_list(run, [](const SharedClass& one) { return one.set; }), leads};
}

}  // namespace treadle::bytes
