#pragma once

#include "treadle/ops/npy.hpp"

namespace treadle::npy {

inline constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  ItemType type = bool_;
  Shape shape;
  bool is_big_endian = false;
  bool is_column_major = false;
};

/// Reads the Python dictionary that describes the items. Throws ArgumentError with the cause.
Header parse_header(std::string_view text);

}  // namespace treadle::npy
