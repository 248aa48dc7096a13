// Pike's simulation, from the end of a line to its start. Each thread of the NFA carries the offset at which it began,
// and of two that meet, the older goes on. One pass so gives the longest match from every offset, where a search from
// each offset in turn would take quadratic time.
#include <algorithm>

#include "algorithms/bytes/lines/scans.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes::lines {
namespace {

constexpr unsigned node_words = 4;
/// For each node: when it was last visited, a place on the stack, and a thread of two words in each of two lists.
constexpr unsigned scratch_words = 6;
constexpr std::uint64_t most_scratch_words = 1 << 26;

class Simulation {
 public:
  using Place = Text::Place;
  using Found = std::function<void(const Place& begin, const Word& length)>;

  Simulation(const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& scratch)
      : text_(text),
        nfa_(nfa),
        table_(nfa.words.view().unchecked()),
        scratch_(scratch.view().unchecked()),
        nodes_(nfa.nodes.get()),
        visits_(global_index<UIndex>() * nodes_ * scratch_words) {
    for_(Place(0), nodes_, [&](const Place& k) { scratch_.store(visits_ + k, ~0U); });
  }

  /// Reports each offset at which a match starts. `end` is that of the LF.
  void run(const Stretch& line, const Found& found) const {
    Var<UIndex> at(line.end);
    Var<std::uint32_t> after(+Edge);
    Var<UIndex> list(visits_ + 2 * nodes_);
    Var<UIndex> list_end(list.get());
    loop_([&] {
      const Text::Character character = text_.character_before(at.get(), line.begin);
      const Word before = table_[nfa_.sides.get() + character.symbol_class];
      const Place next_list = 2 * visits_ + 6 * nodes_ - list;
      Var<UIndex> next_end(next_list);
      // The newest thread comes last. The list has room for it, because no thread is left by the Match node.
      scratch_.store(list_end.get(), nfa_.start.get());
      scratch_.store(list_end + 1, cast<std::uint32_t>(at.get()));
      for_({list.get(), list_end + 2, 2, Unroll::Never}, [&](const Place& thread) {
        const Step step = {at.get(), character.symbol_class, 1U << (before * +SideCount + after), scratch_[thread + 1]};
        follow(scratch_[thread], step, next_end, found);
      });
      if_(at == line.begin, [] { break_(); });
      at -= character.length;
      after = before;
      list = next_list;
      list_end = next_end;
    });
  }

 private:
  struct Step {
    Place at;
    Word symbol_class;
    Word context;
    Word match_end;
  };

  /// Visits all that `first` leads to without input, and lists a thread for each node that takes the next symbol.
  void follow(const Word& first, const Step& step, Var<UIndex>& next_end, const Found& found) const {
    const Word now = cast<std::uint32_t>(step.at);
    const Place stack = visits_ + nodes_;
    Var<UIndex> top(stack);
    Var<std::uint32_t> number(first);
    loop_([&] {
      if_(scratch_[visits_ + number] != now, [&] {
        scratch_.store(visits_ + number, now);
        const Vector<std::uint32_t> node = table_.load_run(number * node_words, node_words);
        const Word op = node[0];
        if_(op == +Nfa::Symbol, [&] {
          scratch_.store(next_end.get(), node[2]);
          scratch_.store(next_end + 1, step.match_end);
          next_end += 2 * ((table_[node[1] + step.symbol_class / 32] >> step.symbol_class) & 1);
        }).else_([&] {
          if_(op == +Nfa::Match, [&] { found(step.at, step.match_end - now); });
          if_(op == +Nfa::Split, [&] {
            scratch_.store(top.get(), node[1]);
            top += 1;
          });
          if_(op == +Nfa::Split || (node[1] & step.context) != 0, [&] {
            number = node[2];
            continue_();
          });
        });
      });
      if_(top == stack, [] { break_(); });
      top -= 1;
      number = scratch_[top.get()];
    });
  }

  const Text& text_;
  const NfaTable& nfa_;
  In<std::uint32_t> table_;
  InOut<std::uint32_t> scratch_;
  Place nodes_;
  Place visits_;
};

/// Visits the marked lines, with as many threads as the scratch allows.
void for_each_marked_line(Stream& stream, KernelCall call, const Text& text, const NfaTable& nfa,
                          const Buffer<std::uint32_t>& marks,
                          const std::function<void(const Simulation&, const Stretch& line)>& visit) {
  const std::uint64_t each = nfa.nodes.number().bits * scratch_words;
  const std::uint64_t threads = std::clamp<std::uint64_t>(most_scratch_words / each, 1, text.pieces());
  const Buffer<std::uint32_t> scratch(stream.device(), threads * each);
  const Param pieces = Param::uindex(text.pieces());
  call.with(text, nfa, marks, scratch, pieces).launch(stream, threads, text.workgroup(), [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Simulation simulation(text, nfa, scratch);
    for_({global_index<UIndex>(), pieces.get(), extent<UIndex>(), Unroll::Never}, [&](const Text::Place& number) {
      text.for_each_marked_line(marks, text.piece(number), [&](const Stretch& line) { visit(simulation, line); });
    });
  });
}

}  // namespace

NfaTable::NfaTable(Stream& stream, const Nfa& nfa, const Alphabet& alphabet)
    : nodes(Param::uindex(nfa.nodes.size())),
      start(nfa.start),
      sides(static_cast<std::uint32_t>(nfa.nodes.size() * node_words)) {
  const auto sets = static_cast<std::uint32_t>(nfa.nodes.size() * node_words + alphabet.size());
  std::vector<std::uint32_t> all;
  for (const Nfa::Node& node : nfa.nodes) {
    all.insert(all.end(),
               {node.op, node.op == Nfa::Symbol ? sets + node.value * alphabet.set_words : node.value, node.next, 0});
  }
  all.insert(all.end(), alphabet.sides.begin(), alphabet.sides.end());
  all.insert(all.end(), alphabet.members.begin(), alphabet.members.end());
  words = stream.upload(all);
}

void decide_with_nfa(Stream& stream, const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& undecided,
                     const Buffer<std::uint32_t>& marks) {
  const auto decide = [&](const Simulation& simulation, const Stretch& line) {
    Var<bool> matches(false);
    simulation.run(line, [&](const Text::Place&, const Word&) { matches = true; });
    if_(matches.get(), [&] { Text::mark(marks, line.begin); });
  };
  for_each_marked_line(stream, KernelCall("decide_lines").with(marks), text, nfa, undecided, decide);
}

void measure_with_nfa(Stream& stream, const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& marks,
                      const Buffer<std::uint32_t>& lengths) {
  const auto measure = [&](const Simulation& simulation, const Stretch& line) {
    for_(line.begin, line.end + 1, [&](const Text::Place& at) { lengths.store(at, 0); });
    simulation.run(line, [&](const Text::Place& begin, const Word& length) { lengths.store(begin, length); });
  };
  for_each_marked_line(stream, KernelCall("measure_matches").with(lengths), text, nfa, marks, measure);
}

}  // namespace treadle::bytes::lines
