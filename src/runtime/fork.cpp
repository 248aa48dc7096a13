#include "runtime/fork.hpp"

#include <mutex>

#include "base/system.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

bool forked_after_use = false;

}  // namespace

void note_driver_use() {
  require_unforked();
  static std::once_flag watching;
  std::call_once(watching, system::in_forked_children, [] { forked_after_use = true; });
}

bool is_forked() { return forked_after_use; }

void require_unforked() {
  if (!forked_after_use) return;
  throw DeviceError(
      "this process was forked after its parent used a device, and devices do not survive a fork; start it with spawn "
      "(in Python, multiprocessing.get_context('spawn')), or fork before the first use");
}

}  // namespace treadle
