// Handles are numbers that are looked up, so that a stale one is an error and never a wild pointer.
#pragma once

#include "base/fork.hpp"
#include "treadle/array/array.hpp"
#include "treadle/treadle.h"

namespace treadle::capi {

struct Slot {
  Mutex mutex;
  Array array;
};

treadle_array make_handle(Array array);
/// These two throw HandleError, naming `caller`.
std::shared_ptr<Slot> slot_of(treadle_array handle, std::string_view caller);
Array array_of(treadle_array handle, std::string_view caller);
/// Gives whether the handle was live.
bool end_handle(treadle_array handle);
[[noreturn]] void refuse_handle(treadle_array handle, std::string_view caller);

}  // namespace treadle::capi
