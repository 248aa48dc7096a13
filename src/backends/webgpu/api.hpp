// A copy of wgpu-native's functions, and owners of its objects.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "treadle/runtime/webgpu.hpp"

namespace treadle::webgpu {

/// Each member is the function of that name behind "wgpu".
struct Api {
  /// Throws DeviceError if one is missing, or they are of another version.
  explicit Api(const EntryPoints& functions);

#define TREADLE_DECLARE_FUNCTION(name) decltype(&wgpu##name) name = nullptr;
  TREADLE_WGPU_FUNCTIONS(TREADLE_DECLARE_FUNCTION)
#undef TREADLE_DECLARE_FUNCTION
};

/// Treadle's own copy. Loads the library on first use, or throws DeviceError.
const Api& loaded_api();

template <class Handle>
struct Release {
  void (*function)(Handle) = nullptr;

  void operator()(Handle object) const { function(object); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Handle>>;

#define TREADLE_OWN(type) \
  inline Owned<WGPU##type> own(const Api& wgpu, WGPU##type object) { return {object, {wgpu.type##Release}}; }
TREADLE_OWN(Device)
TREADLE_OWN(Queue)
TREADLE_OWN(Buffer)
TREADLE_OWN(ShaderModule)
TREADLE_OWN(BindGroupLayout)
TREADLE_OWN(PipelineLayout)
TREADLE_OWN(ComputePipeline)
TREADLE_OWN(BindGroup)
TREADLE_OWN(CommandEncoder)
TREADLE_OWN(CommandBuffer)
TREADLE_OWN(ComputePassEncoder)
TREADLE_OWN(QuerySet)
#undef TREADLE_OWN

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }
inline std::string text_of(WGPUStringView view) {
  return view.data == nullptr ? "" : std::string(view.data, view.length);
}

}  // namespace treadle::webgpu
