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

/// Command buffers that are submitted again and again, and recorded anew if an argument has changed. Each holds no more
/// than one submission should.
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
    if (wanted_ != arguments_) {
      forget();
      arguments_.swap(wanted_);
    }
    record(dispatches);
    // A back end that builds on this one may have wrapped its queues.
    auto* own = dynamic_cast<VulkanQueue*>(&queue);
    for (const Piece& piece : pieces_) {
      driver_.timeline.run(piece.commands, dispatches.subspan(piece.first, piece.end - piece.first));
      if (own != nullptr) own->start_long_batch();
    }
  }

  bool encode(void* encoder, std::span<const backend::Dispatch> dispatches) override {
    Commands commands(driver_.context, driver_.timeline.arguments(), encoder, Company::Application);
    for (const backend::Dispatch& dispatch : dispatches) commands.dispatch(dispatch);
    commands.finish();
    return true;
  }

 private:
  struct Piece {
    Handle commands = nullptr;
    std::size_t first = 0;  ///< Of the dispatches.
    std::size_t end = 0;
  };

  /// Those that are in no piece yet.
  void record(std::span<const backend::Dispatch> dispatches) {
    for (std::size_t end = pieces_.empty() ? 0 : pieces_.back().end; end < dispatches.size();) {
      const std::size_t first = end;
      for (Load load; end < dispatches.size() && !load.is_full(); ++end) load.add(dispatches[end]);
      pieces_.push_back({driver_.timeline.record(dispatches.subspan(first, end - first)), first, end});
    }
  }

  void forget() {
    for (const Piece& piece : pieces_) driver_.timeline.release(piece.commands);
    pieces_.clear();
  }

  VulkanDriver& driver_;
  std::vector<Piece> pieces_;
  std::vector<U64> arguments_;  ///< Those that they were recorded with.
  std::vector<U64> wanted_;
};

}  // namespace

std::unique_ptr<backend::Storage> VulkanDriver::span_memory(std::uint64_t first) {
  auto storage = std::make_unique<VulkanStorage>();
  storage->first_address = first;
  return storage;
}

std::unique_ptr<backend::Queue> VulkanDriver::make_queue() { return std::make_unique<VulkanQueue>(*this); }

std::unique_ptr<backend::Sequence> VulkanDriver::make_sequence(std::span<const backend::Dispatch> /*dispatches*/) {
  return std::make_unique<RecordedSequence>(*this);
}

}  // namespace treadle::vulkan
