// The kernel that runs a table of eager operations, one after another, in one workgroup.
//
// A statement is these u32 words, padded to a multiple of four:
//
//     its form's label | its number of words << 16,  log2 of the lanes of a row,  its rows,  each side but the first,
//     for each operand:  its first item (two words), a stride for each axis,
//     any numbers that its operands point at.
//
// The kernel sees all of the device's memory as one buffer, so that a form does not depend on which arrays it is used
// with. An operand's first item is its position in that buffer. The table's first word says where the table ends.
#pragma once

#include "array/eager/row.hpp"
#include "treadle/runtime/kernel.hpp"

namespace treadle::lazy::eager {

/// What the statements that differ only in their numbers share.
struct StatementForm {
  RowBody body;
  std::vector<ItemType> operands;
  std::size_t axes;
};

inline constexpr std::uint32_t first_statement_word = 4;

/// A form's label is its position among `forms`.
Kernel statement_kernel(std::span<const StatementForm* const> forms, const Buffer<std::uint32_t>& table,
                        const Buffer<>& all_memory, std::uint32_t threads);

}  // namespace treadle::lazy::eager
