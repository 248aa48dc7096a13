#include "algorithms/bytes/search/automaton.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

/// Stops counting just past the limit.
std::size_t position_count(const Expression& expression) {
  std::size_t count = expression.kind == Expression::Kind::OneOf ? 1 : 0;
  for (const Expression& part : expression.parts) count += position_count(part);
  count *= expression.most == Expression::unbounded ? std::max(expression.least, 1U) : expression.most;
  return std::min(count, Patterns::most_positions + 1);
}

std::uint32_t added_lengths(std::uint32_t a, std::uint32_t b) {
  return std::max(a, b) == Expression::unbounded ? Expression::unbounded : a + b;
}

void add_where(Conditional& to, const Conditional& from, Contexts contexts) {
  for (const auto& [own, positions] : from) {
    if ((own & contexts) != 0) to[own & contexts] |= positions;
  }
}

/// A part of an expression, as its surroundings see it.
struct Fragment {
  Conditional first{};
  Conditional last{};
  Contexts empty_in = every_context;
  std::uint32_t shortest = 0;
  std::uint32_t longest = 0;
};

class AutomatonBuilder {
 public:
  Automaton build(const Expression& expression) {
    tell_kinds_apart(expression);
    Fragment whole = fragment_of(expression);
    if (whole.empty_in != 0) throw ArgumentError("it matches the empty string, and so would hit everywhere");
    made_.first = std::move(whole.first);
    made_.last = std::move(whole.last);
    made_.shortest = whole.shortest;
    made_.longest = whole.longest;
    return std::move(made_);
  }

 private:
  using Kind = Expression::Kind;

  static void collect_tested(const Expression& expression, std::vector<ByteSet>& sets) {
    if (expression.is_test()) find_or_append(sets, expression.set);
    for (const Expression& part : expression.parts) collect_tested(part, sets);
  }

  void tell_kinds_apart(const Expression& expression) {
    std::vector<ByteSet> sets;
    collect_tested(expression, sets);
    made_.has_tests = !sets.empty();
    std::vector<std::vector<bool>> memberships;
    examples_[final_lf_kind] = '\n';
    for (unsigned byte = 0; byte < 256 && made_.has_tests; ++byte) {
      const auto own = map_list(sets, [&](const ByteSet& set) { return set.contains(byte); });
      const unsigned kind = final_lf_kind + 1 + find_or_append(memberships, own);
      if (kind == kind_count) throw ArgumentError("its anchors and lookarounds tell more than 6 kinds of byte apart");
      made_.kinds[byte] = static_cast<std::uint8_t>(kind);
      examples_[kind] = byte;
    }
  }

  Contexts contexts_of(const Expression& test) const {
    const auto is_in = [&](unsigned kind) { return kind != edge_kind && test.set.contains(examples_[kind]); };
    Contexts contexts = 0;
    for (unsigned context = 0; context < kind_count * kind_count; ++context) {
      const unsigned before = context / kind_count;
      const unsigned after = context % kind_count;
      bool holds = after == edge_kind || after == final_lf_kind;
      if (test.kind == Kind::After) holds = is_in(before);
      if (test.kind == Kind::Before) holds = is_in(after);
      if (test.kind == Kind::Boundary) holds = is_in(before) != is_in(after);
      if (holds != test.negated) contexts |= 1ULL << context;
    }
    return contexts;
  }

  void add_link(const Link& link) {
    if (link.contexts == 0) return;
    if (link.contexts == every_context && link.from.count() == 1) {
      if (link.to == link.from) return void(made_.after_itself |= link.to);
      if (link.to == link.from << 1) return void(made_.after_previous |= link.to);
    }
    for (Link& other : made_.links) {
      if (other.contexts != link.contexts || (other.from != link.from && other.to != link.to)) continue;
      other.from |= link.from;
      other.to |= link.to;
      return;
    }
    if (made_.links.size() == most_links) {
      throw ArgumentError(
          concat("its automaton has more than ", most_links, " branches; split it into several patterns"));
    }
    made_.links.push_back(link);
  }

  void join(const Conditional& last, const Conditional& first) {
    for (const auto& [leaving, from] : last) {
      for (const auto& [entering, to] : first) add_link({leaving & entering, from, to});
    }
  }

  void append(Fragment& front, Fragment back) {
    join(front.last, back.first);
    add_where(front.first, back.first, front.empty_in);
    add_where(back.last, front.last, back.empty_in);
    front.last = std::move(back.last);
    front.empty_in &= back.empty_in;
    front.shortest += back.shortest;
    front.longest = added_lengths(front.longest, back.longest);
  }

  Fragment choice_of(const std::vector<Expression>& options) {
    Fragment any = {.empty_in = 0, .shortest = Expression::unbounded};
    for (const Expression& option : options) {
      const Fragment one = fragment_of(option);
      add_where(any.first, one.first, every_context);
      add_where(any.last, one.last, every_context);
      any.empty_in |= one.empty_in;
      any.shortest = std::min(any.shortest, one.shortest);
      any.longest = std::max(any.longest, one.longest);
    }
    return any;
  }

  /// A chain of copies, which may be left after any from the `least` on. If there is no most, the last one loops.
  Fragment repeat_of(const Expression& part, std::uint32_t least, std::uint32_t most) {
    if (most != 0 && position_count(part) == 0) return least == 0 ? Fragment() : fragment_of(part);
    const bool loops = most == Expression::unbounded;
    const std::uint32_t copies = loops ? std::max(least, 1U) : most;
    Fragment chain;
    Fragment whole;
    for (std::uint32_t count = 1; count <= copies; ++count) {
      Fragment copy = fragment_of(part);
      if (loops && count == copies) join(copy.last, copy.first);
      append(chain, std::move(copy));
      if (count == least) whole = chain;
      if (count > least) add_where(whole.last, chain.last, every_context);
    }
    whole.first = std::move(chain.first);
    whole.longest = loops ? Expression::unbounded : chain.longest;
    return whole;
  }

  Fragment fragment_of(const Expression& expression) {
    if (expression.is_test()) return {.empty_in = contexts_of(expression)};
    if (expression.kind == Kind::Choice) return choice_of(expression.parts);
    if (expression.kind == Kind::Repeat) return repeat_of(expression.parts[0], expression.least, expression.most);
    if (expression.kind == Kind::OneOf) {
      const Conditional own = {{every_context, Positions().set(made_.classes.size())}};
      made_.classes.push_back(expression.set);
      return {own, own, 0, 1, 1};
    }
    Fragment sequence;
    for (const Expression& part : expression.parts) append(sequence, fragment_of(part));
    return sequence;
  }

  Automaton made_;
  std::array<unsigned, kind_count> examples_{};  ///< A byte of each kind.
};

}  // namespace

Automaton automaton_of(const Expression& expression) {
  if (position_count(expression) > Patterns::most_positions) {
    throw ArgumentError(concat("with its repeats written out it has more than ", Patterns::most_positions,
                               " bytes and classes; a repeat with no upper bound is smaller"));
  }
  return AutomatonBuilder().build(expression);
}

}  // namespace treadle::bytes
