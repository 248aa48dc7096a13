#pragma once

#include "algorithms/bytes/search/window.hpp"
#include "treadle/algorithms/bytes/search.hpp"

namespace treadle::bytes {

struct Hit {
  Word pattern;
  Offset start;
  Offset end;
};

/// A kernel in which each thread finds the hits of one item.
struct Finder {
  /// Gives the thread's item, or ends the thread.
  using Claim = std::function<Word()>;
  using Emit = std::function<void(const Hit&)>;

  KernelCall call;
  Count items;
  Workgroup workgroup;
  std::function<void(const Claim&, const Emit&)> body;
  /// If there is one, it stands in for `body` when the hits are stored, and finds the same ones.
  std::function<void(const Claim&, const Emit&)> listing_body{};
};

/// Gathers hits. A finder counts them first, and runs again on just the items that have some and fit, so the list is
/// the same on every run and a hit beyond its room costs nothing more.
class HitList {
 public:
  /// Throws UnsupportedError if a pattern's number and an offset do not fit 64 bits together.
  HitList(Stream& stream, std::uint64_t room, std::uint64_t patterns, std::uint64_t last_offset);

  /// Each pattern's hits must come in the order of their ends.
  void add(const Finder& finder);
  /// Replaces each hit that the last add() stored.
  void amend(KernelCall call, const std::function<Hit(const Hit&)>& amended);
  /// `lengths_vary` if the starts of one pattern's hits may be out of order.
  void sort(bool lengths_vary);
  void finish(const HitBuffers& hits);

  void add_to(KernelCall& call) const { call.with(keys_, ends_, tally_, offset_bits_); }

 private:
  /// The entries of `tally_`.
  enum Tally : std::uint8_t { Total, Added, Busy, Listed, ListedBefore, NewlyListed, Entries };

  void place_items(const Counted& counts);
  Count count_of(Tally entry, std::uint64_t most) const { return {tally_.slice(entry, 1), most}; }
  void store(const Word& place, const Hit& hit) const;
  Hit load(const Value<UIndex>& place) const;

  Stream& stream_;
  std::uint64_t room_;
  unsigned pattern_bits_;
  Param offset_bits_;
  Buffer<std::uint64_t> tally_;
  Buffer<std::uint64_t> keys_;  ///< The pattern above the start.
  Buffer<std::uint64_t> ends_;
  /// For each item with a hit to store: the item, and its first place in the list.
  Buffer<std::uint32_t> busy_;
};

}  // namespace treadle::bytes
