#include "algorithms/bytes/lines/probes.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/bytes/search/syntax/factor.hpp"
#include "base/lists.hpp"

namespace treadle::bytes::lines {
namespace {

/// With more, the DFA alone is as fast.
constexpr std::size_t most_probes = 12;
constexpr double most_share = 1.0 / 48;
/// Of a pattern whose factors are sought.
constexpr std::size_t most_examined_terms = 4096;

struct Probes {
  std::vector<std::uint32_t> words{};
  double share = HUGE_VAL;  ///< A guess at that of the offsets which pass one.

  std::size_t count() const { return words.size() / ByteTestWords / tests_a_probe; }
  /// Running a probe takes as long as an alarm at one offset in 2,000.
  double cost() const { return count() > most_probes ? HUGE_VAL : share + static_cast<double>(count()) / 2000; }

  void add(const Probes& other) {
    words = joined(std::move(words), other.words);
    share += other.share;
  }
};

Probes test_for(const ByteSet& set, std::uint32_t distance) {
  const MaskedByte hull = masked_hull(set);
  double share = 0;
  // Text that is searched for a word of another script is written in it, so its lead bytes are common.
  for (unsigned byte = 0; byte < 256; ++byte) {
    if ((byte & hull.mask) == hull.value) share += byte >= 0xc0 ? 0.01 : share_of(byte);
  }
  return {{distance, hull.mask * 0x01010101U, hull.value * 0x01010101U}, share};
}

Probes probe_for(const std::vector<ByteSet>& factor) {
  std::vector<Probes> tests = make_list(factor.size(), [&](unsigned k) { return test_for(factor[k], k); });
  std::ranges::sort(tests, {}, &Probes::share);
  tests.resize(tests_a_probe, {tests[0].words, 1});
  Probes probe = {.share = 1};
  for (const Probes& test : tests) probe = {joined(probe.words, test.words), probe.share * std::min(test.share, 1.0)};
  return probe;
}

class ProbeFinder {
 public:
  /// A set such as \w has characters of several lengths, and so ends a factor. With `assumes_ascii` it stands for its
  /// ASCII members, and one more probe finds the others.
  ProbeFinder(const SyntaxTree& tree, bool assumes_ascii)
      : sets_(map_list(tree.sets, [&](const SymbolSet& set) { return bytes_of(set, assumes_ascii); })) {}

  Probes for_whole(const Term& root) const {
    Probes probes = for_term(root);
    if (ignored_leads_ == ByteSet()) return probes;
    // Only text with such characters pays for this one.
    probes.add({probe_for({ignored_leads_}).words, most_share / 8});
    return probes;
  }

 private:
  Expression bytes_of(const SymbolSet& set, bool assumes_ascii) {
    // By a character's length: the bytes that it may have in each place.
    std::array<std::array<ByteSet, 4>, 4> bytes;
    constexpr std::array<char32_t, 6> starts = {0, 0x80, 0x800, 0x10000, stray_byte, symbol_count};
    for (const SymbolSet::Run& run : set.runs()) {
      for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
        const char32_t begin = std::max(run.begin, starts[k]);
        const char32_t end = std::min(run.end, starts[k + 1]);
        if (begin >= end) continue;
        const auto spelled = [](char32_t symbol) {
          return symbol >= stray_byte ? std::string{static_cast<char>(symbol - stray_byte)} : unicode::encoded(symbol);
        };
        const std::string low = spelled(begin);
        const std::string high = spelled(end - 1);
        for (std::size_t at = 0; at < low.size(); ++at) {
          const bool is_free = low.compare(0, at, high, 0, at) != 0;
          bytes[low.size() - 1][at] |=
              is_free ? ByteSet::range(0x80, 0xbf) : ByteSet::ranges(std::string{low[at], high[at]});
        }
      }
    }
    Expression choice = {.kind = Expression::Kind::Choice};
    for (std::size_t k = 0; k < bytes.size(); ++k) {
      if (k != 0 && assumes_ascii && bytes[0][0] != ByteSet()) {
        ignored_leads_ |= bytes[k][0];
      } else if (bytes[k][0] != ByteSet()) {
        choice.parts.push_back(
            {.parts = make_list(k + 1, [&](unsigned at) { return Expression::one_of(bytes[k][at]); })});
      }
    }
    return choice.parts.empty() ? Expression::one_of({}) : choice;
  }

  Expression expression_of(const Term& term) const {
    if (term.kind == Term::Kind::Symbol) return sets_[term.value];
    if (term.kind == Term::Kind::Repeat) return Expression::repeat(expression_of(term.parts[0]), term.least, term.most);
    const bool is_choice = term.kind == Term::Kind::Choice && !term.parts.empty();
    return {.kind = is_choice ? Expression::Kind::Choice : Expression::Kind::Sequence,
            .parts = map_list(term.parts, [&](const Term& part) { return expression_of(part); })};
  }

  Probes for_term(const Term& term) const {
    if (term.kind == Term::Kind::Repeat && term.least == 0) return {};
    if (term.kind == Term::Kind::Choice && term.parts.size() == 1) return for_term(term.parts[0]);
    Probes best = probe_for(necessary_factor(expression_of(term), true).classes);
    const auto consider = [&](const Probes& other) {
      if (other.cost() < best.cost()) best = other;
    };
    if (term.kind == Term::Kind::Choice && !term.parts.empty() && term.parts.size() <= most_probes) {
      Probes each = {.share = 0};
      for (const Term& part : term.parts) each.add(for_term(part));
      consider(each);
    } else if (term.kind != Term::Kind::Choice) {
      for (const Term& part : term.parts) {
        if (!part.parts.empty()) consider(for_term(part));
      }
    }
    return best;
  }

  ByteSet ignored_leads_;
  std::vector<Expression> sets_;
};

/// Each counts once for every term that holds it, as it is examined.
std::size_t examined_terms(const Term& term, std::size_t depth) {
  std::size_t count = depth;
  for (const Term& part : term.parts) count += examined_terms(part, depth + 1);
  return count;
}

}  // namespace

std::vector<std::uint32_t> probes_for(const SyntaxTree& tree) {
  if (examined_terms(tree.root, 1) > most_examined_terms) return {};
  const Probes exact = ProbeFinder(tree, false).for_whole(tree.root);
  const Probes for_ascii = ProbeFinder(tree, true).for_whole(tree.root);
  const Probes& best = for_ascii.cost() < exact.cost() ? for_ascii : exact;
  return best.cost() <= most_share ? best.words : std::vector<std::uint32_t>();
}

}  // namespace treadle::bytes::lines
