#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::passes {

inline Value<> as_bits(const Value<>& value) { return bitcast(value, bits_type(value.type())); }
inline std::uint64_t sign_bit(DType type) { return 1ULL << (bits_of(type) - 1); }

}  // namespace treadle::passes
