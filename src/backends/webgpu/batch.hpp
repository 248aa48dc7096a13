#pragma once

#include <map>

#include "backends/webgpu/context.hpp"

namespace treadle::webgpu {

/// The commands that wait to be submitted. A dispatch costs 6 µs inside a compute pass and several times that in a
/// pass of its own, so consecutive ones share a pass. The caller holds the context's lock.
class Batch {
 public:
  Batch(Context& context, bool is_software);

  void dispatch(const backend::Dispatch& dispatch);
  void copy(WGPUBuffer to, std::uint64_t to_offset, WGPUBuffer from, std::uint64_t from_offset, std::uint64_t bytes);
  /// For a few whole words, which it copies before it returns.
  void write(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes);
  void write_timestamp(WGPUQuerySet queries, std::uint32_t index);
  void resolve_timestamp(WGPUQuerySet queries, std::uint32_t index, WGPUBuffer to);

  /// Whether it holds enough work that the device should start on it. An idle device is given its first work early;
  /// after that a submit must be worth what it costs the host.
  bool is_long() const { return workgroups_ >= (is_busy_ ? 1U << 16 : 1U << 12); }

  WGPUSubmissionIndex submit();
  /// For all that the queue has been given, by an application too.
  void wait();
  /// For a submission, or until a callback of its has made `is_over` true.
  void wait(WGPUSubmissionIndex submission, const std::function<bool()>& is_over);
  /// Submits unless nothing waits for it, since even an empty submit costs the host more than a launch.
  void flush();

  struct Submission {
    WGPUSubmissionIndex index = 0;
    bool done = false;
  };
  /// The submission that the commands so far will be in.
  std::shared_ptr<const Submission> watch();
  /// Submits it if that is still to do.
  bool is_done(const Submission& submission);

 private:
  WGPUCommandEncoder encoder_outside_pass();
  void end_pass();
  void wait_for(const WGPUSubmissionIndex* submission, const std::function<bool()>& is_over);
  WGPUBindGroup group_for(const backend::Dispatch& dispatch);

  Context& context_;
  const Api& wgpu_ = context_.wgpu;
  bool is_software_;
  Owned<WGPUBuffer> uniforms_;
  std::vector<std::uint32_t> staged_;  ///< What `uniforms_` receives just before the submit.
  /// By program and storages. A loop comes back to the same few, and making one costs more than its dispatch. They keep
  /// their buffers' memory, so they go at the submit.
  std::map<std::vector<std::uint64_t>, Owned<WGPUBindGroup>> groups_;
  std::uint64_t workgroups_ = 0;
  unsigned writes_ = 0;
  bool is_busy_ = false;  ///< Whether launches have been submitted since the host last saw work finish.
  std::shared_ptr<Submission> watched_;
  Owned<WGPUCommandEncoder> encoder_;
  Owned<WGPUComputePassEncoder> pass_;
};

}  // namespace treadle::webgpu
