#pragma once

#include <optional>
#include <string_view>

namespace treadle {

/// The nearest float or double to the whole text, in any locale. It takes what std::from_chars does, which libc++ has
/// for floats only from version 20. Nothing if the text is malformed, or the number would become 0 or infinite.
template <class Float>
std::optional<Float> parse_decimal(std::string_view text);

}  // namespace treadle
