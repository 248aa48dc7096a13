#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace treadle {

/// A failure's message, shared by all that it spoilt.
using Cause = std::shared_ptr<const std::string>;

/// The bytes of one allocation that hold what a failed launch left. DeviceState::submitting guards it.
class Poison {
 public:
  /// Of any of these bytes, or null.
  Cause cause_in(std::uint64_t begin, std::uint64_t end) const;
  /// A null cause makes the bytes sound.
  void set(std::uint64_t begin, std::uint64_t end, const Cause& cause);

  /// Whether work on the allocation can neither take up nor wipe out any poison.
  bool is_certainly_sound() const { return spans_.empty() && unsettled == 0; }

  std::size_t unsettled = 0;  ///< Pieces of work on the allocation that are in the ledger.

 private:
  struct Span {
    std::uint64_t begin;
    std::uint64_t end;
    Cause cause;
  };
  std::vector<Span> spans_;
};

}  // namespace treadle
