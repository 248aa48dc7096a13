#include <array>

#include "algorithms/bytes/decompression/wave.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

using decompression::Outcome;
using decompression::Wave;

Word code_of(Fault fault) { return static_cast<unsigned>(fault); }

/// No sum of 2^20 sizes wraps under it, and no device holds as much.
std::uint64_t attainable(std::uint64_t max_size) { return std::min(max_size, std::uint64_t{1} << 43); }

/// The sizes whose scan gives the offsets, with a spare one at the end.
Buffer<std::uint64_t> zero_sizes(Stream& stream, const OutputPlaces& places) {
  require_results("decompress", places.offsets, places.faults.size() + 1);
  const Buffer<std::uint64_t> sizes(stream.device(), places.offsets.size());
  fill(stream, sizes, 0);
  return sizes;
}

}  // namespace

std::string_view fault_text(Fault fault) {
  constexpr std::array<std::string_view, 11> texts = {"nothing is wrong",
                                                      "it ends too early",
                                                      "a header is not of this format",
                                                      "it needs a preset dictionary",
                                                      "a block's type or size is wrong",
                                                      "an entropy code is wrong",
                                                      "a match starts outside the earlier output",
                                                      "a checksum does not match",
                                                      "its output is not of the stated size",
                                                      "its output is larger than max_size",
                                                      "other bytes follow its end"};
  return texts.at(static_cast<std::size_t>(fault));
}

void require_compression_format(std::string_view format) { decompression::format_named(format); }

void measure_output(Stream& stream, const Messages& messages, std::string_view format, std::uint64_t max_size,
                    const OutputPlaces& places) {
  require_results("decompress", places.faults, messages.count());
  const Buffer<std::uint64_t> sizes = zero_sizes(stream, places);
  Wave::for_each(stream, messages, decompression::format_named(format), [&](const Wave& wave) {
    wave.measure(attainable(max_size));
    KernelCall("measured_sizes").with(wave, sizes, places.faults).launch(stream, wave.size(), {}, [&] {
      const Outcome outcome = wave.outcome();
      sizes.store(outcome.message, select(outcome.fault == code_of(Fault::TooLarge), 0, outcome.output_at));
      places.faults.store(outcome.message, cast<std::uint8_t>(outcome.fault));
    });
  });
  exclusive_scan(stream, sizes, places.offsets);
}

void place_output(Stream& stream, const Buffer<>& sizes, std::uint64_t max_size, const OutputPlaces& places) {
  if (is_float(sizes.type()) || (sizes.size() != 1 && sizes.size() != places.faults.size())) {
    throw ArgumentError("decompress: sizes are integers, one for each message or one for all");
  }
  const Buffer<std::uint64_t> allowed = zero_sizes(stream, places);
  const Param most(attainable(max_size));
  KernelCall("stated_sizes").with(sizes, most, allowed, places.faults).launch(stream, places.faults.size(), {}, [&] {
    const Value<UIndex> message = global_index<UIndex>();
    if_(message >= extent<UIndex>(), [] { return_(); });
    const Value<> stated = sizes[minimum(message, sizes.view().size() - 1)];
    const Value<bool> fits = cast<std::uint64_t>(stated) <= most.get();
    const Word fault = select(stated < 0, code_of(Fault::WrongSize), code_of(Fault::TooLarge));
    allowed.store(message, select(fits, cast<std::uint64_t>(stated), 0));
    places.faults.store(message, cast<std::uint8_t>(select(fits, code_of(Fault::None), fault)));
  });
  exclusive_scan(stream, allowed, places.offsets);
}

void decompress(Stream& stream, const Messages& messages, std::string_view format, const DecompressedBuffers& results) {
  require_results("decompress", results.offsets, messages.count() + 1);
  require_results("decompress", results.faults, messages.count());
  require_results("decompress", results.consumed, messages.count());
  const Buffer<std::uint32_t> words = results.data.reinterpret<std::uint32_t>();
  // A last word that is only partly written is merged into zeros.
  fill(stream, words, 0);
  Wave::for_each(stream, messages, decompression::format_named(format), [&](const Wave& wave) {
    wave.decode(results.data, results.offsets);
    KernelCall call("finish_decoders");
    call.with(wave, words, results.offsets, results.faults, results.consumed).launch(stream, wave.size(), {}, [&] {
      const Outcome outcome = wave.outcome();
      if_(outcome.held_bytes != 0, [&] { words.view().atomic_or(outcome.output_at / 4, outcome.held_bytes); });
      // A message that lacks room has the fault that denied it the room, if there is one.
      const Word known = cast<std::uint32_t>(results.faults[outcome.message]);
      const Value<bool> ended = outcome.fault == code_of(Fault::None) || outcome.fault == code_of(Fault::TrailingBytes);
      const Value<bool> misfits = outcome.fault == code_of(Fault::TooLarge) ||
                                  (ended && outcome.output_at != results.offsets[outcome.message + 1]);
      const Word found = select(misfits, code_of(Fault::WrongSize), outcome.fault);
      const Value<bool> keeps_known = known != code_of(Fault::None) && (misfits || ended);
      results.faults.store(outcome.message, cast<std::uint8_t>(select(keeps_known, known, found)));
      results.consumed.store(outcome.message, cast<std::int64_t>(outcome.consumed));
    });
  });
}

}  // namespace treadle::bytes
