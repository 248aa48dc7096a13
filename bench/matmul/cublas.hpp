#pragma once

#include <cstdint>
#include <vector>

/// The bits of f16 items.
using HalfBits = std::vector<std::uint16_t>;

/// Sets c = a * b for square row-major matrices, summed in f32, and gives the median seconds of one product.
double cublas_product(const HalfBits& a, const HalfBits& b, HalfBits& c, int side);
