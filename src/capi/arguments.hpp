#pragma once

#include "treadle/ops/table.hpp"
#include "treadle/treadle.h"

namespace treadle::capi {

/// Throws, naming `caller`, for a value that is malformed or holds a stale handle.
table::Datum datum_from(const treadle_value& value, std::string_view caller, unsigned depth = 0);

}  // namespace treadle::capi
