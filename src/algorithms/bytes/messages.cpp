#include "treadle/algorithms/bytes/messages.hpp"

#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::bytes {

Messages::Messages(Stream& stream, const Counted& data, const std::optional<Buffer<>>& offsets)
    : data_(data.items.slice(0, data.count.capacity())), offsets_(stream.device(), offsets ? offsets->size() : 2) {
  if (offsets && (offsets->size() == 0 || is_float(offsets->type()))) {
    throw ArgumentError("Messages: offsets are integers, one more than there are messages");
  }
  const Param room(data_.size());
  const std::optional<Buffer<>>& counted = data.count.on_device();
  KernelCall("message_offsets").with(offsets_, offsets, counted, room).launch(stream, offsets_.size(), {}, [&] {
    const Value<UIndex> k = global_index<UIndex>();
    if_(k >= extent<UIndex>(), [] { return_(); });
    const Value<std::uint64_t> length = cast<std::uint64_t>(counted ? (*counted)[0] : room.get());
    if (counted) check(length <= room.get(), "the number of bytes is above their buffer's size");
    const Value<std::uint64_t> end = minimum(length, room.get());
    if (!offsets) return offsets_.store(k, select(k == 0, 0, end));
    const Value<std::uint64_t> own = cast<std::uint64_t>((*offsets)[k]);
    const Value<std::uint64_t> next =
        select(k + 1 == extent<UIndex>(), end, cast<std::uint64_t>(offsets->view().clipped()[k + 1]));
    check(own <= next && (k != 0 || own == 0) && (k + 1 != extent<UIndex>() || own == end),
          "offsets must ascend from 0 to the number of bytes");
    offsets_.store(k, minimum(own, end));
  });
}

}  // namespace treadle::bytes
