// The segmented primitives on a million short segments and on three long ones, beside the flat primitive.
#include <cstdio>

#include "measure/program.hpp"
#include "measure/timing.hpp"
#include "treadle/treadle.hpp"

namespace td = treadle;

namespace {

using Items = td::Buffer<std::uint32_t>;
constexpr std::uint32_t item_count = 1 << 26;

Items even_offsets(td::Stream& stream, std::uint64_t segments) {
  std::vector<std::uint32_t> offsets(segments + 1);
  for (std::size_t k = 0; k <= segments; ++k) offsets[k] = static_cast<std::uint32_t>(k * item_count / segments);
  return stream.upload(offsets);
}

bool report(td::Stream& stream) {
  const Items in(stream.device(), item_count);
  const Items out(stream.device(), item_count);
  const auto scrambled = [](const td::Value<>& index) {
    const td::Value<> mixed = td::cast<std::uint32_t>(index) * 2654435761U;
    return (mixed ^ (mixed >> 15)) * 2246822519U;
  };
  td::transform(stream, td::Source::generate(item_count, scrambled), in);
  const auto ms = [&](const std::function<void()>& work) { return 1e3 * td::measure::median_seconds(stream, work); };

  std::printf("flat: reduce %.3f, scan %.3f, sort %.3f, top 100 %.3f ms\n", ms([&] { td::reduce(stream, in, out); }),
              ms([&] { td::inclusive_scan(stream, in, out); }), ms([&] { td::sort(stream, in, out); }),
              ms([&] { td::top_k(stream, in, 100, out); }));
  for (const unsigned segments : {1U << 20, 1000000U, 10000U, 3U}) {
    const Items offsets = even_offsets(stream, segments);
    std::printf("%u segments: reduce %.3f, scan %.3f, sort %.3f ms\n", segments,
                ms([&] { td::segmented_reduce(stream, in, offsets, out); }),
                ms([&] { td::segmented_inclusive_scan(stream, in, offsets, out); }),
                ms([&] { td::segmented_sort(stream, in, offsets, out); }));
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) { return td::measure::run_on_named_device(argc, argv, report); }
