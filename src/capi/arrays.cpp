// The calls on one array or a few, other than transfers and operations.
#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "capi/handles.hpp"
#include "capi/status.hpp"
#include "capi/type_codes.hpp"
#include "treadle/array/evaluate.hpp"

namespace treadle::capi {

extern "C" {

treadle_status treadle_describe(treadle_array array, treadle_dtype* dtype, size_t* ndim) {
  return guarded([&] {
    const Array value = array_of(array, "treadle_describe");
    if (dtype != nullptr) *dtype = code_of_type(value.dtype());
    if (ndim != nullptr) *ndim = value.ndim();
  });
}

treadle_status treadle_shape(treadle_array array, int64_t* shape, size_t room) {
  return guarded([&] {
    const Array value = array_of(array, "treadle_shape");
    require(shape, "treadle_shape", "the shape", value.ndim());
    if (room < value.ndim()) {
      throw ArgumentError(concat("treadle_shape: the array has ", value.ndim(), " axes, and there is room for ", room));
    }
    // The pass that makes a counted array also counts it, and its items are likely to be wanted next.
    if (value.is_counted()) eval(value);
    std::ranges::copy(value.shape(), shape);
  });
}

treadle_status treadle_copy(treadle_array array, treadle_array* copy) {
  return guarded([&] {
    require(copy, "treadle_copy", "the copy");
    *copy = make_handle(array_of(array, "treadle_copy"));
  });
}

treadle_status treadle_release(treadle_array array) {
  return guarded([&] {
    if (array.id != 0 && !end_handle(array)) refuse_handle(array, "treadle_release");
  });
}

treadle_status treadle_evaluate(const treadle_array* arrays, size_t count) {
  return guarded([&] {
    require(arrays, "treadle_evaluate", "the arrays", count);
    eval(map_list(std::span(arrays, count), [](treadle_array array) { return array_of(array, "treadle_evaluate"); }));
  });
}

treadle_status treadle_synchronize() { return guarded(synchronize); }

}  // extern "C"

}  // namespace treadle::capi
