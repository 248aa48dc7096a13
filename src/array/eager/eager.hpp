// Small work, which runs at once and bypasses the graph.
//
// Recording, scheduling and launching cost about ten microseconds a statement, which fusion repays only on thousands of
// items. Below that, an operation calls a compiled loop over its operands' memory, as NumPy does. Each function here
// gives nothing, and has no effect, unless its work is small and all its operands are at hand. The caller then
// records the work. On the host that is always tried, and on another device only in a loop: see device_loops.hpp.
//
// An operand that is still pending is evaluated first if all the work behind it is small too. So a loop returns to this
// path after a step that has no eager form, such as a scan.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {
class Base;
}

namespace treadle::lazy::eager {

/// The operands broadcast to the shape. A result with no axes is a Constant. The caller holds the graph's lock.
NodePtr map(const std::shared_ptr<const TracedFormula>& formula, std::span<const Array> operands, ItemType type,
            const SharedShape& shape, const Place& place);

/// As a Reduction, with results of the shape `kept`.
std::vector<Array> reduce(const std::vector<Array>& arrays, const Axis& axis, const Monoid& op, const Shape& kept);

/// The product of vectors or matrices of one type, if their shapes align.
std::optional<Array> product(const Array& a, const Array& b);

/// As at_positions() and where_true().
NodePtr gather(Node& items, Node& positions, const Place& place);
NodePtr select(Node& items, Node& mask, const Place& place);

/// As Array::read().
bool read(Node& node, std::span<std::byte> items);
/// As Array::known_range(). The caller holds the graph's lock, as for all that follow.
std::optional<IntegerRange> range_of(Node& node);

/// In a loop on a device: a range that holds its integers, which is that of all the array that it is a view of.
std::optional<IntegerRange> bounds_in_loop(Node& node);

/// After the host has read the node from its device. If it keeps waiting for single numbers, item() makes copies.
void note_read(const Node& node);

/// The base's item at a position.
std::optional<HostNumber> item(Base& base, std::int64_t position);

/// As write_strided().
bool write(Array& base, const ArrayLayout& layout, const Array& values);
/// As ArrayRef::scatter(), where the last value for a position wins.
bool scatter(Base& base, const Array& positions, const Array& values);

/// Before so many of the base's items are read or written. Once small accesses have cost as much as bringing all of the
/// base to the host would, it does that.
void note_access(Base& base, std::int64_t items);

/// For Growth::is_small, of a node that is being recorded.
bool is_small_work(const Node& node);

}  // namespace treadle::lazy::eager
