#include "array/run/reclaim.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "array/compile/call_trace.hpp"
#include "array/run/run.hpp"
#include "array/schedule/pending_readers.hpp"
#include "lang/trace.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy {
namespace {

/// Each pass takes so many of the newest large candidates and as many of the oldest, which bounds its cost.
constexpr std::size_t candidates_a_pass = 8;
constexpr std::uint64_t most_medium_bytes = 4 << 20;

struct Candidate {
  std::weak_ptr<Node> node;
  bool is_new = true;  ///< The work that is being recorded or evaluated may be about to free it.
};

struct Candidates {
  Mutex mutex;
  std::deque<Candidate> list;  ///< The large ones.
  std::vector<std::weak_ptr<Node>> medium;
  std::atomic<std::uint64_t> medium_total = 0;  ///< Their bytes when they were added. Most have been freed since.
  std::atomic<std::uint32_t> drops = 0;
  std::atomic<bool> has_grown = false;  ///< A large array has been stored since the last pass.
};

Candidates& candidates() {
  static auto& all = *new Candidates();
  return all;
}

void add_candidate(const NodePtr& node, bool is_new) {
  Candidates& all = candidates();
  const std::scoped_lock lock(all.mutex);
  if (is_new && node->stored_bytes >= large_bytes) ++all.drops;
  if (node->stored_bytes >= large_bytes) return all.list.push_back({node, is_new});
  all.medium.push_back(node);
  all.medium_total += node->stored_bytes;
}

bool is_medium_due() { return candidates().medium_total >= most_medium_bytes; }

std::vector<std::weak_ptr<Node>> take_medium_if_due() {
  if (!is_medium_due()) return {};
  const std::scoped_lock lock(candidates().mutex);
  candidates().medium_total = 0;
  return std::exchange(candidates().medium, {});
}

std::vector<Candidate> take_candidates() {
  const std::scoped_lock lock(candidates().mutex);
  std::deque<Candidate>& list = candidates().list;
  std::vector<Candidate> taken;
  while (!list.empty() && taken.size() < 2 * candidates_a_pass) {
    const bool takes_newest = taken.size() < candidates_a_pass;
    const Candidate next = takes_newest ? list.back() : list.front();
    takes_newest ? list.pop_back() : list.pop_front();
    const NodePtr node = next.node.lock();
    const auto is_same = [&](const Candidate& other) { return other.node.lock() == node; };
    if (node && !node->shared && (node->handles == 0 || node->count) && std::ranges::none_of(taken, is_same)) {
      taken.push_back(next);
    }
  }
  return taken;
}

/// Gives whether the array needs another pass.
bool try_to_free(const NodePtr& node, bool may_wait) {
  if (node->count && (may_wait || !node->is_counted())) read_count(*node);
  if (node->handles != 0) return node->is_counted();
  const Readiness stored;
  const auto readers =
      readers_to_run(*node, {.ready = stored, .most_bytes = small_beside(*node), .ignores_unread_counts = may_wait});
  for (const NodePtr& reader : readers.value_or(std::vector<NodePtr>())) {
    // The pass that selects also counts, but a view would only be copied at its full capacity.
    if (reader->is_counted() && CallTrace::is_any_running()) continue;
    if (reader->is_counted() && reader->kind == Kind::View) read_count(*reader);
    if (reader->kind == Kind::View && reader->bytes() > small_beside(*node)) continue;
    evaluate({reader}, Form::Own, Start::WithLaterWork);
    if (reader->count) read_count(*reader);
  }
  return true;
}

/// As try_to_free(), but a failure leaves the array alone. Whoever asks for that work will meet the same error.
bool needs_another_pass(const NodePtr& node, bool may_wait) {
  try {
    if (!node || node->shared) return false;
    // A trace takes in only its own work, and must not depend on a count that its function never asked for.
    if (CallTrace::is_any_running() && (node->trace == nullptr || node->trace != CallTrace::capturing())) return true;
    return try_to_free(node, may_wait && !CallTrace::is_any_running());
  } catch (const Error&) {
    return false;
  }
}

void reclaim(bool waits_anyway) {
  static bool is_reclaiming = false;
  if (is_reclaiming) return;
  const ScopedValue once(is_reclaiming, true);
  const std::vector<Candidate> taken = take_candidates();
  // Reading a count waits for the device. One lingering array may be the state of a pipeline that is meant never to
  // wait, so counts are read only once two have outlived a pass.
  const bool is_piling_up = std::ranges::count(taken, false, &Candidate::is_new) >= 2;
  for (const Candidate& candidate : std::views::reverse(taken)) {
    const NodePtr node = candidate.node.lock();
    if (needs_another_pass(node, waits_anyway || (is_piling_up && !candidate.is_new))) add_candidate(node, false);
  }
  for (const std::weak_ptr<Node>& medium : take_medium_if_due()) needs_another_pass(medium.lock(), false);
  candidates().has_grown = false;
}

}  // namespace

void note_stored_array(const NodePtr& node) {
  const bool is_large = node->stored_bytes >= large_bytes;
  if (is_large) candidates().has_grown = true;
  if (node->handles == 0 || (is_large && node->count)) add_candidate(node, true);
}

void note_dropped_array(const NodePtr& node) noexcept {
  try {
    add_candidate(node, true);
  } catch (const std::exception&) {
    // The memory is then only freed later.
    return;
  }
}

std::uint32_t large_arrays_dropped() { return candidates().drops; }

void reclaim_after_evaluation() {
  if (candidates().has_grown || is_medium_due()) reclaim(false);
}

void reclaim_before_upload(std::uint64_t bytes) {
  if (bytes < large_bytes && !is_medium_due()) return;
  const auto lock = lock_graph();
  reclaim(bytes >= large_bytes);
}

void shrink_to_fit(Node& node) {
  const auto lock = lock_graph();
  if (node.kind != Kind::Stored || node.shared || node.bytes() > node.buffer().bytes() / 4) return;
  const Device device = native::device_of(node.buffer());
  const Buffer<> smaller(device, node.buffer().type(), node.extent() * node.type.parts());
  stream_of(device).copy(smaller, node.buffer().slice(0, smaller.size()));
  node.stored() = {smaller};
  node.stored_bytes = smaller.bytes();
}

}  // namespace treadle::lazy
