#include "algorithms/bytes/pieces.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"

namespace treadle::bytes {

Stretch stretch_of(const Messages& messages, const Value<UIndex>& message) {
  const In<std::uint64_t> offsets = messages.offsets().view().clipped();
  const Value<UIndex> begin = cast<UIndex>(offsets[message]);
  return {begin, maximum(begin, cast<UIndex>(offsets[message + 1]))};
}

void require_results(std::string_view caller, const Buffer<>& results, std::uint64_t wanted) {
  if (results.size() == wanted) return;
  throw ArgumentError(concat(caller, ": a buffer for results has ", results.size(), " items, and needs ", wanted));
}

Pieces::Pieces(Stream& stream, const Messages& messages, std::uint32_t size) : messages_(messages), size_(size) {
  if (messages.count() == 1) return;
  const Buffer<std::uint64_t> counts(stream.device(), messages.count() + 1);
  // The data is listed so that a UIndex is wide enough for it.
  KernelCall("count_pieces").with(*this, counts).launch(stream, counts.size(), {}, [&] {
    const Value<UIndex> message = global_index<UIndex>();
    if_(message < extent<UIndex>(),
        [&] { counts.store(message, cast<std::uint64_t>(count_in(stretch_of(messages, message)))); });
  });
  firsts_.emplace(stream.device(), counts.size());
  exclusive_scan(stream, counts, *firsts_);
}

Value<UIndex> Pieces::count_in(const Stretch& message) const {
  return maximum(ceil_div(message.end - message.begin, size_), 1);
}

Value<UIndex> Pieces::first_of(const Value<UIndex>& message) const {
  if (firsts_) return cast<UIndex>((*firsts_)[message]);
  return message * count_in(stretch_of(messages_, 0));
}

Piece Pieces::claim(const Value<UIndex>& number) const {
  if_(number >= count(), [] { return_(); });
  return at(number);
}

Piece Pieces::at(const Value<UIndex>& number) const {
  Var<UIndex> low(0);
  if (firsts_) {
    Var<UIndex> high(messages_.offsets().view().size<UIndex>() - 1);
    while_([&] { return high - low > 1; },
           [&] {
             const Value<UIndex> middle = low + (high - low) / 2;
             if_(first_of(middle) <= number, [&] { low = middle; }).else_([&] { high = middle; });
           });
  }
  const Value<UIndex> message = low.get();
  const Stretch whole = stretch_of(messages_, message);
  const Value<UIndex> first = first_of(message);
  const Value<UIndex> begin = whole.begin + (number - first) * size_;
  return {{begin, minimum(begin + size_, whole.end)}, number, message, whole, first, count_in(whole)};
}

}  // namespace treadle::bytes
