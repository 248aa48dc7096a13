#pragma once

#include "runtime/stream/reports.hpp"

namespace treadle {

/// One launch or transfer, as far as failures matter.
struct LedgerItem {
  struct Touch {
    std::shared_ptr<Poison> poison;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    ir::MemoryUse use;
  };

  void touch(const BufferRange& buffer, const ir::MemoryUse& use) {
    touches.push_back({buffer.allocation->poison, buffer.offset, buffer.offset + buffer.bytes(), use});
  }

  bool reads_back = false;           ///< The host gets what it reads, so poison there is the stream's failure.
  std::shared_ptr<Report> report{};  ///< Null if it has nothing to tell.
  std::vector<Touch> touches{};
  bool defers =
      false;       ///< Its failure is thrown by a read of what it spoilt, or by synchronize(), but by no other read.
  Cause spoils{};  ///< Poison for what it writes, whatever it reads.
  /// It is a launch, which may leave part of a buffer that it writes as it was. Nothing has checked beforehand for the
  /// poison of abandoned work, as arrays do for that of a launch that may fail, so that poison stays.
  bool may_write_part = false;
};

/// Per-stream error state: the first unreported failure, and the launches not yet checked.
struct StreamErrors {
  Cause failure;              ///< The first that it has not yet thrown.
  Cause deferred;             ///< The same among the items that defer.
  std::size_t unsettled = 0;  ///< The weight of its entries.
  /// Plans in an application's encoders. When those are submitted is not known, so every wait reads their reports.
  std::vector<std::weak_ptr<const std::vector<LedgerItem>>> encoded;
};

/// A device's work whose outcome the host has not yet seen, if it may fail or meet poison. Nothing waits for a launch
/// to learn whether it failed: when a stream waits anyway, the ledger goes through its work in order, and poisons what
/// a failed step wrote and all that was computed from that. DeviceState::submitting guards it.
class Ledger {
 public:
  Ledger(const Device& device, const std::shared_ptr<backend::Queue>& queue)
      : reports(std::make_shared<Reports>(device, queue)) {}

  /// A stream that has this much unsettled waits, which bounds the ledger's memory.
  static constexpr std::size_t most_unsettled = 512;

  void enter(const std::shared_ptr<StreamErrors>& account, std::shared_ptr<const std::vector<LedgerItem>> steps);
  bool holds(const StreamErrors& account, const std::shared_ptr<const std::vector<LedgerItem>>& steps) const;

  /// For a plan that is put into an application's encoder.
  static void watch(StreamErrors& account, const std::shared_ptr<const std::vector<LedgerItem>>& steps);

  /// The report whose page settle() can be given a copy of: the stream's last that has no log. It may be null.
  std::shared_ptr<Report> report_to_copy(const StreamErrors& account) const;

  /// Settles the entries of a stream that has finished them, and those of other streams that they followed.
  void settle(const std::shared_ptr<StreamErrors>& account, const std::shared_ptr<backend::Queue>& queue,
              const PageCopy& since);

  const std::shared_ptr<Reports> reports;

 private:
  struct Entry {
    std::shared_ptr<StreamErrors> account;
    std::shared_ptr<const std::vector<LedgerItem>> steps;
    std::size_t weight = 1;
    bool may_not_have_run = false;  ///< It then counts only if a report tells of a failure.
    /// What its reports have told so far. Replays of a plan share theirs, so one entry may read them for another.
    std::unordered_map<const Report*, Cause> causes{};
  };

  void enter_watched(const std::shared_ptr<StreamErrors>& account);
  std::vector<bool> finished_with(const StreamErrors& account) const;
  static void apply(const Entry& entry);

  std::vector<Entry> entries_;
};

}  // namespace treadle
