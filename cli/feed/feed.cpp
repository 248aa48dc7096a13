#include "feed/feed.hpp"

#include <algorithm>
#include <cstring>
#include <iostream>
#include <utility>

#include "base/system.hpp"
#include "base/system/path.hpp"
#include "feed/walk.hpp"
#include "io/records.hpp"
#include "io/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {
namespace {

/// One for each stage: reading, uploading, computing and printing.
constexpr unsigned feed_blocks = 4;
constexpr std::size_t most_files_a_chunk = 4096;
/// From this size on, a file is read by several threads.
constexpr std::uint64_t large_file_bytes = 1 << 20;
constexpr double gpu_opening_seconds = 0.4;

/// Runs a stage on a thread of its own, and closes the channel that it fills however it ends.
std::future<void> start_stage(std::function<void()> stage, Channel<Chunk>& filled) {
  return std::async(std::launch::async, [stage = std::move(stage), &filled] {
    const std::unique_ptr<Channel<Chunk>, void (*)(Channel<Chunk>*)> closer(&filled, [](auto* it) { it->close(); });
    stage();
  });
}

struct FeedStopped {};

/// CUDA makes 8 hardware queues unless told otherwise, at 10 ms each. One for uploads and one for kernels are enough.
Device opened(const std::string& name) {
  const system::ScopedVariable queues("CUDA_DEVICE_MAX_CONNECTIONS", "2");
  return Device(name);
}

std::uint64_t standard_input_size() {
  try {
    return system::InputFile(std::nullopt).size().value_or(0);
  } catch (const std::system_error&) {
    // Reading it will report this.
    return 0;
  }
}

}  // namespace

Device cpu_or_best() {
  try {
    return Device("cpu");
  } catch (const DeviceError&) {
    return Device("auto");
  }
}

std::string device_name(const FeedOptions& options) {
  return options.device.value_or(system::environment("TREADLE_DEVICE").value_or("auto"));
}

Device device_for(const FeedOptions& options, std::optional<double> core_speed) {
  const std::string name = device_name(options);
  if (name != "auto") return opened(name);
  if (!core_speed) return cpu_or_best();
  const double repaying_bytes = gpu_opening_seconds * *core_speed * system::core_count();
  double bytes = 0;
  std::uint64_t files = 0;
  // A pipe's length is unknown, so it counts as short. The first files stand for a huge tree.
  walk(options.paths, options.walks_folders, [&](const std::string& path, std::error_code /*failure*/) {
    std::error_code unknown;
    const std::uint64_t size =
        path == "-" ? standard_input_size() : std::filesystem::file_size(system::path_of(path), unknown);
    if (!unknown) bytes += static_cast<double>(size);
    return bytes < repaying_bytes && ++files < 50000;
  });
  return bytes < repaying_bytes ? cpu_or_best() : opened("auto");
}

Feed::Feed(FeedOptions options, const Device& device)
    : options_(std::move(options)),
      uploads_(device),
      reader_(start_stage([this] { read_all(); }, read_)),
      uploader_(start_stage([this] { upload_all(); }, uploaded_)) {}

Feed::~Feed() {
  is_stopping_ = true;
  spare_.close();
}

void Feed::read_all() {
  try {
    send();
    walk(options_.paths, options_.walks_folders, [&](const std::string& path, std::error_code failure) {
      // A pipe may keep the files before it waiting for ever.
      std::error_code unknown;
      if (!open_.files.empty() && (path == "-" || std::filesystem::is_other(system::path_of(path), unknown))) send();
      read_file({path, failure ? "cannot read " + printable(path) + ": " + failure.message() : ""});
      return !is_stopping_;
    });
    if (!open_.files.empty()) read_.push(std::move(open_));
  } catch (const FeedStopped&) {
    return;
  }
}

void Feed::begin_file(Input& input, ChunkFile& file) const {
  if (options_.refuses_output && input.is_output()) file.failure = input.name() + " is also the output";
  if (options_.decoding) file.decoding = decode(input, *options_.decoding);
  file.skipped = input.skip(options_.skipped_start);
}

