#include "backends/vulkan/driver.hpp"

#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

/// An application's buffer may lack the usage.
BufferPlace place_of(backend::Address at, Flags usage) {
  const VulkanStorage& storage = storage_at(at);
  if ((storage.usage & usage) == 0) {
    throw ArgumentError(
        "a wrapped buffer needs TRANSFER_SRC usage to be copied or read, and TRANSFER_DST to be copied into");
  }
  return {storage.start.buffer, storage.start.offset + at.offset};
}

class VulkanQueue : public backend::Queue {
 public:
  explicit VulkanQueue(VulkanDriver& driver) : driver_(driver) {}

  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    driver_.staging.upload(place_of(to, transfer_destination), bytes);
    start_long_batch();
  }
  void download(backend::Address from, std::span<std::byte> bytes) override {
    driver_.staging.download(place_of(from, transfer_source), bytes);
  }
  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    driver_.timeline.copy(place_of(to, transfer_destination), place_of(from, transfer_source), bytes);
    start_long_batch();
  }
  void launch(const backend::Dispatch& dispatch) override {
    driver_.timeline.dispatch(dispatch);
    start_long_batch();
  }

  void follow(backend::Queue& /*earlier*/) override {}
  void flush() override { driver_.timeline.flush(); }
  void finish() override { driver_.timeline.finish(); }
  std::unique_ptr<backend::Mark> mark() override { return driver_.marks.make(); }
  void wait_for(backend::Mark& /*mark*/) override {}
  void hold(bool held) override { held_ = held; }

  void start_long_batch() {
    if (!held_) driver_.timeline.flush_if_long();
  }

 private:
  VulkanDriver& driver_;
  bool held_ = false;
};

/// A command buffer that is submitted again and again, and recorded anew if an argument has changed.
class RecordedSequence : public backend::Sequence {
 public:
  explicit RecordedSequence(VulkanDriver& driver) : driver_(driver) {}
  RecordedSequence(const RecordedSequence&) = delete;
  RecordedSequence& operator=(const RecordedSequence&) = delete;
  ~RecordedSequence() override { forget(); }

  void run(backend::Queue& queue, std::span<const backend::Dispatch> dispatches) override {
    wanted_.clear();
    for (const backend::Dispatch& dispatch : dispatches) {
      for (const backend::Address& buffer : dispatch.buffers) wanted_.push_back(device_address_of(buffer));
      wanted_.insert(wanted_.end(), dispatch.parameters.begin(), dispatch.parameters.end());
    }
    if (recorded_ == nullptr || wanted_ != arguments_) {
      forget();
      recorded_ = driver_.timeline.record(dispatches);
      arguments_.swap(wanted_);
    }
    driver_.timeline.run(recorded_, dispatches);
    // A back end that builds on this one may have wrapped its queues.
    if (auto* own = dynamic_cast<VulkanQueue*>(&queue)) own->start_long_batch();
  }

  bool encode(void* encoder, std::span<const backend::Dispatch> dispatches) override {
    Commands commands(driver_.context, driver_.timeline.arguments(), encoder);
    for (const backend::Dispatch& dispatch : dispatches) commands.dispatch(dispatch);
    commands.finish();
    return true;
  }

 private:
  void forget() {
    if (recorded_ != nullptr) driver_.timeline.release(std::exchange(recorded_, nullptr));
  }

  VulkanDriver& driver_;
  Handle recorded_ = nullptr;
  std::vector<U64> arguments_;  ///< Those that it was recorded with.
  std::vector<U64> wanted_;
};

}  // namespace

std::unique_ptr<backend::Queue> VulkanDriver::make_queue() { return std::make_unique<VulkanQueue>(*this); }

std::unique_ptr<backend::Sequence> VulkanDriver::make_sequence(std::span<const backend::Dispatch> /*dispatches*/) {
  return std::make_unique<RecordedSequence>(*this);
}

}  // namespace treadle::vulkan
