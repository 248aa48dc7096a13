#pragma once

#include "base/fork.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/runtime/plan.hpp"

namespace treadle {

struct Plan::State {
  explicit State(Device device) : device(std::move(device)) {}

  /// Replays it on the stream, or into an application's encoder if that is not null.
  void run(Stream& stream, const std::vector<Setting>& settings, void* encoder);

  Device device;
  std::shared_ptr<Ledger> ledger;  ///< Whose reports the launches write to.
  Recording recording;
  std::shared_ptr<const std::vector<LedgerItem>> steps;
  bool reports = false;
  std::uint64_t scratch_bytes = 0;
  std::unique_ptr<backend::Sequence> sequence;
  Mutex mutex;  ///< Guards the recording's parameters, which each replay sets.
};

}  // namespace treadle
