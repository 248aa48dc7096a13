#include "capi/status.hpp"

#include <array>
#include <cstdio>

#include "base/text.hpp"
#include "treadle/ops/linalg.hpp"

namespace treadle::capi {
namespace {

// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 4096> last_message{};

template <class Kind>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

treadle_status status_of(const std::exception& error) {
  if (is_a<HandleError>(error)) return TREADLE_ERROR_HANDLE;
  if (is_a<TypeError>(error)) return TREADLE_ERROR_TYPE;
  if (is_a<IndexError>(error)) return TREADLE_ERROR_INDEX;
  if (is_a<OverflowError>(error)) return TREADLE_ERROR_OVERFLOW;
  if (is_a<linalg::LinAlgError>(error)) return TREADLE_ERROR_LINALG;
  if (is_a<ArgumentError>(error)) return TREADLE_ERROR_ARGUMENT;
  if (is_a<OutOfMemoryError>(error) || is_a<std::bad_alloc>(error)) return TREADLE_ERROR_MEMORY;
  if (is_a<DeviceError>(error)) return TREADLE_ERROR_DEVICE;
  if (is_a<UnsupportedError>(error)) return TREADLE_ERROR_UNSUPPORTED;
  if (is_a<ExecutionError>(error)) return TREADLE_ERROR_EXECUTION;
  return TREADLE_ERROR_OTHER;
}

void keep_message(const char* message) { std::snprintf(last_message.data(), last_message.size(), "%s", message); }

}  // namespace

treadle_status note_failure() noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    keep_message(error.what());
    return status_of(error);
  } catch (...) {
    keep_message("an exception of an unknown type");
    return TREADLE_ERROR_OTHER;
  }
}

void require(const void* pointer, std::string_view caller, std::string_view what, std::size_t items) {
  if (pointer == nullptr && items != 0) throw ArgumentError(concat(caller, ": the pointer to ", what, " is NULL"));
}

}  // namespace treadle::capi

const char* treadle_error_message() { return treadle::capi::last_message.data(); }
