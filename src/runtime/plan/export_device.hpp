// A device that runs nothing, and keeps what a browser would need.
#pragma once

#include "treadle/runtime/backend.hpp"

namespace treadle {

struct ExportedStorage : backend::Storage {
  std::uint64_t bytes = 0;
  std::string contents;  ///< As far as anything was uploaded.
};

struct ExportedShader : backend::Program {
  std::string entry;
  std::string source;
  std::vector<bool> written;
  std::vector<std::string> messages;
};

Device export_device();

}  // namespace treadle
