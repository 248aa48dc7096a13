#pragma once

#include "treadle/ops/table.hpp"
#include "treadle/treadle.h"

namespace treadle::capi {

/// A value whose handles, lists and text last until treadle_release_result.
treadle_value result_from(table::Datum datum);

}  // namespace treadle::capi
