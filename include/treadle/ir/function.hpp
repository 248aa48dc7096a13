// The intermediate form: typed SSA values in nested blocks. Every value is a scalar, except that a load, a ballot
// or a matrix product may have several lanes, which Extract takes apart. What changes over time lives in a Variable or
// in memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "treadle/base/digest.hpp"
#include "treadle/base/where.hpp"
#include "treadle/ir/op.hpp"
#include "treadle/ir/scalar.hpp"

namespace treadle::ir {

/// A node's position in Function::nodes. It also names the node's value.
using Id = std::uint32_t;
/// Nodes that run in this order.
using Block = std::vector<Id>;

/// One operation. Op says what its `immediate`, operands and blocks are.
struct Node {
  Op op = Op::Constant;
  DType type = DType::U32;          ///< Of the result, or of the values stored.
  std::uint16_t lanes = 1;          ///< How many values it gives or stores.
  Bounds bounds = Bounds::Checked;  ///< Of an access.
  std::uint64_t immediate = 0;
  std::vector<Id> operands{};
  std::vector<Block> blocks{};
  Where where{};

  bool rounds() const { return may_round(op) && is_float(type); }
  bool is_relaxed() const { return rounds() && static_cast<Evaluation>(immediate) == Evaluation::Relaxed; }
};

/// Where a Memory lives.
enum class Space : std::uint8_t {
  Buffer,  ///< An argument.
  Shared,  ///< One copy a workgroup.
  Local,   ///< One copy a thread.
  Table,   ///< Constants.
};

/// An array that nodes access by index. An access covers `lanes` items from an index that is a multiple of their
/// number. One of type u32 on memory of another type sees the bytes of the items it covers as words.
struct Memory {
  Space space = Space::Buffer;
  DType type = DType::U32;
  std::uint64_t count = 0;            ///< Items, except in a buffer.
  std::uint32_t argument = 0;         ///< A buffer's position among the launch's buffers, or its binding.
  bool aliased = true;                ///< Whether another argument may write a buffer's items or see its writes.
  std::vector<std::uint64_t> data{};  ///< A table's bits.
  std::string name{};                 ///< Of a buffer's argument, if source can use it. Lowering fills it in.
};

/// Where the runtime finds a parameter's value.
enum class Origin : std::uint8_t {
  Argument,        ///< Scalar `argument` of the launch.
  BufferSize,      ///< Of buffer `argument`, in items.
  BufferStart,     ///< The position of that buffer's item 0 in its first binding, modulo 2^64.
  Extent,          ///< The launch's count, or its capacity.
  GridSide,        ///< The same along axis `argument`.
  FirstWorkgroup,  ///< The dispatch's range of the launch's workgroups.
  EndWorkgroup,    ///< One past its last.
  Zero,            ///< Always 0, which the driver's compiler cannot know.
};

/// A number that each dispatch supplies, the same in every thread.
struct Parameter {
  DType type = DType::U32;
  Origin origin = Origin::Argument;
  std::uint32_t argument = 0;
  bool upper_half = false;  ///< Of a 64-bit value that was split in two.

  bool operator==(const Parameter&) const = default;
};

/// One argument that a launch gives. It takes the kernel's next buffer or its next scalar; a tensor takes a buffer and
/// then, as scalars, a UIndex offset and a UIndex size and an i64 stride for each axis.
struct Argument {
  enum class Kind : std::uint8_t { Scalar, Buffer, Tensor };

  Kind kind = Kind::Scalar;
  DType type = DType::U32;
  std::uint32_t rank = 0;  ///< Of a tensor.
  std::string record{};    ///< For a buffer of structs, their C++ name. `type` is then that of their pieces.
  std::string name{};      ///< For errors and generated source. It may be empty.

