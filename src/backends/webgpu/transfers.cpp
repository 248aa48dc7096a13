#include "backends/webgpu/transfers.hpp"

#include <algorithm>

#include "backends/host/thread_pool.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {
namespace {

constexpr std::uint64_t stage_bytes = 8 << 20;

}  // namespace

void Transfers::prepare(Stage& stage, WGPUBufferUsage usage) {
  if (stage.buffer) return;
  stage.buffer = context_.make_buffer(stage_bytes, usage);
  stage.last_use = batch_.submit();
}

std::byte* Transfers::map(const Stage& stage, WGPUMapMode mode, std::uint64_t bytes) {
  WGPUMapAsyncStatus status{};
  const auto mapped = [](WGPUMapAsyncStatus result, WGPUStringView, void* status, void*) {
    *static_cast<WGPUMapAsyncStatus*>(status) = result;
  };
  wgpu_.BufferMapAsync(stage.buffer.get(), mode, 0, bytes,
                       {nullptr, WGPUCallbackMode_AllowSpontaneous, mapped, &status, nullptr});
  try {
    const auto is_answered = [&] { return status != WGPUMapAsyncStatus{}; };
    while (!is_answered()) batch_.wait(stage.last_use, is_answered);
  } catch (const Error&) {
    // The next transfer uses this stage, and the callback must not outlive `status`.
    if (status == WGPUMapAsyncStatus{} || status == WGPUMapAsyncStatus_Success) wgpu_.BufferUnmap(stage.buffer.get());
    throw;
  }
  if (status != WGPUMapAsyncStatus_Success) throw DeviceError("WebGPU could not map a staging buffer");
  return static_cast<std::byte*>(wgpu_.BufferGetMappedRange(stage.buffer.get(), 0, bytes));
}

void Transfers::upload(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes) {
  const std::uint64_t head = std::min<std::uint64_t>(round_up(offset, 4) - offset, bytes.size());
  const std::uint64_t tail = head + (bytes.size() - head) / 4 * 4;
  upload_part_of_word(to, offset, bytes.first(head));
  upload_part_of_word(to, offset + tail, bytes.subspan(tail));
  upload_words(to, offset + head, bytes.subspan(head, tail - head));
}

// WebGPU copies whole words only, so the bytes beside these are fetched first.
void Transfers::upload_part_of_word(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  std::array<std::byte, 4> word{};
  download(to, offset / 4 * 4, word);
  std::ranges::copy(bytes, word.begin() + offset % 4);
  upload_words(to, offset / 4 * 4, word);
}

void Transfers::upload_words(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes) {
  if (!bytes.empty() && bytes.size() <= small_upload) return batch_.write(to, offset, bytes);
  for (std::uint64_t done = 0; done < bytes.size(); done += stage_bytes) {
    const std::uint64_t piece = std::min(stage_bytes, bytes.size() - done);
    Stage& stage = up_.at(uploads_++ % 2);
    prepare(stage, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
    std::byte* staged = map(stage, WGPUMapMode_Write, piece);
    // This copy is most of an upload's time, in which other threads can launch.
    context_.unlock();
    host::copy_on_all_cores(staged, &bytes[done], piece);
    context_.lock();
    wgpu_.BufferUnmap(stage.buffer.get());
    batch_.copy(to, offset + done, stage.buffer.get(), 0, piece);
    stage.last_use = batch_.submit();
  }
}

void Transfers::download(WGPUBuffer from, std::uint64_t offset, std::span<std::byte> bytes) {
  const std::uint64_t first = offset / 4 * 4;
  const std::uint64_t end = offset + bytes.size();
  const auto words_from = [&](std::uint64_t start) { return std::min(stage_bytes, round_up(end, 4) - start); };
  const auto stage_for = [&](std::uint64_t start) -> Stage& { return down_.at((start - first) / stage_bytes % 2); };
  const auto request = [&](std::uint64_t start) {
    if (start >= end) return;
    Stage& stage = stage_for(start);
    prepare(stage, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    batch_.copy(stage.buffer.get(), 0, from, start, words_from(start));
    stage.last_use = batch_.submit();
  };

  request(first);
  for (std::uint64_t start = first; start < end; start += stage_bytes) {
    request(start + stage_bytes);
    const Stage& stage = stage_for(start);
    const std::byte* staged = map(stage, WGPUMapMode_Read, words_from(start));
    const std::uint64_t wanted = std::max(start, offset);
    host::copy_on_all_cores(&bytes[wanted - offset], staged + (wanted - start),
                            std::min(start + stage_bytes, end) - wanted);
    wgpu_.BufferUnmap(stage.buffer.get());
  }
}

}  // namespace treadle::webgpu
