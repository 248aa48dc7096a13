#include "algorithms/bytes/search/start_tracker.hpp"

namespace treadle::bytes {

StartTracker::StartTracker(const Machine& machine)
    : machine_(machine),
      layout_(machine.layout_),
      words_((machine.header(Group::PositionCount) + 31) / 32),
      active_(Local<std::uint32_t>(layout_.words).unchecked()),
      starts_(Local<std::uint64_t>(32ULL * layout_.words).unchecked()),
      link_starts_(Local<std::uint64_t>(most_links).unchecked()) {
  for_each_word([&](const Word& k) { active_.store(k, 0); });
}

StartTracker::Set StartTracker::in_table(const Word& place) const {
  return [this, first = machine_.place_ + place](const Word& k) { return machine_.table_[first + k]; };
}

void StartTracker::for_each_word(const std::function<void(const Word&)>& visit) const {
  if (layout_.words == 1) return visit(0);
  for_({0, words_, 1, Unroll::Never}, visit);
}

Word StartTracker::slot(const Word& position) const { return (position - steps_) % (32 * layout_.words); }

void StartTracker::activate(const Word& position, const Offset& start) const {
  if_(start != inactive, [&] {
    starts_.store(slot(position), minimum(start, start_of(position)));
    active_.store(position / 32, active_[position / 32] | (1U << position));
  });
}

Offset StartTracker::start_of(const Word& position) const {
  Var<std::uint64_t> start(inactive);
  if_(((active_[position / 32] >> position) & 1) != 0, [&] { start = starts_[slot(position)]; });
  return start.get();
}

Offset StartTracker::leftmost_in(const Set& set) const {
  Var<std::uint64_t> start(inactive);
  for_each_word([&](const Word& k) {
    for_each_bit(active_[k] & set(k), 32 * k,
                 [&](const Word& position) { start = minimum(start.get(), starts_[slot(position)]); });
  });
  return start.get();
}

void StartTracker::for_each_link(const Word& context, const Set& taking,
                                 const std::function<void(const Word&, const Set&, const Set&)>& visit) const {
  for_({0, machine_.header(Group::LinkCount), 1, Unroll::Never}, [&](const Word& number) {
    const Word link = layout_.first_link + number * layout_.link_size;
    const Set linked = in_table(link + layout_.link_to);
    const Set to = [&](const Word& k) { return linked(k) & taking(k); };
    if_(((in_table(link)(context / 32) >> context) & 1) != 0,
        [&] { visit(number, in_table(link + layout_.link_from), to); });
  });
}

void StartTracker::step(const Word& at, const Word& context) const {
  const Set taking = in_table(layout_.classes + machine_.window_.byte_at(at) * layout_.words);
  Var<std::uint32_t> linked(0);
  for_each_word([&](const Word& k) { linked |= active_[k] & in_table(layout_.linked_from)(k); });
  if_(linked != 0, [&] {
    for_each_link(context, taking, [&](const Word& number, const Set& from, const Set& to) {
      Var<std::uint32_t> entered(0);
      for_each_word([&](const Word& k) { entered |= to(k); });
      link_starts_.store(number, inactive);
      if_(entered != 0, [&] { link_starts_.store(number, leftmost_in(from)); });
    });
  });
  steps_ += 1;
  Var<std::uint32_t> carry(0);
  for_each_word([&](const Word& k) {
    const Word before = active_[k];
    const Word shifted = (before << 1 | carry) & in_table(layout_.after_previous)(k) & taking(k);
    const Word kept = before & in_table(layout_.after_itself)(k) & taking(k);
    const Word begun = in_table(layout_.first + context * layout_.words)(k) & taking(k);
    carry = before >> 31;
    active_.store(k, shifted | kept | begun);
    // In ascending order, a position's former slot is read before the next position overwrites it.
    for_each_bit(kept | begun, 32 * k, [&](const Word& position) {
      Var<std::uint64_t> start(machine_.window_.reported(at));
      if_(((shifted >> position) & 1) != 0, [&] { start = starts_[slot(position)]; });
      if_(((kept >> position) & 1) != 0, [&] { start = minimum(start.get(), starts_[slot(position + 1)]); });
      starts_.store(slot(position), start.get());
    });
  });
  if_(linked != 0, [&] {
    for_each_link(context, taking, [&](const Word& number, const Set& /*from*/, const Set& to) {
      const Offset start = link_starts_[number];
      if_(start != inactive, [&] {
        for_each_word([&](const Word& k) {
          for_each_bit(to(k), 32 * k, [&](const Word& position) { activate(position, start); });
        });
      });
    });
  });
}

void StartTracker::run(const Part& part, const std::function<void(const Word&, const Offset&)>& matched) const {
  Var<std::uint32_t> done(part.begin);
  while_([&] { return done < part.end; },
         [&] {
           const Word begin = done.get();
           const Part message = machine_.window_.message_at(begin);
           if_(begin == message.begin, [&] { for_each_word([&](const Word& k) { active_.store(k, 0); }); });
           done = minimum(message.end, part.end);
           for_({begin, done.get(), 1, Unroll::Never}, [&](const Word& at) {
             step(at, machine_.context_at(at, message));
             if (!matched) return;
             const Offset start =
                 leftmost_in(in_table(layout_.last + machine_.context_at(at + 1, message) * layout_.words));
             if_(start != inactive, [&] { matched(at + 1, start); });
           });
         });
}

Word StartTracker::after_last_stop(const Part& part) const {
  Var<std::uint32_t> at(maximum(part.begin, part.end));
  const auto takes_previous = [&] { return machine_.taking(machine_.window_.byte_at(at - 1)).any(); };
  while_([&] { return and_(at > part.begin, takes_previous); }, [&] { at -= 1; });
  return at.get();
}

}  // namespace treadle::bytes
