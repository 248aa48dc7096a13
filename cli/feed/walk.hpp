#pragma once

#include <functional>

#include "feed/chunk.hpp"

namespace treadle::cli {

/// Calls `visit` with each path, and for a folder with each regular file below it by name, until that gives false.
/// Links that are found in a folder are not followed. A folder that cannot be listed is visited with its failure.
/// No paths at all mean standard input.
void walk(const std::vector<std::string>& paths, const std::function<bool(ChunkFile)>& visit);

}  // namespace treadle::cli
