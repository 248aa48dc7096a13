#include "array/run/reclaim.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "array/run/run.hpp"
#include "array/schedule/pending_readers.hpp"
#include "lang/trace.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy {
namespace {

/// So many of the newest suspects are looked at each time, and as many of the oldest, which bounds the cost.
constexpr std::size_t suspects_a_look = 8;

struct Suspect {
  std::weak_ptr<Node> node;
  bool is_new = true;  ///< The work that is being recorded or evaluated may be about to free it.
};

struct Suspects {
  Mutex mutex;
  std::deque<Suspect> list;
  std::atomic<bool> has_grown = false;
};

Suspects& suspects() {
  static auto& all = *new Suspects();
  return all;
}

void add_suspect(Suspect suspect) {
  const std::scoped_lock lock(suspects().mutex);
  suspects().list.push_back(std::move(suspect));
}

std::vector<Suspect> take_suspects() {
  const std::scoped_lock lock(suspects().mutex);
  std::deque<Suspect>& list = suspects().list;
  std::vector<Suspect> taken;
  while (!list.empty() && taken.size() < 2 * suspects_a_look) {
    const bool takes_newest = taken.size() < suspects_a_look;
    const Suspect next = takes_newest ? list.back() : list.front();
    takes_newest ? list.pop_back() : list.pop_front();
    const NodePtr node = next.node.lock();
    const auto is_same = [&](const Suspect& other) { return other.node.lock() == node; };
    if (node && !node->shared && (node->handles == 0 || node->count) && std::ranges::none_of(taken, is_same)) {
      taken.push_back(next);
    }
  }
  return taken;
}

/// Gives whether the array needs another look later.
bool try_to_free(const NodePtr& node, bool may_wait) {
  if (node->count && (may_wait || !node->is_counted())) read_count(*node);
  if (node->handles != 0) return node->is_counted();
  const Readiness stored;
  const auto readers =
      readers_to_run(*node, {.ready = stored, .most_bytes = small_beside(*node), .ignores_unread_counts = may_wait});
  for (const NodePtr& reader : readers.value_or(std::vector<NodePtr>())) {
    // The pass that selects also counts, but a view would only be copied at its full capacity.
    if (reader->is_counted() && reader->kind == Kind::View) read_count(*reader);
    if (reader->kind == Kind::View && reader->bytes() > small_beside(*node)) continue;
    evaluate({reader}, Form::Own, Start::WithLaterWork);
    if (reader->count) read_count(*reader);
  }
  return true;
}

void reclaim(bool waits_anyway) {
  static bool is_reclaiming = false;
  if (is_reclaiming) return;
  const ScopedValue once(is_reclaiming, true);
  const std::vector<Suspect> taken = take_suspects();
  // One array may be the state of a pipeline whose counts are meant to stay on the device. Several are a pile.
  const bool is_piling_up = std::ranges::count(taken, false, &Suspect::is_new) >= 2;
  for (const Suspect& suspect : std::views::reverse(taken)) {
    try {
      const NodePtr node = suspect.node.lock();
      if (node && try_to_free(node, waits_anyway || (is_piling_up && !suspect.is_new))) add_suspect({node, false});
    } catch (const Error&) {
      // Nobody has asked for this work yet. Whoever does will meet the same error.
      continue;
    }
  }
  suspects().has_grown = false;
}

}  // namespace

void note_large_array(const NodePtr& node) {
  suspects().has_grown = true;
  if (node->handles == 0 || node->count) add_suspect({node});
}

void note_dropped_array(const NodePtr& node) noexcept {
  try {
    add_suspect({node});
  } catch (const std::exception&) {
    // The memory is then only freed later.
    return;
  }
}

void reclaim_after_evaluation() {
  if (suspects().has_grown) reclaim(false);
}

void reclaim_before_upload() {
  const auto lock = lock_graph();
  reclaim(true);
}

void shrink_to_fit(Node& node) {
  const auto lock = lock_graph();
  if (node.kind != Kind::Stored || node.shared || node.bytes() > node.buffer.bytes() / 4) return;
  const Device device = native::device_of(node.buffer);
  const Buffer<> smaller(device, node.buffer.type(), node.extent() * node.type.parts());
  stream_of(device).copy(smaller, node.buffer.slice(0, smaller.size()));
  node.buffer = smaller;
  node.replica = {};
  node.holds_large_memory = smaller.bytes() >= large_bytes;
}

}  // namespace treadle::lazy
