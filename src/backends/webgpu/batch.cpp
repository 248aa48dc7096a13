#include "backends/webgpu/batch.hpp"

#include "backends/host/polling.hpp"
#include "backends/webgpu/binding.hpp"
#include "base/lists.hpp"

namespace treadle::webgpu {
namespace {

constexpr std::uint64_t uniform_bytes = 64 << 10;
/// Until a write is submitted, wgpu holds a copy of its bytes and the buffer that they go to.
constexpr unsigned most_writes = 64;

}  // namespace

Batch::Batch(Context& context, bool is_software)
    : context_(context),
      is_software_(is_software),
      uniforms_(context.make_buffer(uniform_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

void Batch::end_pass() {
  if (pass_) wgpu_.ComputePassEncoderEnd(pass_.get());
  pass_.reset();
}

WGPUCommandEncoder Batch::encoder_outside_pass() {
  end_pass();
  if (!encoder_) encoder_ = own(wgpu_, wgpu_.DeviceCreateCommandEncoder(context_.device(), nullptr));
  return encoder_.get();
}

WGPUBindGroup Batch::group_for(const backend::Dispatch& dispatch) {
  std::vector<std::uint64_t> key = map_list(dispatch.buffers, [](const backend::Address& address) {
    return static_cast<const WebGpuStorage*>(address.storage)->serial;
  });
  key.push_back(reinterpret_cast<std::uintptr_t>(dispatch.program));
  Owned<WGPUBindGroup>& group = groups_[std::move(key)];
  if (!group) group = bind_group(context_, dispatch, uniforms_.get());
  return group.get();
}

void Batch::dispatch(const backend::Dispatch& dispatch) {
  if (4 * staged_.size() + uniform_bytes_of(dispatch) > uniform_bytes) submit();
  WGPUBindGroup group = group_for(dispatch);
  const auto offset = static_cast<std::uint32_t>(4 * staged_.size());
  append_parameters(staged_, dispatch);
  if (!pass_) pass_ = own(wgpu_, wgpu_.CommandEncoderBeginComputePass(encoder_outside_pass(), nullptr));
  add_dispatch(context_, pass_.get(), dispatch, group, offset);
  workgroups_ += dispatch.workgroups;
}

void Batch::copy(WGPUBuffer to, std::uint64_t to_offset, WGPUBuffer from, std::uint64_t from_offset,
                 std::uint64_t bytes) {
  wgpu_.CommandEncoderCopyBufferToBuffer(encoder_outside_pass(), from, from_offset, to, to_offset, bytes);
  workgroups_ += 16 + bytes / 4096;
}

void Batch::write(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes) {
  // A write to the queue runs ahead of the commands that are submitted with it.
  if (encoder_ || writes_ == most_writes) submit();
  wgpu_.QueueWriteBuffer(context_.queue(), to, offset, bytes.data(), bytes.size());
  ++writes_;
  context_.check("upload");
}

void Batch::write_timestamp(WGPUQuerySet queries, std::uint32_t index) {
  const WGPUPassTimestampWrites writes = {nullptr, queries, WGPU_QUERY_SET_INDEX_UNDEFINED, index};
  const WGPUComputePassDescriptor descriptor = {nullptr, {}, &writes};
  pass_ = own(wgpu_, wgpu_.CommandEncoderBeginComputePass(encoder_outside_pass(), &descriptor));
  end_pass();
}

void Batch::resolve_timestamp(WGPUQuerySet queries, std::uint32_t index, WGPUBuffer to) {
  wgpu_.CommandEncoderResolveQuerySet(encoder_outside_pass(), queries, index, 1, to, 0);
}

WGPUSubmissionIndex Batch::submit() {
  const auto commands = own(wgpu_, wgpu_.CommandEncoderFinish(encoder_outside_pass(), nullptr));
  encoder_.reset();
  groups_.clear();
  if (!staged_.empty())
    wgpu_.QueueWriteBuffer(context_.queue(), uniforms_.get(), 0, staged_.data(), 4 * staged_.size());
  is_busy_ |= !staged_.empty();
  staged_.clear();
  workgroups_ = 0;
  context_.check("record its commands");
  WGPUCommandBuffer handle = commands.get();
  const WGPUSubmissionIndex index = wgpu_.QueueSubmitForIndex(context_.queue(), 1, &handle);
  writes_ = 0;
  if (!watched_) return index;
  watched_->index = index;
  const auto finished = [](WGPUQueueWorkDoneStatus, WGPUStringView, void* owner, void*) {
    const std::unique_ptr<std::shared_ptr<Submission>> submission(static_cast<std::shared_ptr<Submission>*>(owner));
    (*submission)->done = true;
  };
  wgpu_.QueueOnSubmittedWorkDone(context_.queue(), {nullptr, WGPUCallbackMode_AllowSpontaneous, finished,
                                                    new std::shared_ptr(std::move(watched_)), nullptr});
  return index;
}

std::shared_ptr<const Batch::Submission> Batch::watch() {
  if (!watched_) watched_ = std::make_shared<Submission>();
  return watched_;
}

bool Batch::is_done(const Submission& submission) {
  if (&submission == watched_.get()) submit();
  if (!submission.done) wgpu_.DevicePoll(context_.device(), 0, nullptr);
  is_busy_ &= !submission.done;
  return submission.done;
}

void Batch::wait() {
  wait_for(nullptr, [] { return false; });
}

void Batch::wait(WGPUSubmissionIndex submission, const std::function<bool()>& is_over) {
  wait_for(&submission, is_over);
}

void Batch::wait_for(const WGPUSubmissionIndex* submission, const std::function<bool()>& is_over) {
  // A poll runs the callbacks, and says whether the queue is empty. A software driver needs the core.
  const auto poll = [&] { return wgpu_.DevicePoll(context_.device(), 0, nullptr) != 0 || is_over(); };
  if (is_software_ || !host::poll_gpu(poll)) wgpu_.DevicePoll(context_.device(), 1, submission);
  is_busy_ = false;
  context_.check("finish its work");
}

void Batch::flush() {
  if (encoder_ || writes_ != 0 || watched_) submit();
}

}  // namespace treadle::webgpu
