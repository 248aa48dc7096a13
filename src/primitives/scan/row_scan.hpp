#pragma once

#include "primitives/common/matrices.hpp"
#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// Whether lines of consecutive items are so many that a subgroup each fills the device, with no look-back.
bool suits_row_scan(const DeviceProperties& device, const Source& source, const Matrices& lines);

void scan_rows(Stream& stream, const Function& reader, const Matrices& lines, const TypedMonoid& op,
               const Function& writer, bool inclusive);

}  // namespace treadle::primitives
