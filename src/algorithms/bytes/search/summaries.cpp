#include "algorithms/bytes/search/summaries.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {

std::uint64_t Summaries::words_for(const Group& group, std::uint64_t pieces) {
  const std::uint64_t nodes = pieces + pieces / ((1U << level_bits) - 1);
  return pieces * group.long_count * group.machine.words + nodes * group.slots * (group.machine.words + 1);
}

Summaries::Summaries(Stream& stream, const Window& window, const Group& group, Marked marked,
                     const Buffer<std::uint64_t>& under_way, const Buffer<std::uint32_t>& scratch)
    : window_(window),
      group_(group),
      marked_(std::move(marked)),
      under_way_(under_way),
      entering_(scratch.slice(0, marked_.marks.size() * group.long_count * group.machine.words)),
      nodes_(scratch.slice(entering_.size())),
      slots_(group.slots),
      members_(group.long_count) {
  if (group.sweeps) {
    sweep(stream);
  } else {
    summarise_pieces(stream);
    for (std::uint32_t level = 1; marked_.marks.size() >> (level_bits * level) != 0; ++level) {
      summarise_level(stream, level);
    }
  }
  find_entering(stream);
}

Value<bool> Summaries::is_marked(const Machine& machine, const Word& piece) const {
  return ((marked_.marks[piece] >> machine.member()) & 1) != 0;
}

Word Summaries::entering_place(const Machine& machine, const Word& piece) const {
  return (piece * members_.get() + machine.member()) * group_.machine.words;
}

void Summaries::clear_entering(const Machine& machine, const Word& piece) const {
  for_(0, group_.machine.words, [&](const Word& k) { entering_.store(entering_place(machine, piece) + k, 0); });
}

Word Summaries::node_place(const Machine& machine, const Word& level, const Word& node, const Word& position) const {
  const Word pieces = cast<std::uint32_t>(marked_.marks.view().size());
  Word number = node;
  for (unsigned lower = 0; lower + 1 < most_levels; ++lower) {
    number = number + select(level > lower, pieces >> (level_bits * lower), 0);
  }
  return (number * slots_.get() + machine.header(Group::FirstSlot) + position) * (group_.machine.words + 1);
}

void Summaries::store(const Word& place, const Origins& origins) const {
  const Tuple words = joined({origins.start}, origins.before.words());
  for (unsigned k = 0; k < words.size(); ++k) nodes_.store(place + k, words[k]);
}

Origins Summaries::walk_back(const Machine& machine, const Bits& from, const Part& pieces,
                             const Word& top_level) const {
  BitsVar state(from);
  Var<std::uint32_t> start(Origins::nowhere);
  Var<std::uint32_t> end(pieces.end);
  while_([&] { return end > pieces.begin && state.get().any(); },
         [&] {
           const Word level = minimum(trailing_zeros(end.get()) / level_bits, top_level);
           const Word first = node_place(machine, level, (end >> (level_bits * level)) - 1, 0);
           const Bits later = state.get().if_only(is_marked(machine, end - 1));
           state.set(machine.none());
           later.for_each([&](const Word& position) {
             const Word place = first + position * (group_.machine.words + 1);
             start = minimum(start.get(), nodes_[place]);
             state.set(state.get() | Bits(make_list(group_.machine.words,
                                                    [&](unsigned k) -> Value<> { return nodes_[place + 1 + k]; })));
           });
           end -= 1U << (level_bits * level);
         });
  return {state.get(), start.get()};
}

Offset Summaries::leftmost_start(const Machine& machine, const Bits& positions, const Word& piece) const {
  const Origins origins = walk_back(machine, positions, {0, piece}, most_levels - 1);
  Var<std::uint64_t> start(
      select(origins.start == Origins::nowhere, ~std::uint64_t{0}, window_.reported(origins.start)));
  origins.before.for_each([&](const Word& position) {
    start = minimum(start.get(), under_way_[machine.header(Group::FirstSlot) + position]);
  });
  return start.get();
}

Offset Summaries::start_at(const Machine& machine, const Word& position, const Word& piece) const {
  if (!group_.sweeps) return leftmost_start(machine, machine.only(position), piece);
  Var<std::uint64_t> start(StartTracker::inactive);
  if_(piece == 0, [&] { start = under_way_[machine.header(Group::FirstSlot) + position]; }).else_([&] {
    if_(is_marked(machine, piece - 1), [&] {
      const Word place = node_place(machine, 0, piece - 1, position);
      start = cast<std::uint64_t>(nodes_[place]) | (cast<std::uint64_t>(nodes_[place + 1]) << 32);
    });
  });
  return start.get();
}

void Summaries::enter(const StartTracker& tracker, const Machine& machine, const Word& piece) const {
  for_({0, machine.header(Group::PositionCount), 1, Unroll::Never}, [&](const Word& position) {
    if_(((entering_[entering_place(machine, piece) + position / 32] >> position) & 1) != 0,
        [&] { tracker.activate(position, start_at(machine, position, piece)); });
  });
}

