#include "algorithms/bytes/search/machine.hpp"

#include "base/lists.hpp"

namespace treadle::bytes {

Machine::Machine(const Window& window, const Group& group, const Word& member)
    : window_(window),
      group_(group),
      layout_(group.machine),
      table_(group.words.view().unchecked()),
      member_(member),
      place_(header(Group::Place)) {}

Word Machine::header(Group::Header entry) const {
  return table_[member_ * (Group::HeaderWords + 0) + (group_.filter.size + entry)];
}

Bits Machine::load(const Word& at) const {
  const unsigned run = std::min(layout_.words, 4U);
  Tuple words;
  for (unsigned k = 0; k < layout_.words; k += run) {
    words = joined(std::move(words), table_.load_run(place_ + at + k, run).lanes());
  }
  return Bits(words);
}

/// An automaton with no tests has only the context 0.
Word Machine::kind_at(const Word& at, const Part& message) const {
  return group_.has_tests ? kind_of(window_.byte_at(minimum(at, message.end - 1)), at, message) : 0;
}

Word Machine::kind_of(const Word& byte, const Word& at, const Part& message) const {
  if (!group_.has_tests) return 0;
  const Word kind = table_[place_ + layout_.kinds + byte];
  const Value<bool> is_final_lf = byte == '\n' + 0 && at + 1 == message.end && kind != 0;
  return select(at < message.begin || at >= message.end, edge_kind, select(is_final_lf, final_lf_kind, kind));
}

Word Machine::context_at(const Word& at, const Part& message) const {
  return kind_count * kind_at(at - 1, message) + kind_at(at, message);
}

Bits Machine::in_context(std::uint32_t table, const Word& context) const {
  return load(table + context * layout_.words);
}

Bits Machine::look_up_links(const Bits& active, bool forward) const {
  const std::uint32_t table = layout_.links + (forward ? 0 : MachineLayout::link_table_size);
  Bits found = none();
  for (unsigned k = 0; k < 4; ++k) found = found | load(((active.words()[0] >> (8 * k)) & 255) + (table + 256 * k));
  return found;
}

Bits Machine::neighbours(const Bits& active, const Word& context, bool forward) const {
  BitsVar found((forward ? active.up() & after_previous_ : (active & after_previous_).down()) |
                (active & after_itself_));
  if (layout_.tabulates_links) {
    if_(header(Group::LinkCount) != 0, [&] { found.set(found.get() | look_up_links(active, forward)); });
    return found.get();
  }
  if_((active & (forward ? linked_from_ : linked_to_)).any(), [&] {
    for_({0, header(Group::LinkCount), 1, Unroll::Never}, [&](const Word& number) {
      const Word link = layout_.links + number * layout_.link_size;
      Value<bool> is_taken = (active & load(link + (forward ? layout_.link_from : layout_.link_to))).any();
      if (group_.has_tests) is_taken = is_taken && ((table_[place_ + link + context / 32] >> context) & 1) != 0;
      found.set(found.get() | load(link + (forward ? layout_.link_to : layout_.link_from)).if_only(is_taken));
    });
  });
  return found.get();
}

void Machine::run(const Part& part, const Bits& active, const std::function<void(const Word& end)>& matched) const {
  BitsVar state(active);
  Var<std::uint32_t> done(part.begin);
  while_([&] { return done < part.end; },
         [&] {
           const Word begin = done.get();
           const Part message = window_.message_at(begin);
           state.set(state.get().if_only(begin != message.begin));
           done = minimum(message.end, part.end);
           Var<std::uint32_t> context(context_at(begin, message));
           // Threads read far apart, so each load is dear, and brings four bytes.
           Var<std::uint32_t> unread(window_.word_at(begin / 4 * 4) >> (begin % 4 * 8));
           for_({begin, done.get(), 1, Unroll::Never}, [&](const Word& at) {
             const Word byte = unread & 255;
             unread >>= 8;
             if_(at % 4 == 3, [&] { unread = window_.word_at(at + 1); });
             const Word before = group_.has_tests ? context.get() : 0;
             const Word after = kind_count * (before % kind_count) + kind_of(unread & 255, at + 1, message);
             const Bits next =
                 (neighbours(state.get(), before, true) | in_context(layout_.first, before)) & taking(byte);
             state.set(next);
             context = after;
             if_((next & in_context(layout_.last, after)).any(), [&] { matched(at + 1); });
           });
         });
}

Value<bool> Machine::looks_random(const Word& end) const {
  if (!group_.has_random_bytes) return true;
  // Of 16 random digits in base 32, or 32 in base 16, fewer than so many are new under once in 10,000 times.
  constexpr unsigned least_new_bytes = 6;
  const Word count = minimum(header(Group::RandomBytes), end);
  BitsVar seen(Bits::none(8));
  Var<std::uint32_t> previous(0);
  Var<std::uint32_t> fresh(0);
  for_({end - count, end, 1, Unroll::Never}, [&](const Word& at) {
    const Word byte = window_.byte_at(at);
    const Bits own = Bits::only(8, byte);
    // Placeholders repeat a few bytes, or count up or down.
    fresh += cast<std::uint32_t>(!(seen.get() & own).any() && byte + 1 - previous > 2);
    seen.set(seen.get() | own);
    previous = byte;
  });
  return count == 0 || fresh >= least_new_bytes;
}

Origins Machine::run_back(const Part& part, const std::optional<Bits>& from) const {
  const Part message = window_.message_at(part.end - 1);
  const Word floor = maximum(part.begin, message.begin);
  Var<std::uint32_t> context(context_at(part.end, message));
  BitsVar state(from ? *from : in_context(layout_.last, context.get()));
  Var<std::uint32_t> at(part.end);
  Var<std::uint32_t> start(Origins::nowhere);
  while_([&] { return at > floor && state.get().any(); },
         [&] {
           at -= 1;
           const Word before =
               group_.has_tests ? Word(kind_count * kind_at(at - 1, message) + context / kind_count) : 0;
           const Bits took = state.get() & taking(window_.byte_at(at.get()));
           start = select((took & in_context(layout_.first, before)).any(), at.get(), start.get());
           state.set(neighbours(took, before, false));
           context = before;
         });
  return {state.get().if_only(floor != message.begin), start.get()};
}

}  // namespace treadle::bytes
