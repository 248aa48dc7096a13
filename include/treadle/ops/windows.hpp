// SciPy's windows. A symmetric one is for filter design, and a periodic one for spectral analysis. With no type they
// have the place's default float.
#pragma once

#include "treadle/ops/creation.hpp"

namespace treadle::signal::windows {

/// `symmetric` is SciPy's `sym`. Unlike get_window(), the named windows are symmetric by default.
struct Options {
  bool symmetric = true;
  OptionalType type{};
  Place place{};
};

/// One of those below by its name, with its parameters. The name may end in "_periodic" or "_symmetric", which
/// overrides `periodic`.
Array get_window(std::string_view name, const std::vector<double>& parameters, std::int64_t length,
                 bool periodic = true, OptionalType type = {}, const Place& place = {});

Array boxcar(std::int64_t length, const Options& options = {});
Array hann(std::int64_t length, const Options& options = {});
Array hamming(std::int64_t length, const Options& options = {});
Array blackman(std::int64_t length, const Options& options = {});
Array bartlett(std::int64_t length, const Options& options = {});
Array kaiser(std::int64_t length, double beta, const Options& options = {});
/// Flat, with `alpha` of its length in two tapers.
Array tukey(std::int64_t length, double alpha = 0.5, const Options& options = {});
/// The sum over k of weights[k] * cos(k * angle), where the angle runs from -pi to pi across the window.
Array general_cosine(std::int64_t length, const std::vector<double>& weights, const Options& options = {});

}  // namespace treadle::signal::windows
