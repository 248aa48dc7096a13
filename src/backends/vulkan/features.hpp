#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "backends/vulkan/types.hpp"

namespace treadle::vulkan {

/// The features that Treadle uses. A device must have those up to FullSubgroups.
enum class Feature : std::uint8_t {
  Int8,
  Int16,
  Int64,
  Storage8,
  Storage16,
  DeviceAddresses,
  MemoryModel,
  TimelineSemaphores,
  SubgroupSizeControl,
  FullSubgroups,
  Float16,
  Float64,
  BufferAtomics64,
  SharedAtomics64,
  BufferFloat32Adds,
  BufferFloat64Adds,
  SharedFloat32Adds,
  SharedFloat64Adds,
  Reconvergence,
  CooperativeMatrices,
  BFloat16,
  BFloat16Matrices,
};
using Features = std::set<Feature>;

/// Where Vulkan keeps a feature's flag.
struct FeaturePlace {
  Feature feature;
  std::string_view name;
  U32 structure;  ///< Its sType.
  unsigned index;
  const char* extension = nullptr;
};
std::span<const FeaturePlace> feature_places();

/// The names of the features that a device must have and that are not among these. It is empty if none is missing.
std::string missing_features(const Features& features);

/// The features that are on in the list of core features, which may be null, and in a chain of structures.
Features features_in(const Bool32* core, const void* chain);

/// A chain that starts with VkPhysicalDeviceFeatures2, and holds a structure for each of some features.
class FeatureChain {
 public:
  explicit FeatureChain(const Features& features);
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;
  ~FeatureChain() = default;

  FeatureList* first() { return lists_.data(); }
  /// The extensions that the features belong to.
  const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  std::vector<FeatureList> lists_;
  std::vector<const char*> extensions_;
};

}  // namespace treadle::vulkan
