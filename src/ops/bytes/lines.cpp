#include "ops/bytes/batch.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/search.hpp"
#include "treadle/ops/sorting.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {

Lines grep(const Array& text, const LineMatcher& matcher) {
  require_bytes("grep", text);
  const std::int64_t size = text.size();
  if (size + 1 >= static_cast<std::int64_t>(LineMatcher::most_bytes))
    throw ArgumentError("grep: a text is shorter than 2 GiB");
  const auto work = [matcher, size](Stream& stream, const StageData& given) {
    const Buffer<std::uint8_t> lines(stream.device(), size + 1);
    stream.copy(lines.slice(0, size), given.inputs[0].slice(0, size));
    fill(stream, lines.slice(size), std::uint8_t{'\n'});
    const Buffer<std::uint32_t> marks(stream.device(), ceil_div(lines.size(), 32));
    matcher.mark_lines(stream, lines, marks);
    // If the text had its last LF, no line starts after that.
    const auto starts_line = [&](const Value<UIndex>& at) {
      return ((marks[at / 32] >> cast<std::uint32_t>(at)) & 1) != 0;
    };
    transform(stream, Source::generate(size, starts_line), given.outputs[0]);
    transform(stream, Source(lines).map([](const Value<std::uint8_t>& byte) { return byte == '\n' + 0; }),
              given.outputs[1]);
  };
  const std::vector<Array> masks = run_stage(
      {.name = "grep", .inputs = {text}, .outputs = {{{size}, bool_}, {{size + 1}, bool_}}, .work = work, .passes = 4});
  const Array start = flatnonzero(masks[0]);
  const Array ends = flatnonzero(masks[1]);
  return {start, take(ends, searchsorted(ends, start))};
}

}  // namespace treadle::bytes