  /// Of the scalars that it takes, in order. A buffer takes none.
  std::vector<DType> scalar_types() const;
};

/// Along x, y and z.
using Sides = std::array<std::uint64_t, 3>;

/// What a function has apart from its code.
struct Declarations {
  std::string name;
  std::uint32_t workgroup_size = 1;   ///< In threads.
  std::uint64_t workgroup_items = 1;  ///< How many of the launch's items one workgroup covers.
  std::uint32_t residents = 0;        ///< See Workgroup::residents.
  std::uint32_t workgroup_rows = 1;   ///< Its threads along y and z. The rest lie along x.
  std::uint32_t workgroup_layers = 1;
  bool exact_count = false;           ///< Whether the threads past the launch's count or grid skip the body.
  std::vector<Argument> signature{};  ///< What a launch gives. Captured buffers and Params are not in it.
  std::vector<Memory> memories{};
  std::vector<Parameter> parameters{};
  std::vector<std::string> messages{};  ///< Of Fail and Print nodes.

  /// In threads.
  Sides workgroup_shape() const {
    return {workgroup_size / (workgroup_rows * workgroup_layers), workgroup_rows, workgroup_layers};
  }
  /// How much of a launch's grid one workgroup covers.
  Sides workgroup_cover() const {
    return {workgroup_items / (std::uint64_t{workgroup_rows} * workgroup_layers), workgroup_rows, workgroup_layers};
  }
};

/// A kernel, or a function with inputs and results that is inlined into one.
struct Function : Declarations {
  std::vector<Node> nodes;  ///< In program order: a node comes before the nodes of its blocks.
  Block body;               ///< The outermost block.
  std::vector<Id> results;  ///< A kernel has none.

  /// These two check nothing: the node exists, and the second's is_access().
  const Node& operator[](Id id) const { return nodes[id]; }
  const Memory& memory_of(const Node& access) const { return memories[access.immediate]; }
  /// Its number if the node is a Constant. Nothing is folded.
  std::optional<Scalar> constant(Id id) const;

  /// How many of its memory's items an access covers.
  unsigned items_of(const Node& access) const;

  /// Whether `test` holds for the node or for any node nested in it.
  template <class Test>
  bool contains(Id id, const Test& test) const {
    if (test(nodes[id])) return true;
    for (const Block& block : nodes[id].blocks) {
      for (const Id inner : block) {
        if (contains(inner, test)) return true;
      }
    }
    return false;
  }

  /// Whether it holds for any node at any depth.
  template <class Test>
  bool any_node(const Test& test) const {
    for (const Node& node : nodes) {  // NOLINT(readability-use-anyofallof): <algorithm> would slow users' builds.
      if (test(node)) return true;
    }
    return false;
  }

  /// Whether the node is or holds a Break or Continue of a loop around it.
  bool jumps_out(Id id) const;
};

/// The type that memory of `type` is loaded and stored as: bools are bytes.
constexpr DType stored_type(DType type) { return type == DType::Bool ? DType::U8 : type; }

/// How the code uses one memory.
struct MemoryUse {
  bool read = false;
  bool written = false;
  bool atomic = false;
  bool wide = false;  ///< Some access covers several items.

  bool any() const { return read || written; }
};
/// One for each of Function::memories.
std::vector<MemoryUse> memory_uses(const Function& function);

/// The size of all the arrays in a space, each rounded up to 16 bytes.
std::uint64_t bytes_in(const Function& function, Space space);
/// One array's part of that.
inline std::uint64_t padded_bytes(const Memory& array) { return (array.count * size_of(array.type) + 15) / 16 * 16; }

/// A hash of the structure, without the name and the source lines.
Digest digest_of(const Function& function);

/// The nonzero error word that stands for a message.
std::uint32_t error_code(const std::string& message);

/// The function in the .tir format of docs/reference/tir.md.
std::string to_text(const Function& function);
/// As that format spells them.
std::string_view name_of(Space space);
std::string_view name_of(Origin origin);
using treadle::name_of;

/// Checks every rule of form, type and scope. Throws KernelError with the line of the first node that breaks one.
void verify(const Function& function);

}  // namespace treadle::ir
