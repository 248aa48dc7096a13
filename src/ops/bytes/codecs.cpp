#include <algorithm>

#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::bytes {
namespace {

const char* verb_of(const Coding& coding) { return coding.decodes ? "decode" : "encode"; }

}  // namespace

Transcoded<Array> transcode(const Array& data, const Coding& coding, const Offsets& offsets) {
  const Batch batch(verb_of(coding), data, offsets);
  const auto room = static_cast<std::int64_t>(transcoded_room(coding, data.capacity()[0], batch.count()));
  const auto work = [coding](Stream& stream, const Messages& messages, const StageData& given) {
    const std::vector<Buffer<>>& to = given.outputs;
    transcode(stream, messages, coding,
              {Buffer<std::uint8_t>(to[0]), to[1].reinterpret<std::uint64_t>(), Buffer<std::int64_t>(to[2])});
  };
  const auto made = batch.run({{{room}, uint8}, {{batch.count() + 1}, int64}, {batch.shape(), int64}}, 4, work);
  return {first_items(made[0], astype(strided_view(made[1], {}, {}, batch.count()), uint64)), made[1], made[2]};
}

Transcoded<Array> transcode_checked(const Array& data, const Coding& coding, const Offsets& offsets) {
  Transcoded<Array> made = transcode(data, coding, offsets);
  // Only backslash-u encodes text; the others take any bytes.
  if (!coding.decodes && coding.codec != "backslash-u") return made;
  const std::vector<std::int64_t> faults = made.first_bad.to_vector<std::int64_t>();
  const auto bad = std::ranges::find_if(faults, [](std::int64_t at) { return at >= 0; });
  if (bad == faults.end()) return made;
  throw ArgumentError(concat(verb_of(coding), ": ", offsets ? concat("message ", bad - faults.begin()) : "the data",
                             " is not valid ", coding.decodes ? coding.codec : "UTF-8", " at offset ", *bad));
}

Array encode(const Array& data, std::string_view codec) {
  return transcode_checked(data, {.codec = std::string(codec)}).data;
}

Array decode(const Array& data, std::string_view codec) {
  return transcode_checked(data, {.codec = std::string(codec), .decodes = true}).data;
}

Array validate_utf8(const Array& data, const Offsets& offsets) {
  const Batch batch("validate_utf8", data, offsets);
  return batch.run({{batch.shape(), int64}}, 2, [](Stream& stream, const Messages& messages, const StageData& given) {
    validate_utf8(stream, messages, Buffer<std::int64_t>(given.outputs[0]));
  })[0];
}

}  // namespace treadle::bytes
