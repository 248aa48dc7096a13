// What Linux and macOS each provide to the code that they share.
#pragma once

#include "base/system/internal.hpp"

namespace treadle::system {

/// What to give dlopen() for a name that Library takes, in the order to try.
std::vector<std::string> loader_names(const std::string& name);

/// The descriptor of a new file with no name, which closes on exec. Negative on failure.
int open_unnamed_file();
/// Whether the volume that holds a folder lets programs run, and is not full.
bool has_room_for_programs(const std::filesystem::path& folder);
char* const* all_variables();

/// A hint to back this memory with large pages.
void prefer_large_pages(void* memory, std::size_t bytes);

/// Takes over a descriptor, which may be negative.
File file_of(int descriptor, const char* mode = "rb");

}  // namespace treadle::system
