// Parsing a stream is serial, but copying its bytes is not. So on a GPU a decoder's thread may only list its copies,
// and a workgroup for each message then makes them, with a thread for each word of output.
#pragma once

#include "algorithms/bytes/decompression/output.hpp"

namespace treadle::bytes::decompression {

class CopyQueue {
 public:
  /// Commands hold places in the input as 32 bits.
  static constexpr std::uint64_t most_input_bytes = 1ULL << 32;

  CopyQueue(const Device& device, std::uint64_t messages, std::uint64_t output_size);

  void add_to(KernelCall& call) const { call.with(commands_, capacity_); }

  /// In a decoder: an output that stores single bytes at once, and lists copies. It ends the launch when the list is
  /// full.
  std::unique_ptr<Output> output(Progress& progress, const InOut<std::uint8_t>& bytes) const;

  /// Makes the copies that the last launch of so many decoders listed.
  void drain(Stream& stream, std::uint64_t messages, const Buffer<std::uint64_t>& records,
             const Buffer<std::uint8_t>& input, const Buffer<std::uint8_t>& output) const;

 private:
  Param capacity_;  ///< In commands, for each message.
  Buffer<std::uint32_t> commands_;
};

}  // namespace treadle::bytes::decompression
