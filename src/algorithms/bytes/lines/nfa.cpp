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

  std::uint32_t build(const Term& term, std::uint32_t next) {
    // Terms are counted, and not nodes, because a repeat of nothing takes time too.
    if (++terms_ > 2 * most_terms || nodes_.size() > 2 * most_terms) {
      throw ArgumentError(concat("with their repeats written out, the patterns pass ", 2 * most_terms, " parts"));
    }
    switch (term.kind) {
      case Term::Kind::Symbol: return add({Nfa::Symbol, term.value, next});
      case Term::Kind::Assertion: return add({Nfa::Assertion, term.value, next});
      case Term::Kind::Repeat: return repeat(term, next);
      case Term::Kind::Sequence: return sequence(term, 0, next);
      default: return choice(map_list(term.parts, [](const Term& part) { return &part; }), 0, next);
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

  std::uint32_t sequence(const Term& list, std::size_t skipped, std::uint32_t next) {
    for (std::size_t k = list.parts.size(); k-- > skipped;) next = build(part_of(list, k), next);
    return next;
  }

  /// Of sequences that agree in their first `merged` parts.
  std::uint32_t choice(const std::vector<const Term*>& lists, std::size_t merged, std::uint32_t next) {
    std::vector<std::uint32_t> entries;
    std::map<std::pair<Term::Kind, std::uint32_t>, std::vector<const Term*>> by_head;
    for (const Term* list : lists) {
      const bool may_merge = lists.size() > 1 && merged < std::min(list->parts.size(), most_merged);
      if (may_merge && part_of(*list, merged).kind >= Term::Kind::Symbol) {
        by_head[{part_of(*list, merged).kind, part_of(*list, merged).value}].push_back(list);
      } else {
        entries.push_back(sequence(*list, merged, next));
      }
    }
    for (const auto& [head, group] : by_head) {
      entries.push_back(build(part_of(*group[0], merged), choice(group, merged + 1, next)));
    }
    if (entries.empty()) return add({Nfa::Assertion, 0, next});
    std::uint32_t first = entries[0];
    for (std::size_t k = 1; k < entries.size(); ++k) first = add({Nfa::Split, first, entries[k]});
    return first;
  }

  std::uint32_t repeat(const Term& term, std::uint32_t next) {
    std::uint32_t first = next;
    if (term.most == Term::unbounded) {
      const std::uint32_t loop = add({Nfa::Split, next, 0});
      const std::uint32_t body = build(term.parts[0], loop);
      nodes_[loop].next = body;
      first = term.least == 0 ? loop : body;
      for (std::uint32_t k = 1; k < term.least; ++k) first = build(term.parts[0], first);
      return first;
    }
    for (std::uint32_t k = term.least; k < term.most; ++k) first = add({Nfa::Split, next, build(term.parts[0], first)});
    for (std::uint32_t k = 0; k < term.least; ++k) first = build(term.parts[0], first);
    return first;
  }

  std::vector<Nfa::Node>& nodes_;
  bool is_reversed_;
  std::size_t terms_ = 0;
};

}  // namespace

Nfa::Nfa(const Term& root, bool is_reversed) : nodes{{Match, 0, 0}} {
  start = NfaBuilder(nodes, is_reversed).build(root, 0);  // NOLINT(*-prefer-member-initializer): it fills `nodes`.
}

}  // namespace treadle::bytes::lines
