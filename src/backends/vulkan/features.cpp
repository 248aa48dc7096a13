#include "backends/vulkan/features.hpp"

#include "base/text.hpp"

namespace treadle::vulkan {
namespace {

constexpr U32 core_features = 1000059000;
constexpr U32 features_1_1 = 49;
constexpr U32 features_1_2 = 51;
constexpr U32 features_1_3 = 53;
constexpr U32 float_atomic_features = 1000260000;
constexpr U32 control_flow_features = 1000323000;
constexpr U32 cooperative_matrix_features = 1000506000;
constexpr U32 bfloat16_features = 1000141000;
constexpr const char* bfloat16 = "VK_KHR_shader_bfloat16";
constexpr const char* float_atomics = "VK_EXT_shader_atomic_float";

constexpr auto places = std::to_array<FeaturePlace>({
    {Feature::Int64, "shaderInt64", core_features, 40},
    {Feature::Int16, "shaderInt16", core_features, 41},
    {Feature::Float64, "shaderFloat64", core_features, 39},
    {Feature::Storage16, "storageBuffer16BitAccess", features_1_1, 0},
    {Feature::Storage8, "storageBuffer8BitAccess", features_1_2, 2},
    {Feature::BufferAtomics64, "shaderBufferInt64Atomics", features_1_2, 5},
    {Feature::SharedAtomics64, "shaderSharedInt64Atomics", features_1_2, 6},
    {Feature::Float16, "shaderFloat16", features_1_2, 7},
    {Feature::Int8, "shaderInt8", features_1_2, 8},
    {Feature::TimelineSemaphores, "timelineSemaphore", features_1_2, 37},
    {Feature::DeviceAddresses, "bufferDeviceAddress", features_1_2, 38},
    {Feature::MemoryModel, "vulkanMemoryModel", features_1_2, 41},
    {Feature::SubgroupSizeControl, "subgroupSizeControl", features_1_3, 7},
    {Feature::FullSubgroups, "computeFullSubgroups", features_1_3, 8},
    {Feature::BufferFloat32Adds, "shaderBufferFloat32AtomicAdd", float_atomic_features, 1, float_atomics},
    {Feature::BufferFloat64Adds, "shaderBufferFloat64AtomicAdd", float_atomic_features, 3, float_atomics},
    {Feature::SharedFloat32Adds, "shaderSharedFloat32AtomicAdd", float_atomic_features, 5, float_atomics},
    {Feature::SharedFloat64Adds, "shaderSharedFloat64AtomicAdd", float_atomic_features, 7, float_atomics},
    {Feature::Reconvergence, "shaderSubgroupUniformControlFlow", control_flow_features, 0,
     "VK_KHR_shader_subgroup_uniform_control_flow"},
    {Feature::CooperativeMatrices, "cooperativeMatrix", cooperative_matrix_features, 0, "VK_KHR_cooperative_matrix"},
    {Feature::BFloat16, "shaderBFloat16Type", bfloat16_features, 0, bfloat16},
    {Feature::BFloat16Matrices, "shaderBFloat16CooperativeMatrix", bfloat16_features, 2, bfloat16},
});

}  // namespace

std::span<const FeaturePlace> feature_places() { return places; }

std::string missing_features(const Features& features) {
  std::vector<std::string> names;
  for (const FeaturePlace& place : places) {
    if (place.feature <= Feature::FullSubgroups && !features.contains(place.feature)) names.emplace_back(place.name);
  }
  return join(names);
}

Features features_in(const Bool32* core, const void* chain) {
  Features features;
  const auto take = [&](U32 structure, const Bool32* flags) {
    for (const FeaturePlace& place : places) {
      if (place.structure == structure && flags[place.index] != 0) features.insert(place.feature);
    }
  };
  if (core != nullptr) take(core_features, core);
  while (chain != nullptr) {
    const auto* link = static_cast<const Link<0>*>(chain);
    take(link->type, reinterpret_cast<const Bool32*>(link + 1));
    chain = link->next;
  }
  return features;
}

FeatureChain::FeatureChain(const Features& features) : lists_{{.link = {core_features}}} {
  for (const FeaturePlace& place : places) {
    if (!features.contains(place.feature)) continue;
    // The table keeps each structure's features together.
    if (lists_.back().link.type != place.structure) {
      lists_.push_back({.link = {place.structure}});
      if (place.extension != nullptr) extensions_.push_back(place.extension);
    }
    lists_.back().flags.at(place.index) = 1;
  }
  for (std::size_t k = 1; k < lists_.size(); ++k) lists_[k - 1].link.next = &lists_[k];
}

}  // namespace treadle::vulkan
