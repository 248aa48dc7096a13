// Small pieces that primitives put between a caller's source or sink and their kernels.
#pragma once

#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/source.hpp"

namespace treadle::primitives {

/// The source's reader, giving the identity in place of each item that is dropped.
Function masked_reader(const Source& source, const TypedMonoid& op);

/// What a sink's writer takes: the rank, the index, the input and the result.
std::vector<DType> writer_inputs(const std::vector<DType>& input, const std::vector<DType>& result);

/// The 32-bit registers that hold a tuple, and at least 1. Bools pack, and by default do not count.
unsigned register_words(const std::vector<DType>& types, unsigned words_a_bool = 0);

/// The bytes that a tuple takes in buffers.
unsigned item_bytes(const std::vector<DType>& types);

/// For Function::cached(): of a function of those types, of one that wraps others, or of one that captures `columns`.
Digest key_of(std::string_view name, const std::vector<DType>& types);
Digest key_of(std::string_view name, const Function& inner);
std::pair<Digest, Arguments> key_of(std::string_view name, const std::vector<Buffer<>>& columns);
std::pair<Digest, Arguments> key_of(std::string_view name, const std::vector<Function>& inners);

/// Stores each value in its column. The caller promises that the place is in range.
void store_item(const std::vector<Buffer<>>& columns, const Value<>& place, const Tuple& item);

/// A stand-in for the items that a reduction gives its sink.
Source stand_in(std::uint64_t count, const std::vector<DType>& types);

/// Whether a function is so long that a copy for each of a thread's items would be slow to compile, and gain nothing.
inline bool is_long(const Function& function) { return function.size() > 40; }

/// Whether so much arithmetic hides any load, and even the copies for one run would be slow to compile.
inline bool is_very_long(const Function& function) { return function.size() > 450; }

}  // namespace treadle::primitives
