#include "capi/handles.hpp"

#include <unordered_map>

#include "base/fork.hpp"
#include "base/text.hpp"
#include "capi/status.hpp"

namespace treadle::capi {
namespace {

struct Handles {
  Mutex mutex;
  std::uint64_t last_id = 0;
  std::unordered_map<std::uint64_t, std::shared_ptr<Slot>> slots;
};

// It is never destroyed, since arrays that a program leaves behind would outlive their drivers.
Handles& handles() {
  static auto& all = *new Handles();
  return all;
}

}  // namespace

void refuse_handle(treadle_array handle, std::string_view caller) {
  throw HandleError(concat(caller, ": array ", handle.id, " has been released, or was never made"));
}

treadle_array make_handle(Array array) {
  const auto slot = std::make_shared<Slot>();
  slot->array = std::move(array);
  const std::scoped_lock lock(handles().mutex);
  handles().slots.emplace(++handles().last_id, slot);
  return {handles().last_id};
}

std::shared_ptr<Slot> slot_of(treadle_array handle, std::string_view caller) {
  const std::scoped_lock lock(handles().mutex);
  const auto found = handles().slots.find(handle.id);
  if (found == handles().slots.end()) refuse_handle(handle, caller);
  return found->second;
}

Array array_of(treadle_array handle, std::string_view caller) {
  const std::shared_ptr<Slot> slot = slot_of(handle, caller);
  const std::scoped_lock lock(slot->mutex);
  return slot->array;
}

bool end_handle(treadle_array handle) {
  std::unique_lock lock(handles().mutex);
  const auto ended = handles().slots.extract(handle.id);
  // Letting go of an array may wait for another thread's work.
  lock.unlock();
  return !ended.empty();
}

}  // namespace treadle::capi
