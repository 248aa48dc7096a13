// More of NumPy's new arrays: scales, grids of indices, and histograms over a grid.
#pragma once

#include "treadle/ops/creation.hpp"

namespace treadle {

/// base ** linspace(), along a new axis.
Array logspace(const Array& start, const Array& stop, std::int64_t count = 50, bool endpoint = true,
               const Array& base = 10.0, OptionalType type = {}, std::int64_t axis = 0, const Place& place = {});
/// A geometric series with exactly those ends. It waits to check that neither is 0.
Array geomspace(const Array& start, const Array& stop, std::int64_t count = 50, bool endpoint = true,
                OptionalType type = {}, std::int64_t axis = 0, const Place& place = {});
/// A row of the first powers of each item, by default as many as there are items, and the highest first.
Array vander(const Array& x, std::optional<std::int64_t> columns = {}, bool increasing = false);

/// The rows and the columns of the items on and below, or on and above, diagonal `k` of a matrix.
std::vector<Array> tril_indices(std::int64_t rows, std::int64_t k = 0, std::optional<std::int64_t> columns = {},
                                const Place& place = {});
std::vector<Array> triu_indices(std::int64_t rows, std::int64_t k = 0, std::optional<std::int64_t> columns = {},
                                const Place& place = {});

/// The counts, in the default float, and then the edges along each axis. There is a vector of coordinates, `bins` as
/// for histogram() and perhaps a range for each axis.
std::vector<Array> histogramdd(const std::vector<Array>& coordinates, const std::vector<Array>& bins,
                               const std::vector<std::optional<std::vector<double>>>& ranges,
                               const std::optional<Array>& weights = {}, bool density = false);

}  // namespace treadle
