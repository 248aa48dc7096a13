// Where exceptions stop, and become a status and a message.
#pragma once

#include <string_view>

#include "treadle/base/error.hpp"
#include "treadle/treadle.h"

namespace treadle::capi {

class HandleError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// The status of the exception that is being handled, whose message it keeps for this thread.
treadle_status note_failure() noexcept;

template <class Work>
treadle_status guarded(const Work& work) noexcept {
  try {
    work();
    return TREADLE_OK;
  } catch (...) {
    return note_failure();
  }
}

/// Throws ArgumentError if the pointer is null, unless it is to no items.
void require(const void* pointer, std::string_view caller, std::string_view what, std::size_t items = 1);

}  // namespace treadle::capi
