#pragma once

#include <cstdint>
#include <functional>

namespace treadle::host {

/// The stack of each thread that runs kernels. It holds a workgroup's arrays: up to 4 MiB of Local and 1 MiB of Shared.
inline constexpr std::size_t kernel_stack_bytes = 16 << 20;

/// Calls `work(first, end)` on ranges that cover 0 to `count`, on all cores, starting them in rising order. Throws the
/// first exception that any call throws.
void run_on_all_cores(std::uint32_t count, const std::function<void(std::uint32_t, std::uint32_t)>& work);

}  // namespace treadle::host