void Summaries::sweep(Stream& stream) const {
  KernelCall call("sweep_pieces");
  call.with(window_, group_, *this, marked_.list).launch(stream, marked_.count, long_threads(stream), [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Word listed = marked_.list[global_index<UIndex>()];
    const Machine machine(window_, group_, listed % 32);
    if_(!machine.is_long(), [] { return_(); });
    clear_entering(machine, listed / 32);
    const Word positions = machine.header(Group::PositionCount);
    const StartTracker tracker(machine);
    Var<std::uint32_t> number(listed / 32);
    Var<std::uint32_t> from(tracker.after_last_stop(window_.piece(number.get(), group_.piece)));
    // A piece with no stop depends on the one before it, and is left to that one's thread.
    if_(from == window_.piece(number.get(), group_.piece).begin, [&] {
      if_(number != 0 && is_marked(machine, maximum(number.get(), 1) - 1), [] { return_(); });
      for_(0, select(number == 0, positions, 0), [&](const Word& position) {
        tracker.activate(position, under_way_[machine.header(Group::FirstSlot) + position]);
      });
    });
    loop_([&] {
      tracker.run({from.get(), window_.piece(number.get(), group_.piece).end});
      const Word first = node_place(machine, 0, number.get(), 0);
      for_(0, positions, [&](const Word& position) {
        const Offset start = tracker.start_of(position);
        nodes_.store(first + position * (group_.machine.words + 1), cast<std::uint32_t>(start));
        nodes_.store(first + position * (group_.machine.words + 1) + 1, cast<std::uint32_t>(start >> 32));
      });
      number += 1;
      if_(or_(number == marked_.marks.view().size(), [&] { return !is_marked(machine, number.get()); }),
          [] { break_(); });
      const Part next = window_.piece(number.get(), group_.piece);
      from = next.begin;
      if_(tracker.after_last_stop(next) != next.begin, [] { break_(); });
    });
  });
}

Bits Summaries::entering(const Machine& machine, const Word& piece) const {
  const Word place = entering_place(machine, piece);
  return Bits(make_list(group_.machine.words, [&](unsigned k) -> Value<> { return entering_[place + k]; }));
}

void Summaries::for_each_position(Stream& stream, KernelCall call, const Count& items,
                                  const std::function<Word(const Word&)>& item, const Visit& visit) const {
  const std::uint32_t lanes =
      primitives::workgroup_threads(stream.device().properties(), std::min(std::bit_ceil(group_.most_positions), 32U));
  const std::uint32_t threads = long_threads(stream).threads;
  call.with(window_, group_, *this, lanes).launch(stream, items, {.threads = threads, .items = threads / lanes}, [&] {
    const Word own = cast<std::uint32_t>(workgroup_index<UIndex>()) * (threads / lanes) + local_index() / lanes;
    if_(own >= extent<UIndex>(), [] { return_(); });
    const Word listed = item(own);
    const Machine machine(window_, group_, listed % 32);
    if_(!machine.is_long(), [] { return_(); });
    for_({local_index() % lanes, machine.header(Group::PositionCount), lanes},
         [&](const Word& position) { visit(machine, listed / 32, position); });
  });
}

void Summaries::summarise_pieces(Stream& stream) const {
  const auto visit = [&](const Machine& machine, const Word& number, const Word& position) {
    if_(position == 0, [&] { clear_entering(machine, number); });
    const Part piece = window_.piece(number, group_.piece);
    const Word place = node_place(machine, 0, number, position);
    const Bits own = machine.only(position);
    const auto takes_last = [&] { return (own & machine.taking(window_.byte_at(piece.end - 1))).any(); };
    if_(and_(piece.begin < piece.end, takes_last), [&] { store(place, machine.run_back(piece, own)); }).else_([&] {
      store(place, {machine.none(), Origins::nowhere});
    });
  };
  for_each_position(
      stream, KernelCall("summarise_pieces").with(marked_.list), marked_.count,
      [&](const Word& k) { return marked_.list[k]; }, visit);
}

void Summaries::summarise_level(Stream& stream, std::uint32_t level) const {
  const Param own(level);
  const auto item = [&](const Word& k) -> Word {
    const Word node = k / members_.get();
    const Word member = k % members_.get();
    if_(((marked_.marks[((node + 1) << (level_bits * own.get())) - 1] >> member) & 1) == 0, [] { return_(); });
    return 32 * node + member;
  };
  const auto visit = [&](const Machine& machine, const Word& node, const Word& position) {
    const Part pieces = {node << (level_bits * own.get()), (node + 1) << (level_bits * own.get())};
    store(node_place(machine, own.get(), node, position),
          walk_back(machine, machine.only(position), pieces, own.get() - 1));
  };
  const std::uint64_t nodes = marked_.marks.size() >> (level_bits * level);
  for_each_position(stream, KernelCall("summarise_level").with(own), nodes * group_.long_count, item, visit);
}

void Summaries::find_entering(Stream& stream) const {
  const auto visit = [&](const Machine& machine, const Word& piece, const Word& position) {
    if_(start_at(machine, position, piece) != ~std::uint64_t{0},
        [&] { entering_.view().atomic_or(entering_place(machine, piece) + position / 32, 1U << position); });
  };
  for_each_position(
      stream, KernelCall("find_entering").with(marked_.list), marked_.count,
      [&](const Word& k) { return marked_.list[k]; }, visit);
}

Buffer<std::uint64_t> Summaries::at_end(Stream& stream) const {
  const Buffer<std::uint64_t> starts(stream.device(), group_.slots);
  const auto visit = [&](const Machine& machine, const Word&, const Word& position) {
    const Word pieces = cast<std::uint32_t>(marked_.marks.view().size());
    starts.store(machine.header(Group::FirstSlot) + position, start_at(machine, position, pieces));
  };
  for_each_position(stream, KernelCall("carry_matches").with(starts), group_.long_count, std::identity(), visit);
  return starts;
}

}  // namespace treadle::bytes
