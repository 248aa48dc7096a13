#include "algorithms/bytes/lines/nfa.hpp"

#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes::lines {
namespace {

/// Each function takes the node that follows its part, and gives that part's first node.
class NfaBuilder {
 public:
  NfaBuilder(std::vector<Nfa::Node>& nodes, bool is_reversed) : nodes_(nodes), is_reversed_(is_reversed) {}

  /// `floats` if the NFA does, and nothing is read before this term.
  std::uint32_t build(const Term& term, std::uint32_t next, bool floats = false) {
    // Terms are counted, and not nodes, because a repeat of nothing takes time too.
    if (++terms_ > 2 * most_terms || nodes_.size() > 2 * most_terms) {
      throw ArgumentError(concat("with their repeats written out, the patterns pass ", 2 * most_terms, " parts"));
    }
    switch (term.kind) {
      case Term::Kind::Symbol: return add({Nfa::Symbol, term.value, next});
      case Term::Kind::Assertion: return add({Nfa::Assertion, term.value, next});
      case Term::Kind::Repeat:
        return floats ? floating_repeat(term, next) : repeat(term.parts[0], term.least, term.most, next);
      case Term::Kind::Sequence: return sequence(term, 0, next, floats);
      default: return choice(map_list(term.parts, [](const Term& part) { return &part; }), 0, next, floats);
    }
  }

 private:
  /// Bounds the recursion. Longer prefixes stay apart.
  static constexpr std::size_t most_merged = 64;

  std::uint32_t add(const Nfa::Node& node) {
    nodes_.push_back(node);
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  const Term& part_of(const Term& list, std::size_t k) const {
    return list.parts[is_reversed_ ? list.parts.size() - 1 - k : k];
  }

  std::uint32_t sequence(const Term& list, std::size_t skipped, std::uint32_t next, bool floats) {
    const auto is_optional = [](const Term& part) { return part.kind == Term::Kind::Repeat && part.least == 0; };
    while (floats && skipped < list.parts.size() && is_optional(part_of(list, skipped))) ++skipped;
    for (std::size_t k = list.parts.size(); k-- > skipped;)
      next = build(part_of(list, k), next, floats && k == skipped);
    return next;
  }

  /// Of sequences that agree in their first `merged` parts.
  std::uint32_t choice(const std::vector<const Term*>& lists, std::size_t merged, std::uint32_t next, bool floats) {
    std::vector<std::uint32_t> entries;
    std::map<std::pair<Term::Kind, std::uint32_t>, std::vector<const Term*>> by_head;
    for (const Term* list : lists) {
      const bool may_merge = lists.size() > 1 && merged < std::min(list->parts.size(), most_merged);
      if (may_merge && part_of(*list, merged).kind >= Term::Kind::Symbol) {
        by_head[{part_of(*list, merged).kind, part_of(*list, merged).value}].push_back(list);
      } else {
        entries.push_back(sequence(*list, merged, next, floats));
      }
    }
    for (const auto& [head, group] : by_head) {
      entries.push_back(build(part_of(*group[0], merged), choice(group, merged + 1, next, false)));
    }
    if (entries.empty()) return add({Nfa::Assertion, 0, next});
    std::uint32_t first = entries[0];
    for (std::size_t k = 1; k < entries.size(); ++k) first = add({Nfa::Split, first, entries[k]});
    return first;
  }

  std::uint32_t repeat(const Term& body, std::uint32_t least, std::uint32_t most, std::uint32_t next) {
    std::uint32_t first = next;
    if (most == Term::unbounded) {
      const std::uint32_t loop = add({Nfa::Split, next, 0});
      const std::uint32_t last = build(body, loop);
      nodes_[loop].next = last;
      first = least == 0 ? loop : last;
      for (std::uint32_t k = 1; k < least; ++k) first = build(body, first);
      return first;
    }
    for (std::uint32_t k = least; k < most; ++k) first = add({Nfa::Split, next, build(body, first)});
    for (std::uint32_t k = 0; k < least; ++k) first = build(body, first);
    return first;
  }

  /// x{n,m} ends wherever x{n} does. For one symbol, so does (^|[^x])x{n,}, which has one thread in a run of x.
  std::uint32_t floating_repeat(const Term& term, std::uint32_t next) {
    const Term& body = term.parts[0];
    if (body.kind != Term::Kind::Symbol || term.least < 2) return repeat(body, term.least, term.least, next);
    const std::uint32_t run = repeat(body, term.least, Term::unbounded, next);
    std::uint32_t at_edge = 0;
    for (unsigned side = 0; side < SideCount; ++side)
      at_edge |= is_reversed_ ? context_bit(side, Edge) : context_bit(Edge, side);
    const std::uint32_t after_other = add({Nfa::OtherSymbol, body.value, run});
    return add({Nfa::Split, after_other, add({Nfa::Assertion, at_edge, run})});
  }

  std::vector<Nfa::Node>& nodes_;
  bool is_reversed_;
  std::size_t terms_ = 0;
};

}  // namespace

Nfa::Nfa(const Term& root, Reading reading) : nodes{{Match, 0, 0}} {
  // NOLINTNEXTLINE(*-prefer-member-initializer): it fills `nodes`.
  start = NfaBuilder(nodes, reading.is_reversed).build(root, 0, reading.floats);
}

}  // namespace treadle::bytes::lines
