#pragma once

#include "runtime/device/device_state.hpp"
#include "treadle/runtime/count.hpp"

namespace treadle {

/// Where a Param's value goes.
struct ParamUse {
  Param param;
  std::size_t dispatch = 0;
  std::size_t position = 0;
  unsigned shift = 0;
  bool is_narrow_index = false;  ///< Whether the kernel takes it as a UIndex of 32 bits.
};

/// What a launch does about a kernel that has not been built.
enum class Building : std::uint8_t {
  Now,
  Together,   ///< It joins the device's Backlog.
  Meanwhile,  ///< It is interpreted while the kernel is built in the background. Only the CPU can do that.
  Never,      ///< It is interpreted, likewise.
};

struct PlannedLaunch {
  bool is_built() const;
  /// Waits for the kernels of the dispatches from `first` on, and gives those their programs.
  void build_programs(std::size_t first = 0);

  std::vector<backend::Dispatch> dispatches;
  std::vector<std::shared_ptr<const CompiledKernel>>
      kernels;  ///< One for each dispatch, which keeps its program loaded.
  std::vector<ParamUse> param_uses;

  // The planner's own lists, kept here so that the next launch need not allocate them.
  Variant variant;
  std::vector<backend::Address> bindings;
};

/// Adds to `planned` the dispatches of a launch, which fit the device's grid and bindings, and lowers what each
/// needs. The buffers are in the order of Variant::buffers; the footprints are those of the kernel's own. Returns
/// whether the launch may write to its report.
bool plan_launch(PlannedLaunch& planned, DeviceState& device, const Kernel& kernel, const Count& count,
                 const Arguments& arguments, std::span<const Footprint> footprints, Building building);

}  // namespace treadle
