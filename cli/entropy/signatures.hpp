#pragma once

#include <map>

#include "search/scanner.hpp"

namespace treadle::cli {

/// Where one kind of file signature was found.
struct Sightings {
  std::string name;
  std::uint64_t count = 0;
  std::vector<std::uint64_t> offsets;  ///< Ascending. Of those too close to draw apart, only the first is kept.
};

/// Finds the signatures pack in a stream of unknown length, in bounded memory.
class Signatures {
 public:
  explicit Signatures(const Device& device);

  void add(std::span<const std::uint8_t> bytes);
  /// Ends the stream. The kinds come in the order of their first offsets.
  std::vector<Sightings> finish();

 private:
  void scan(bool is_last);
  void note(const Hit& hit);

  Stream stream_;
  bytes::Patterns patterns_;
  Scanner scanner_;
  std::vector<std::uint8_t> held_;
  std::uint64_t position_ = 0;
  std::map<std::string, Sightings> kinds_;
};

}  // namespace treadle::cli
