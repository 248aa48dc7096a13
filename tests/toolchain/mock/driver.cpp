// A stand-in for libcuda. Its cards have the compute capabilities that MOCK_CAPABILITIES lists, and load no kernel.
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <sstream>
#include <vector>

#include "backends/cuda/api.hpp"

namespace cuda = treadle::cuda;

namespace {

std::vector<int> capabilities() {
  const char* listed = std::getenv("MOCK_CAPABILITIES");
  std::istringstream text(listed != nullptr ? listed : "");
  return {std::istream_iterator<int>(text), {}};
}

}  // namespace

// These take the place of the weak definitions in defaults.cpp.
extern "C" {

cuda::Status cuDriverGetVersion(int* version) { return *version = 13000, 0; }
cuda::Status cuDeviceGetCount(int* count) { return *count = static_cast<int>(capabilities().size()), 0; }
cuda::Status cuDeviceGet(int* device, int index) { return *device = index, 0; }
cuda::Status cuDeviceGetName(char* name, int room, int /*device*/) { return std::strncpy(name, "Mock GPU", room), 0; }
// NVRTC asks any driver that is loaded for its private tables.
cuda::Status cuGetExportTable(const void** /*table*/, const void* /*name*/) { return 500; }
cuda::Status cuModuleLoadData(cuda::Handle* /*module*/, const void* /*code*/) { return 209; }

cuda::Status cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == cuda::shared_bytes_per_block.cuda ? 48 << 10 : 1024;
  if (attribute == cuda::warp_size.cuda) *value = 32;
  if (attribute == cuda::capability_major.cuda) *value = capabilities().at(device) / 10;
  if (attribute == cuda::capability_minor.cuda) *value = capabilities().at(device) % 10;
  return 0;
}
}
