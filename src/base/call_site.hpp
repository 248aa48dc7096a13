// Places in a user's program, as numbers that a kernel can take as an argument and report with a failure.
#pragma once

#include <cstdint>
#include <string>

namespace treadle {

/// One number for one text, for as long as the process lasts. The empty text is 0.
std::uint32_t call_site_number(const std::string& text);
/// Empty for a number that stands for none.
std::string call_site_text(std::uint32_t number);

}  // namespace treadle