void Feed::read_file(const ChunkFile& file) {
  ++files_read_;
  std::optional<Input> input;
  const auto attempt = [&](std::string& failure, const std::function<void()>& step) {
    try {
      if (failure.empty()) step();
    } catch (const std::system_error& error) {
      failure = error.what();
    }
  };
  ChunkFile opened = file;
  attempt(opened.failure, [&] {
    input.emplace(file.path);
    begin_file(*input, opened);
  });
  const std::uint64_t expected = opened.failure.empty() ? input->expected_size().value_or(0) : 0;
  const bool fits = open_.offsets.back() + expected <= options_.chunk_bytes && open_.files.size() < most_files_a_chunk;
  if (open_.is_part() || (!fits && !open_.files.empty())) send();
  open_.files.push_back(opened);
  open_.offsets.push_back(open_.offsets.back());
  while (true) {
    attempt(open_.files.back().failure, [&] { fill(*input); });
    const std::uint64_t begin = open_.offsets.end()[-2];
    if (!open_.files.back().failure.empty()) {
      open_.offsets.back() = begin;
      open_.is_last = true;
    }
    if (open_.is_last) return;
    // A file that has outgrown the room that others left it moves to a chunk of its own.
    const bool moves = open_.files.size() > 1;
    const std::uint64_t kept = moves ? options_.chunk_bytes - begin : options_.overlap;
    const std::uint64_t position = moves ? 0 : open_.position + options_.chunk_bytes - kept;
    if (moves) {
      open_.files.pop_back();
      open_.offsets.pop_back();
      open_.is_last = true;
    }
    send({open_.data() + options_.chunk_bytes - kept, kept});
    if (skipped_ == files_read_) return;
    open_.files = {opened};
    open_.offsets = {0, kept};
    open_.position = position;
  }
}

void Feed::fill(Input& input) {
  const std::span room(open_.data() + open_.offsets.back(), open_.data() + options_.chunk_bytes);
  const bool is_large = input.expected_size() >= large_file_bytes;
  // One thread copies from the page cache at a fraction of a GPU's upload speed.
  if (is_large && !pool_) pool_.emplace(std::clamp(system::core_count() * 3 / 4, 1U, 16U));
  const std::size_t count = is_large ? input.read(room, *pool_) : input.read(room);
  open_.offsets.back() += count;
  open_.is_last = count < room.size() || input.has_ended();
}

void Feed::send(std::span<const std::uint8_t> kept) {
  if (!open_.files.empty()) read_.push(std::move(open_));
  open_ = {};
  if (blocks_ < feed_blocks) {
    spare_.push(uploads_.allocate_staging(options_.chunk_bytes));
    ++blocks_;
  }
  open_.memory = spare_.pop().value_or(nullptr);
  if (!open_.memory || is_stopping_) throw FeedStopped();
  // Only this thread writes to a block, so the last one still holds these bytes, and may even be this one.
  if (!kept.empty()) std::memmove(open_.data(), kept.data(), kept.size());
}

void Feed::upload_all() {
  while (std::optional<Chunk> chunk = read_.pop()) {
    chunk->on_device = uploads_.upload(std::span(chunk->data(), chunk->offsets.back()));
    uploaded_.push(std::move(*chunk));
  }
}

const Chunk* Feed::take() {
  if (given_) spare_.push(std::move(given_->memory));
  given_ = following_ ? std::exchange(following_, std::nullopt) : uploaded_.pop();
  if (given_) return &*given_;
  uploader_.get();
  reader_.get();
  return nullptr;
}

const Chunk* Feed::following_part() {
  if (!following_) following_ = uploaded_.try_pop();
  return following_ && following_->position != 0 && following_->files[0].failure.empty() ? &*following_ : nullptr;
}

const Chunk* Feed::next() {
  flush_output();
  const Chunk* chunk = take();
  while (chunk != nullptr && chunk->position != 0 && skipped_ == files_given_) chunk = take();
  if (chunk == nullptr) return nullptr;
  if (chunk->position == 0) files_given_ += chunk->files.size();
  for (const ChunkFile& file : chunk->files) {
    const bool is_damaged = chunk->position == 0 && !file.decoding.damage.empty();
    if (file.failure.empty() && !is_damaged) continue;
    std::cerr << "treadle: " << (is_damaged ? printable(file.path) + ": " + file.decoding.damage : file.failure)
              << '\n';
    has_failed_ = true;
  }
  return chunk;
}

}  // namespace treadle::cli
