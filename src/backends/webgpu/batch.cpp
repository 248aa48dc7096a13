#include "backends/webgpu/batch.hpp"

#include "treadle/base/arithmetic.hpp"

namespace treadle::webgpu {
namespace {

constexpr std::uint64_t uniform_bytes = 64 << 10;
constexpr std::uint64_t uniform_alignment = 256;
constexpr std::uint64_t longest_grid_side = 65535;

WGPUBindGroupEntry buffer_entry(std::size_t binding, WGPUBuffer buffer, std::uint64_t offset, std::uint64_t size) {
  return {nullptr, static_cast<std::uint32_t>(binding), buffer, offset, size, nullptr, nullptr};
}

}  // namespace

Batch::Batch(Context& context)
    : context_(context),
      uniforms_(context.make_buffer(uniform_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

void Batch::end_pass() {
  if (pass_) wgpu().ComputePassEncoderEnd(pass_.get());
  pass_.reset();
}

WGPUCommandEncoder Batch::encoder_outside_pass() {
  end_pass();
  if (!encoder_) encoder_.reset(wgpu().DeviceCreateCommandEncoder(context_.device(), nullptr));
  return encoder_.get();
}

std::uint64_t Batch::stage_parameters(const std::vector<std::uint64_t>& parameters, std::uint64_t bytes) {
  if (4 * staged_.size() + bytes > uniform_bytes) submit();
  const std::uint64_t offset = 4 * staged_.size();
  for (const std::uint64_t parameter : parameters) staged_.push_back(static_cast<std::uint32_t>(parameter));
  staged_.resize((offset + bytes) / 4);
  return offset;
}

void Batch::dispatch(const backend::Dispatch& dispatch) {
  const auto& program = *static_cast<const WebGpuProgram*>(dispatch.program);
  const std::uint64_t bytes = round_up(4 * dispatch.parameters.size() + 1, uniform_alignment);
  std::vector entries = {buffer_entry(0, uniforms_.get(), stage_parameters(dispatch.parameters, bytes), bytes)};
  for (const backend::Address& address : dispatch.buffers) {
    WGPUBuffer buffer = static_cast<const WebGpuStorage*>(address.storage)->buffer.get();
    entries.push_back(buffer_entry(entries.size(), buffer, 0, WGPU_WHOLE_SIZE));
  }
  const WGPUBindGroupDescriptor descriptor = {nullptr, {}, program.layout.get(), entries.size(), entries.data()};
  const Owned<WGPUBindGroup> group(wgpu().DeviceCreateBindGroup(context_.device(), &descriptor));
  context_.check("bind a kernel's buffers");

  if (!pass_) pass_.reset(wgpu().CommandEncoderBeginComputePass(encoder_outside_pass(), nullptr));
  wgpu().ComputePassEncoderSetPipeline(pass_.get(), program.pipeline.get());
  wgpu().ComputePassEncoderSetBindGroup(pass_.get(), 0, group.get(), 0, nullptr);
  const std::uint64_t rows = ceil_div(dispatch.workgroups, longest_grid_side);
  wgpu().ComputePassEncoderDispatchWorkgroups(pass_.get(),
                                              static_cast<std::uint32_t>(ceil_div(dispatch.workgroups, rows)),
                                              static_cast<std::uint32_t>(rows), 1);
  workgroups_ += dispatch.workgroups;
}

void Batch::copy(WGPUBuffer to, std::uint64_t to_offset, WGPUBuffer from, std::uint64_t from_offset,
                 std::uint64_t bytes) {
  wgpu().CommandEncoderCopyBufferToBuffer(encoder_outside_pass(), from, from_offset, to, to_offset, bytes);
  workgroups_ += 16 + bytes / 4096;
}

void Batch::write_timestamp(WGPUQuerySet queries, std::uint32_t index) {
  const WGPUComputePassTimestampWrites writes = {queries, WGPU_QUERY_SET_INDEX_UNDEFINED, index};
  const WGPUComputePassDescriptor descriptor = {nullptr, {}, &writes};
  pass_.reset(wgpu().CommandEncoderBeginComputePass(encoder_outside_pass(), &descriptor));
  end_pass();
}

void Batch::resolve_timestamp(WGPUQuerySet queries, std::uint32_t index, WGPUBuffer to) {
  wgpu().CommandEncoderResolveQuerySet(encoder_outside_pass(), queries, index, 1, to, 0);
}

WGPUSubmissionIndex Batch::submit() {
  const Owned<WGPUCommandBuffer> commands(wgpu().CommandEncoderFinish(encoder_outside_pass(), nullptr));
  encoder_.reset();
  if (!staged_.empty())
    wgpu().QueueWriteBuffer(context_.queue(), uniforms_.get(), 0, staged_.data(), 4 * staged_.size());
  staged_.clear();
  workgroups_ = 0;
  context_.check("record its commands");
  WGPUCommandBuffer handle = commands.get();
  const WGPUSubmissionIndex index = wgpu().QueueSubmitForIndex(context_.queue(), 1, &handle);
  if (!watched_) return index;
  watched_->index = index;
  const auto finished = [](WGPUQueueWorkDoneStatus, void* owner, void*) {
    const std::unique_ptr<std::shared_ptr<Submission>> submission(static_cast<std::shared_ptr<Submission>*>(owner));
    (*submission)->done = true;
  };
  wgpu().QueueOnSubmittedWorkDone(context_.queue(), {nullptr, WGPUCallbackMode_AllowSpontaneous, finished,
                                                     new std::shared_ptr(std::move(watched_)), nullptr});
  return index;
}

std::shared_ptr<const Batch::Submission> Batch::watch() {
  if (!watched_) watched_ = std::make_shared<Submission>();
  return watched_;
}

bool Batch::is_done(const Submission& submission) {
  if (&submission == watched_.get()) submit();
  if (!submission.done) wgpu().DevicePoll(context_.device(), 0, nullptr);
  return submission.done;
}

void Batch::wait(WGPUSubmissionIndex submission) {
  wgpu().DevicePoll(context_.device(), 1, &submission);
  context_.check("finish its work");
}

}  // namespace treadle::webgpu
