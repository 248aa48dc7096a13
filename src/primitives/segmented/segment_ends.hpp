#pragma once

#include "primitives/segmented/segments.hpp"

namespace treadle::primitives {

/// Launches what marks the last item of each segment, and checks the offsets. Gives a reader of the unfiltered source's
/// values and then of that mark, with which a segmented primitive is one flat scan.
Function mark_segment_ends(Stream& stream, const Segments& segments, const Source& values);

}  // namespace treadle::primitives
