// Jaro's similarity matches each byte of one message with the first equal and unmatched byte near its place in the
// other. Equal bytes are so matched in order, and a list of each value's places finds all matches in linear time.
#include "algorithms/bytes/similarity/edit_rules.hpp"
#include "treadle/algorithms/bytes/similarity.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

constexpr std::uint32_t no_place = ~0U;
constexpr std::uint32_t is_matched = ~1U;

/// Winkler's: a common prefix of up to 4 bytes counts, if the messages are otherwise alike.
constexpr unsigned longest_prefix = 4;
constexpr double least_boosted = 0.7;

struct Side {
  In<std::uint8_t> data;
  Stretch stretch;

  Word size() const { return cast<std::uint32_t>(stretch.end - stretch.begin); }
  Word operator[](const Word& k) const { return cast<std::uint32_t>(data[stretch.begin + k]); }
};

struct Matches {
  Word count;
  Word out_of_order;
};

/// `scratch` has two words for each byte of `own`'s batch: the next place of that value, and the nth matched byte.
Matches jaro_matches(const Side& own, const Side& other, const InOut<std::uint32_t>& scratch) {
  const auto link = [&](const Word& k) { return 2 * (own.stretch.begin + k); };
  const Local<std::uint32_t> first(256);
  for (const Side* side : {&own, &other})
    for_(0, side->size(), [&](const Word& k) { first.store((*side)[k], no_place); });
  for_(0, own.size(), [&](const Word& back) {
    const Word k = own.size() - 1 - back;
    scratch.store(link(k), first[own[k]]);
    first.store(own[k], k);
  });
  const Word reach = maximum(maximum(own.size(), other.size()) / 2, 1) - 1;
  Var<std::uint32_t> count(0);
  for_(0, other.size(), [&](const Word& k) {
    const Word byte = other[k];
    Var<std::uint32_t> place(first[byte]);
    while_([&] { return place < k && k - place > reach; }, [&] { place = scratch[link(place.get())]; });
    first.store(byte, place.get());
    if_(place <= k + reach, [&] {
      first.store(byte, scratch[link(place.get())]);
      scratch.store(link(place.get()), is_matched);
      scratch.store(link(count.get()) + 1, byte);
      count += 1;
    });
  });
  Var<std::uint32_t> rank(0);
  Var<std::uint32_t> out_of_order(0);
  for_(0, own.size(), [&](const Word& k) {
    if_(scratch[link(k)] == is_matched, [&] {
      out_of_order += cast<std::uint32_t>(scratch[link(rank.get()) + 1] != own[k]);
      rank += 1;
    });
  });
  return {count.get(), out_of_order.get()};
}

Word common_prefix(const Side& a, const Side& b) {
  Var<std::uint32_t> length(0);
  const Word most = minimum(minimum(a.size(), b.size()), longest_prefix);
  while_([&] { return and_(length < most, [&] { return a[length.get()] == b[length.get()]; }); }, [&] { length += 1; });
  return length.get();
}

}  // namespace

void require_prefix_weight(double weight) {
  if (weight >= 0 && weight <= 1.0 / longest_prefix) return;
  throw ArgumentError("jaro_winkler: the prefix weight is from 0 to 0.25");
}

void jaro_winkler(Stream& stream, const Messages& a, const Messages& b, double prefix_weight,
                  const Buffer<>& similarities) {
  require_prefix_weight(prefix_weight);
  require_results("jaro_winkler", similarities, pair_count(a.count(), b.count()));
  if (similarities.size() == 0) return;
  const DType type = similarities.type();
  if (type != DType::F32 && type != DType::F64) throw TypeError("jaro_winkler: similarities are f32 or f64");
  // The measure is symmetric. A message that is in every pair could not have scratch of its own.
  const Messages& many = a.count() < b.count() ? b : a;
  const Messages& others = a.count() < b.count() ? a : b;
  const Buffer<std::uint32_t> scratch(stream.device(), 2 * many.data().size() + 1);
  const Param weight = type == DType::F32 ? Param(static_cast<float>(prefix_weight)) : Param(prefix_weight);
  KernelCall call("jaro_winkler");
  call.with(many.data(), many.offsets(), others.data(), others.offsets(), scratch, similarities, weight);
  call.launch(stream, similarities.size(), {64}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Side own = {many.data().view(), stretch_of(many, global_index<UIndex>())};
    const Side other = {others.data().view(), partner_of(others, global_index<UIndex>())};
    const Value<bool> fits =
        maximum(own.stretch.end - own.stretch.begin, other.stretch.end - other.stretch.begin) <= longest_edited_message;
    check(fits, "jaro_winkler takes messages of at most 16 MiB");
    if_(!fits, [] { return_(); });
    const Matches matches = jaro_matches(own, other, scratch.view());
    const auto share = [&](const Word& part, const Word& whole) {
      return cast(part, type) / cast(maximum(whole, 1), type);
    };
    const Value<> jaro = (share(matches.count, own.size()) + share(matches.count, other.size()) +
                          share(matches.count - matches.out_of_order / 2, matches.count)) /
                         3;
    const Value<> boost =
        select(jaro > least_boosted, cast(common_prefix(own, other), type) * weight.get() * (1 - jaro), 0);
    similarities.store(global_index<UIndex>(), select(own.size() + other.size() == 0, 1, jaro + boost));
  });
}

}  // namespace treadle::bytes
