#include "algorithms/bytes/block_counts.hpp"

#include "algorithms/bytes/thread_histogram.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"

namespace treadle::bytes {

BlockCounts::BlockCounts(Stream& stream, const Buffer<std::uint8_t>& data)
    : boundaries_(Param::uindex(data.size() / block_bytes + 1)),
      running_(stream.device(), 256 * boundaries_.number().bits) {
  const DeviceProperties& device = stream.device().properties();
  const unsigned counter_bits = ThreadHistogram::bits_for(device, block_bytes);
  const std::uint32_t threads = ThreadHistogram::threads_for(device, counter_bits);
  const std::uint64_t workgroup_bytes = std::uint64_t{threads} * block_bytes;

  KernelCall call("count_blocks");
  call.streaming(data, {workgroup_bytes, workgroup_bytes}).with(*this);
  call.launch(stream, boundaries_.number().bits, {threads}, [&] {
    const Value<UIndex> block = global_index<UIndex>();
    if_(block >= extent<UIndex>(), [] { return_(); });
    const ThreadHistogram histogram(threads, counter_bits);
    const Value<UIndex> begin = block * block_bytes;
    for_each_byte(data.view(), begin, minimum(begin + block_bytes, data.view().size()), threads != 1,
                  [&](const Byte& byte) { histogram.add(byte); });
    for_(0, 256, [&](const Byte& byte) {
      running_.view().unchecked().store(byte * extent<UIndex>() + block, histogram[byte]);
    });
  });
  exclusive_scan(stream, running_, running_);
}

Value<std::uint32_t> BlockCounts::between(const Byte& byte, const Value<UIndex>& first,
                                          const Value<UIndex>& end) const {
  const In<std::uint32_t> running = running_.view().unchecked();
  const Value<UIndex> row = boundaries_.get() * byte;
  return running[row + end] - running[row + first];
}

}  // namespace treadle::bytes
