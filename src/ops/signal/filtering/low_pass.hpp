// The two low-pass designs that resampling uses by default. Both are made on the host.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace treadle::ops {

/// order + 1 taps that sum to 1, and pass one part in `rate` of the band. The window is one of get_window()'s.
std::vector<double> windowed_sinc(std::int64_t order, std::int64_t rate, std::string_view window,
                                  const std::vector<double>& parameters);

/// The second-order sections of a Chebyshev filter of the first type. The ripple is in dB, and the cutoff a share of
/// the band.
std::vector<double> chebyshev_sections(std::int64_t order, double ripple, double cutoff);

}  // namespace treadle::ops
