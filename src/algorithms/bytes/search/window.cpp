#include "algorithms/bytes/search/window.hpp"

#include "primitives/common/bisection.hpp"
#include "primitives/common/parallelism.hpp"

namespace treadle::bytes {

Window::Window(const Chunk& chunk, std::uint64_t from, std::uint64_t to)
    : Window(chunk, from - std::min<std::uint64_t>(from, chunk.overlap - lookahead), from, to) {}

Window::Window(const Chunk& chunk, std::uint64_t origin, std::uint64_t from, std::uint64_t to)
    : data_(chunk.messages.data().slice(origin, std::min(to + lookahead, chunk.messages.data().size()) - origin)),
      offsets_(chunk.messages.offsets()),
      origin_(origin),
      position_(chunk.position + origin),
      from_(static_cast<std::uint32_t>(from - origin)),
      to_(static_cast<std::uint32_t>(to - origin)) {}

Word Window::offset_of(const Value<UIndex>& message) const {
  const Offset offset = maximum(offsets_.view().unchecked()[message], origin_.get()) - origin_.get();
  return cast<std::uint32_t>(minimum(offset, cast<std::uint64_t>(data().size())));
}

Word Window::word_at(const Word& at) const {
  Var<std::uint32_t> word(0);
  if_(at + 4 <= data().size<UIndex>(), [&] { word = data().unchecked().load_words(at, 1)[0]; }).else_([&] {
    word = partial_word(data(), cast<UIndex>(at));
  });
  return word.get();
}

Word Window::length() const { return offset_of(offsets_.view().size<UIndex>() - 1); }

Part Window::piece(const Word& number, std::uint32_t size) const {
  const Word begin = from() + number * size;
  return {begin, minimum(minimum(begin + size, to()), length())};
}

Part Window::message_at(const Word& at) const {
  const Value<UIndex> next = primitives::bisect(Value<UIndex>(1), offsets_.view().size<UIndex>() - 1,
                                                [&](const Value<>& message) { return offset_of(message) <= at; });
  // Offsets out of order fail the search, and must not lead it astray first.
  return {minimum(offset_of(next - 1), at), maximum(offset_of(next), at + 1)};
}

void for_each_window(const Stream& stream, const Chunk& chunk, std::uint32_t piece, std::uint64_t most,
                     const std::function<void(const Window&)>& visit) {
  const std::uint64_t binding = stream.device().properties().target.binding.segment_bytes;
  const std::uint64_t step =
      std::max<std::uint64_t>(std::min({most, binding / 2, std::uint64_t{1} << 30}) / piece, 1) * piece;
  const std::uint64_t end = chunk.messages.data().size() - (chunk.is_last ? 0 : lookahead);
  for (std::uint64_t from = chunk.is_first ? 0 : chunk.overlap - lookahead; from < end; from += step) {
    visit(Window(chunk, from, std::min(from + step, end)));
  }
}

Workgroup long_threads(const Stream& stream, std::uint32_t threads) {
  return {.threads = primitives::workgroup_threads(stream.device().properties(), threads)};
}

}  // namespace treadle::bytes
