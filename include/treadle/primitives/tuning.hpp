// Tuning of the primitives' tiles. A policy is {threads, items a thread}, or {} for the built-in default. The choice
// serves later calls on the device, in any process, that have these types, a capacity of the same size class and no
// tile of their own.
#pragma once

#include "treadle/runtime/tuner.hpp"

namespace treadle {

/// Times sums of `size` items, for inclusive_scan() and exclusive_scan() of unfiltered sources.
TuningReport tune_scan(Stream& stream, const std::vector<DType>& types, std::uint64_t size);

/// Times selections that keep half of `size` items, for select() and unique().
TuningReport tune_select(Stream& stream, const std::vector<DType>& types, std::uint64_t size);

/// Times sums of runs of 16, for reduce_by_key() and run_length_encode(). `types` are the values' and then the key's.
TuningReport tune_runs(Stream& stream, const std::vector<DType>& types, std::uint64_t size);

/// Times sorts of `size` random items: a key and the values that move with it.
TuningReport tune_sort(Stream& stream, const std::vector<DType>& types, std::uint64_t size);

/// What holds the choices, to look at or forget.
Tuner scan_tuner(const Device& device, const std::vector<DType>& types);
Tuner select_tuner(const Device& device, const std::vector<DType>& types);
Tuner runs_tuner(const Device& device, const std::vector<DType>& types);
Tuner sort_tuner(const Device& device, const std::vector<DType>& types);

}  // namespace treadle
