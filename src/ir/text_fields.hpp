// How the .tir format spells a function's fields. The writer and the reader share it.
#pragma once

#include <span>

#include "treadle/ir/function.hpp"

namespace treadle::ir {

inline constexpr unsigned text_version = 2;

inline constexpr std::array<std::string_view, 3> argument_kind_names = {"scalar", "buffer", "tensor"};
inline constexpr std::array<std::string_view, 3> bounds_names = {"checked", "unchecked", "clipped"};
inline constexpr std::array<std::string_view, 4> space_names = {"buffer", "shared", "local", "table"};
inline constexpr std::array<std::string_view, 8> origin_names = {
    "argument", "size", "start", "extent", "grid_side", "first_workgroup", "end_workgroup", "zero"};

/// What an operation's immediate is.
enum class Field : std::uint8_t { None, Bits, Number, Type, Parameter, Memory, Message, Choice };
Field field_of(Op op);

/// The words for the values of a Field::Choice. The first is the default.
std::span<const std::string_view> choices_of(Op op);

/// The shortest text that gives the same bits again. A NaN is its bits in hexadecimal.
std::string number_text(Scalar number);
/// Nothing if the text is no number, or is outside the type's range.
std::optional<Scalar> number_from(std::string_view text, DType type);

/// Between double quotes and in printable ASCII, so that no editor changes its meaning.
std::string quoted_text(std::string_view bytes);

}  // namespace treadle::ir
