#include <cpuid.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/system/windows/windows.hpp"

namespace treadle::system {

// Of the process's own processor group, where a machine has several.
unsigned core_count() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return own != 0 ? std::popcount(own) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

std::optional<unsigned> current_core() { return GetCurrentProcessorNumber(); }

std::string processor_description() {
  std::string description;
  for (const unsigned leaf : {1U, 7U, 0x80000001U}) {
    std::array<unsigned, 4> words{};
    __get_cpuid_count(leaf, 0, words.data(), &words[1], &words[2], &words[3]);
    // That word holds the number of the core.
    if (leaf == 1) words[1] = 0;
    for (const unsigned word : words) description += std::to_string(word) + ' ';
  }
  return description;
}

std::uint64_t physical_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

// Large pages need a privilege that users seldom have.
std::shared_ptr<std::byte> allocate_pages(std::uint64_t bytes) {
  void* memory = _aligned_malloc(std::max<std::uint64_t>(bytes, 1), 64);
  if (memory == nullptr) return nullptr;
  return {static_cast<std::byte*>(memory), _aligned_free};
}

}  // namespace treadle::system
