// NumPy's reductions. Each nan form skips NaN as it reads. None waits for the length of a counted array.
#pragma once

#include "treadle/ops/axes.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle {

// With no type, bools and integers are summed in 64 bits, and averaged in the default float.
Array sum(const Array& x, const Axes& axes = {}, bool keepdims = false, OptionalType type = {});
Array prod(const Array& x, const Axes& axes = {}, bool keepdims = false, OptionalType type = {});
Array mean(const Array& x, const Axes& axes = {}, bool keepdims = false, OptionalType type = {});
Array nansum(const Array& x, const Axes& axes = {}, bool keepdims = false, OptionalType type = {});
Array nanprod(const Array& x, const Axes& axes = {}, bool keepdims = false, OptionalType type = {});
Array nanmean(const Array& x, const Axes& axes = {}, bool keepdims = false, OptionalType type = {});

// The sum of squared deviations is divided by the count less `correction`, which is NumPy's ddof.
Array var(const Array& x, const Axes& axes = {}, bool keepdims = false, double correction = 0, OptionalType type = {});
Array std(const Array& x, const Axes& axes = {}, bool keepdims = false, double correction = 0, OptionalType type = {});
Array nanvar(const Array& x, const Axes& axes = {}, bool keepdims = false, double correction = 0,
             OptionalType type = {});
Array nanstd(const Array& x, const Axes& axes = {}, bool keepdims = false, double correction = 0,
             OptionalType type = {});

// No items is an error. Where all are NaN, the nan forms give NaN.
Array min(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array max(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array nanmin(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array nanmax(const Array& x, const Axes& axes = {}, bool keepdims = false);

// The first extreme item's index, as int64. NaN wins; in the nan forms it is an error if all are NaN.
Array argmin(const Array& x, OptionalAxis axis = {}, bool keepdims = false);
Array argmax(const Array& x, OptionalAxis axis = {}, bool keepdims = false);
Array nanargmin(const Array& x, OptionalAxis axis = {}, bool keepdims = false);
Array nanargmax(const Array& x, OptionalAxis axis = {}, bool keepdims = false);

/// Any number but 0 is true, and so is NaN. The count is int64.
Array any(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array all(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array count_nonzero(const Array& x, const Axes& axes = {}, bool keepdims = false);

/// sum(conj(a) * b) along an axis of each. The other axes broadcast.
Array vecdot(const Array& a, const Array& b, std::int64_t axis = -1);

}  // namespace treadle
