#include "algorithms/bytes/decompression/wave.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "algorithms/bytes/decompression/formats/formats.hpp"
#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "base/text.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes::decompression {
namespace {

std::uint64_t most_in_wave(const DeviceProperties& device) {
  return device.kind == DeviceKind::Gpu ? 1 << 15 : 1 << 11;
}

/// A GPU has a watchdog, and this is under a second of its time. The interpreter stops as often as software Vulkan.
std::uint32_t turns_a_launch(const DeviceProperties& device) {
  if (primitives::is_sequential(device)) return 0;
  if (device.target.quirks.loop_turns != 0) return static_cast<std::uint32_t>(device.target.quirks.loop_turns / 4 * 3);
  return device.kind == DeviceKind::Gpu ? 1 << 18 : 3 << 14;
}

/// Threads that run in step wait for each other's branches and loads, so as few do as still keep the device busy.
/// Software Vulkan counts their loop turns together.
std::uint32_t threads_in_step(const DeviceProperties& device, std::uint64_t messages, bool is_deflate) {
  if (primitives::is_sequential(device) || device.target.quirks.loop_turns != 0) return 1;
  if (device.kind != DeviceKind::Gpu) return 32;
  // Deflate's lookups add to the waiting. For it, half as many threads in step gain 6% on CUDA, and lose 8% through
  // WebGPU.
  const std::uint64_t resident_threads_a_group = is_deflate && !device.target.tuning.is_shader_compiler ? 64 : 128;
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(std::bit_ceil(resident_threads_a_group * messages / device.resident_threads),
                                device.target.tuning.is_shader_compiler ? 4 : 1, 32));
}

/// WebGPU has no stores of single bytes. Where parsing alone keeps a GPU busy, a queue gains only for formats that are
/// mostly copies: it costs Deflate as much as it saves, and a checksum must wait for it.
bool queues_copies(const DeviceProperties& device, Format format, std::uint64_t messages) {
  if (primitives::is_sequential(device) || !device.target.instructions.narrow_memory) return false;
  const bool is_busy = device.kind == DeviceKind::Gpu && 128 * messages >= device.resident_threads;
  return !is_busy || format == Format::Lz4Block || format == Format::Snappy || format == Format::Zstd;
}

}  // namespace

Format format_named(std::string_view name) {
  constexpr std::array<std::string_view, 8> names = {"gzip",   "zlib",          "deflate", "zstd",
                                                     "snappy", "snappy-framed", "lz4",     "lz4-block"};
  const auto* found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Format>(found - names.begin());
  throw ArgumentError(
      concat("decompress: the format is 'gzip', 'zlib', 'deflate', 'zstd', 'snappy', 'snappy-framed', 'lz4' or "
             "'lz4-block', not '",
             name, "'"));
}

Wave::Wave(Stream& stream, const Messages& messages, Format format)
    : stream_(stream),
      messages_(messages),
      format_(format),
      on_cpu_(primitives::is_sequential(stream.device())),
      size_(std::min(messages.count(), most_in_wave(stream.device().properties()))),
      records_(stream.device(), size_ * record_slots) {
  if (format <= Format::Zstd) tables_.emplace(stream.device(), size_ * table_words());
  if (format == Format::Gzip) remainders_ = crc32_remainders(stream, crc32_polynomial);
  if (format == Format::SnappyFramed) remainders_ = crc32_remainders(stream, crc32c_polynomial);
}

std::uint32_t Wave::threads() const {
  return threads_in_step(stream_.device().properties(), size_, format_ <= Format::Deflate);
}

bool Wave::shares_tables() const {
  const DeviceProperties& device = stream_.device().properties();
  return format_ == Format::Zstd && !on_cpu_ && device.target.instructions.narrow_memory &&
         threads() * zstd_shared_bytes() <= device.target.shared_bytes;
}

unsigned Wave::table_words() const {
  return format_ == Format::Zstd ? zstd_scratch_words(on_cpu_) : DeflateBlocks::scratch_words(on_cpu_);
}

void Wave::for_each(Stream& stream, const Messages& messages, Format format,
                    const std::function<void(const Wave&)>& work) {
  if (messages.count() == 0) return;
  Wave wave(stream, messages, format);
  std::uint64_t end = messages.count();
  for (std::uint64_t left = ceil_div(end, wave.size_); left != 0; --left) {
    wave.size_ = ceil_div(end, left);
    end -= wave.size_;
    wave.first_ = Param::uindex(end);
    work(wave);
  }
}

void Wave::decode(const Buffer<std::uint8_t>& data, const Buffer<std::uint64_t>& offsets) const {
  start(offsets, data.size());
  run(data, data.size());
}

void Wave::measure(std::uint64_t max_size) const {
  start({}, max_size);
  run({}, max_size);
}

