// One of a group's automata, inside a kernel.
#pragma once

#include "algorithms/bytes/search/group.hpp"

namespace treadle::bytes {

/// Gives `visit` each set bit's number, from `first` on.
void for_each_bit(const Word& bits, const Word& first, const std::function<void(const Word&)>& visit);

/// A set of positions, in words.
class Bits {
 public:
  explicit Bits(Tuple words) : words_(std::move(words)) {}
  static Bits none(unsigned words) { return Bits(Tuple(words, Word(0))); }
  static Bits only(unsigned words, const Word& position);

  const Tuple& words() const { return words_; }
  Value<bool> any() const;
  /// Of a set that has one.
  Word lowest() const;

  Bits operator&(const Bits& other) const;
  Bits operator|(const Bits& other) const;
  Bits operator^(const Bits& other) const;
  Bits if_only(const Value<bool>& condition) const;
  /// Each position's successor, and each one's predecessor.
  Bits up() const;
  Bits down() const;

  void for_each(const std::function<void(const Word&)>& visit) const;

 private:
  Tuple words_;
};

class BitsVar {
 public:
  explicit BitsVar(const Bits& bits) : words_(bits.words()) {}
  Bits get() const { return Bits(words_.get()); }
  void set(const Bits& bits) { words_.set(bits.words()); }

 private:
  TupleVar words_;
};

/// What going back from some positions, over some bytes, has found.
struct Origins {
  static constexpr std::uint32_t nowhere = ~0U;

  Bits before;  ///< The positions that lead to them from before those bytes.
  Word start;   ///< The leftmost offset among those bytes at which a match that leads to them starts, or nowhere.
};

class Machine {
 public:
  Machine(const Window& window, const Group& group, const Word& member);

  const Word& member() const { return member_; }
  Word header(Group::Header entry) const;
  Value<bool> is_long() const { return header(Group::Longest) > group_.piece; }
  Bits none() const { return Bits::none(layout_.words); }
  Bits only(const Word& position) const { return Bits::only(layout_.words, position); }

  /// Runs over a part, with `active` positions before it, and gives each offset at which a match ends.
  void run(const Part& part, const Bits& active, const std::function<void(const Word& end)>& matched) const;
  /// Goes back over a part from positions that took its last byte. By default they are those that end a match there.
  Origins run_back(const Part& part, const std::optional<Bits>& from = {}) const;
  Bits taking(const Word& byte) const { return load(layout_.classes + byte * layout_.words); }

  /// Whether a match that ends there passes its pattern's test of randomness, if that has one.
  Value<bool> looks_random(const Word& end) const;

 private:
  friend class StartTracker;

  Bits load(const Word& at) const;
  Word kind_at(const Word& at, const Part& message) const;
  Word kind_of(const Word& byte, const Word& at, const Part& message) const;
  Word context_at(const Word& at, const Part& message) const;
  Bits in_context(std::uint32_t table, const Word& context) const;
  Bits look_up_links(const Bits& active, bool forward) const;
  Bits neighbours(const Bits& active, const Word& context, bool forward) const;

  const Window& window_;
  const Group& group_;
  const MachineLayout& layout_;
  In<std::uint32_t> table_;
  Word member_;
  Word place_;
  Bits after_previous_ = load(layout_.after_previous);
  Bits after_itself_ = load(layout_.after_itself);
  Bits linked_from_ = load(layout_.linked_from);
  Bits linked_to_ = load(layout_.linked_to);
};

}  // namespace treadle::bytes
