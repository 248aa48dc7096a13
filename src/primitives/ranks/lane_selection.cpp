// A CPU's thread sorts eight short lines at once, one in each lane of its vectors. A network for a single line would
// leave all lanes but one idle.
#include "primitives/common/parallelism.hpp"
#include "primitives/cpu_sort/lane_network.hpp"
#include "primitives/ranks/rank_job.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

/// Past this a CPU counts a line's keys in bins faster than it sorts them.
constexpr std::uint64_t longest_lane_line = 1024;

}  // namespace

bool suits_lanes(const Device& device, const RankJob& job) {
  return is_sequential(device) && job.key_type() == DType::U32 && !job.is_strided() &&
         job.capacity() <= longest_lane_line && job.lines() >= LaneNetwork::lanes;
}

void select_in_lanes(Stream& stream, const RankJob& job) {
  constexpr unsigned lanes = LaneNetwork::lanes;
  KernelCall("select_in_lanes").with(job).launch(stream, job.lines(), {1, lanes}, [&] {
    const Value<UIndex> first = workgroup_index<UIndex>() * lanes;
    const Value<UIndex> lines = minimum(extent<UIndex>() - first, lanes);
    const Value<UIndex> length = job.length();
    const LaneNetwork network(longest_lane_line);
    const InOut<UIndex> sizes = Local<UIndex>(lanes).unchecked();
    count_to(lanes, [&](const Value<UIndex>& lane) { sizes.store(lane, select(lane < lines, length, 0)); });
    count_to(lines, [&](const Value<UIndex>& lane) {
      const auto key_at = job.keys_of(first + lane);
      count_to(length, [&](const Value<UIndex>& k) { network.store(lane, k, key_at(k)); });
    });
    network.sort(sizes);
    count_to(lines, [&](const Value<UIndex>& lane) {
      count_to(job.rank_count(), [&](const Value<UIndex>& number) {
        const Value<UIndex> slot = number * job.line_count() + first + lane;
        Var<UIndex> below(job.rank_at(slot));
        const Value<> key = network.word(lane, below.get());
        while_([&] { return below != 0 && network.word(lane, maximum(below.get(), 1) - 1) == key; },
               [&] { below -= 1; });
        job.write(slot, {key, below.get()}, job.is_nan(network.word(lane, length - 1)));
      });
    });
  });
}

}  // namespace treadle::primitives
