#pragma once

#include "primitives/scan/scan_job.hpp"

namespace treadle::primitives {

/// A scan of the unfiltered `values` into the sink that starts afresh after each flag. `reader` gives the values, any
/// others that a neighbour test needs, and then the flag if `reads_flag`.
ScanJob restarting_scan(std::string_view name, bool inclusive, const Source& values, const Function& reader,
                        bool reads_flag, const Sink& sink, const Monoid& op);

/// A reader of the source's values and then of whether `closes` holds for the index.
Function closing_reader(const Source& values, const std::function<Value<bool>(const Value<>&)>& closes);

}  // namespace treadle::primitives
