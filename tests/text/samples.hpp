#pragma once

#include "base/system.hpp"
#include "support/devices.hpp"

namespace text_samples {

inline const std::string version1_path = TREADLE_SOURCE_FOLDER "/tests/text/version1.tir";
inline std::string version1() { return td::system::read_file(version1_path).value(); }

struct Point {
  float x;
  std::int32_t tag;
};

/// Between them they hold each kind of declaration and of operation.
std::vector<td::Kernel> kernels();

}  // namespace text_samples
