#include "treadle/runtime/event.hpp"

#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle {

bool Event::is_done() const {
  device_.state()->require_usable();
  return mark_->is_done();
}

void Event::synchronize() const {
  device_.state()->require_usable();
  mark_->wait();
}

double Event::seconds_since(const Event& earlier) const {
  if (earlier.device_ != device_) {
    throw ArgumentError(concat("seconds_since: the events are of two devices, ", earlier.device_.name(), " and ",
                               device_.name(), ", whose clocks differ"));
  }
  earlier.synchronize();
  synchronize();
  return mark_->seconds_since(*earlier.mark_);
}

}  // namespace treadle