void Wave::start(const std::optional<Buffer<std::uint64_t>>& offsets, std::uint64_t output_size) const {
  fill(stream_, records_, 0);
  const Param room(output_size);
  KernelCall("start_decoders").with(*this, offsets, room).launch(stream_, size_, {}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Value<UIndex> message = first_.get() + global_index<UIndex>();
    const auto set = [&](Slot slot, const Value<std::uint64_t>& value) {
      records_.store(global_index<UIndex>() * record_slots + unsigned{slot}, value);
    };
    set(InputAt, messages_.offsets()[message]);
    set(InputEnd, messages_.offsets()[message + 1]);
    if (!offsets) return set(OutputEnd, room.get());
    const Value<std::uint64_t> begin = (*offsets)[message];
    const Value<std::uint64_t> end = (*offsets)[message + 1];
    check(begin <= end && end <= room.get(), "the output's offsets must ascend within its buffer");
    set(OutputAt, minimum(minimum(begin, end), room.get()));
    set(OutputEnd, minimum(end, room.get()));
  });
}

void Wave::run(const std::optional<Buffer<std::uint8_t>>& data, std::uint64_t output_size) const {
  const DeviceProperties& device = stream_.device().properties();
  std::optional<Buffer<>> output;
  std::optional<CopyQueue> queue;
  if (data && queues_copies(device, format_, size_) && messages_.data().size() < CopyQueue::most_input_bytes) {
    queue.emplace(stream_.device(), size_, output_size);
  }
  if (data) output = on_cpu_ || queue ? Buffer<>(*data) : Buffer<>(data->reinterpret<std::uint32_t>());
  // It is listed so that a UIndex is wide enough for the output.
  const Param farthest = Param::uindex(output_size);
  const Buffer<std::uint32_t> unfinished(stream_.device(), 1);
  do {
    fill(stream_, unfinished, 0);
    KernelCall call("decompress");
    call.with(format_, messages_.data(), records_, tables_, remainders_, output, farthest, unfinished, threads(), queue,
              shares_tables());
    call.launch(stream_, size_, {threads()}, [&] {
      if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
      Progress progress(records_.view(), global_index<UIndex>(), turns_a_launch(device));
      trace_decoder(progress, output, queue);
      if_(!progress.is(Phase::Done), [&] { unfinished.view().atomic_or(0, 1); });
    });
    if (queue) queue->drain(stream_, size_, records_, messages_.data(), data.value());
  } while (stream_.download(unfinished)[0] != 0);
}

void Wave::trace_decoder(Progress& progress, const std::optional<Buffer<>>& output,
                         const std::optional<CopyQueue>& queue) const {
  Input input(progress, messages_.data().view(), on_cpu_);
  std::unique_ptr<Output> written;
  if (!output) {
    written = measured_output(progress);
  } else if (queue) {
    written = queue->output(progress, Buffer<std::uint8_t>(*output).view());
  } else if (on_cpu_) {
    written = byte_output(progress, Buffer<std::uint8_t>(*output).view());
  } else {
    written = word_output(progress, Buffer<std::uint32_t>(*output).view());
  }
  Decoder decoder(progress, input, *written, output.has_value(), format_ == Format::Zstd ? 8 : 4);
  const auto crc = [&] { return crc32(remainders_.value().view().unchecked()); };
  if (format_ == Format::Snappy) return decode_snappy(decoder);
  if (format_ == Format::SnappyFramed) return decode_snappy_chunks(decoder, crc());
  if (!tables_) return format_ == Format::Lz4 ? decode_lz4_frames(decoder) : decode_lz4_block(decoder);
  const Scratch scratch = {tables_->view().unchecked(), global_index<UIndex>() * table_words()};
  if (format_ == Format::Zstd) return decode_zstd(decoder, scratch, shares_tables() ? threads() : 0);
  DeflateBlocks blocks(decoder, scratch, on_cpu_);
  if (format_ == Format::Gzip) return decode_gzip(decoder, blocks, crc());
  return format_ == Format::Zlib ? decode_zlib(decoder, blocks) : decode_deflate(decoder, blocks);
}

Outcome Wave::outcome() const {
  if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
  const Value<UIndex> message = first_.get() + global_index<UIndex>();
  const auto get = [&](Slot slot) { return records_[global_index<UIndex>() * record_slots + unsigned{slot}]; };
  // What a decoder made of the zeros past the end means nothing.
  const Value<bool> overrun = get(InputAt) + minimum(get(InputBit), 1) > get(InputEnd);
  return {message, select(overrun, static_cast<unsigned>(Fault::Truncated), cast<std::uint32_t>(get(FaultSlot))),
          minimum(get(InputAt), get(InputEnd)) - messages_.offsets()[message], get(OutputAt),
          cast<std::uint32_t>(get(HeldBytes))};
}

}  // namespace treadle::bytes::decompression
