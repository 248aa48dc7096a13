// Copies from a buffer to Shared memory that run beside a thread's other work where the hardware can do that, and at
// once elsewhere. The items may be read after wait_for_copies(), and by other threads after a barrier that follows it.
#pragma once

#include "treadle/lang/memory.hpp"

namespace treadle {

/// Starts copying a run of 16 bytes. Both indices are rounded down as for any run. Items past the buffer's end arrive
/// as 0, and a run that does not fit the Shared array is dropped.
void copy_async(const Out<>& to, const Operand& to_first, const In<>& from, const Operand& from_first);

/// Makes one group of the copies that the thread has started since the last call, even if there are none.
void commit_copies(const Where& where = Where::current());

/// Waits until all of the thread's groups have arrived but the newest `pending`.
void wait_for_copies(unsigned pending = 0, const Where& where = Where::current());

}  // namespace treadle
