// Each target takes any bytes. It gives whether Treadle accepted them, and aborts or throws if Treadle misbehaved.
#pragma once

#include <string_view>

namespace fuzz {

bool tir(std::string_view text);
bool npy(std::string_view file);
/// The first line is the expression, and the rest the data.
bool regex(std::string_view input);

}  // namespace fuzz
