#include "runtime/stream/backlog.hpp"

#include <algorithm>

#include "runtime/stream/stream_state.hpp"

namespace treadle {

struct Backlog::Entry {
  StreamState* stream;
  PlannedLaunch launch;
  std::vector<std::shared_ptr<backend::Storage>> memory;
  LedgerItem touches;
};

Backlog::Backlog() = default;
Backlog::~Backlog() = default;

void Backlog::add(StreamState& stream, const PlannedLaunch& launch,
                  std::vector<std::shared_ptr<backend::Storage>> memory, LedgerItem touches) {
  entries_.push_back({&stream, launch, std::move(memory), std::move(touches)});
  is_empty_ = false;
}

void Backlog::launch_entries() {
  std::vector<Entry> entries = std::exchange(entries_, {});
  is_empty_ = true;
  auto next = entries.begin();
  try {
    for (; next != entries.end(); ++next) {
      next->launch.build_programs();
      const std::vector<backend::Dispatch>& dispatches = next->launch.dispatches;
      const auto enqueue = [&] {
        for (const backend::Dispatch& dispatch : dispatches) next->stream->queue->launch(dispatch);
      };
      next->stream->unfinished.submit(
          enqueue, [&] { return next->touches; }, std::ranges::all_of(dispatches, &backend::Dispatch::is_brief));
    }
  } catch (const std::exception& error) {
    for (; next != entries.end(); ++next) {
      next->touches.spoils = std::make_shared<std::string>(error.what());
      next->stream->ledger->enter(next->stream->account, std::make_shared<std::vector<LedgerItem>>(1, next->touches));
    }
    throw;
  }
}

}  // namespace treadle
