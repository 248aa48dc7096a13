#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/primitives.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::bytes {

std::pair<Array, Array> extract(const Array& data, const Array& start, const Array& end) {
  require_bytes("extract", data);
  if (!is_integer(start.dtype().part) || !is_integer(end.dtype().part)) {
    throw TypeError("extract: starts and ends are integers");
  }
  if (start.ndim() != 1 || start.shape() != end.shape()) {
    throw ArgumentError(concat("extract: takes two lists of one length, not the shapes ", shape_text(start.shape()),
                               " and ", shape_text(end.shape())));
  }
  const Array first = astype(start, int64);
  const Array last = astype(end, int64);
  if (any((first < 0) | (last < first) | (last > data.size())).item<bool>()) {
    throw IndexError(concat("extract: a stretch runs backwards, or leaves the ", data.size(), " bytes"));
  }
  const Array lengths = last - first;
  const Array ends = cumsum(lengths);
  const Array shifts = repeat(last - ends, lengths);
  return {take(data, shifts + arange(0, shifts.size(), 1, int64, data.place()), 0),
          concatenate({zeros({1}, int64, data.place()), ends})};
}

}  // namespace treadle::bytes
