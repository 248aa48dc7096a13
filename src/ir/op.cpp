#include "treadle/ir/op.hpp"

#include <array>

namespace treadle::ir {
namespace {

constexpr OpInfo leaf(std::string_view name) { return {name, OpKind::Leaf, 0}; }
constexpr OpInfo arithmetic(std::string_view name, std::uint8_t operands, Domain domain) {
  return {name, OpKind::Arithmetic, operands, domain};
}
constexpr OpInfo commuting(std::string_view name, Domain domain) {
  return {name, OpKind::Arithmetic, 2, domain, true, true};
}
constexpr OpInfo statement(std::string_view name, OpKind kind, std::uint8_t operands) {
  return {name, kind, operands, Domain::Anything, false};
}
constexpr OpInfo with_more(OpInfo info) {
  info.takes_more = true;
  return info;
}

using enum Domain;

// In the order of the enumeration.
constexpr std::array op_table = {
    leaf("constant"),
    leaf("parameter"),
    leaf("input"),
    leaf("size"),
    leaf("local_index"),
    leaf("workgroup_size"),
    leaf("workgroup_index"),
    leaf("global_index"),
    leaf("extent"),
    leaf("grid_side"),
    leaf("subgroup_size"),
    leaf("subgroup_lane"),
    leaf("dispatch_index"),
    leaf("dispatch_size"),
    arithmetic("negate", 1, Numbers),
    arithmetic("not", 1, Bits),
    arithmetic("abs", 1, Numbers),
    arithmetic("sqrt", 1, Floats),
    arithmetic("floor", 1, Floats),
    arithmetic("ceil", 1, Floats),
    arithmetic("trunc", 1, Floats),
    arithmetic("rint", 1, Floats),
    arithmetic("popcount", 1, Integers),
    arithmetic("leading_zeros", 1, Integers),
    arithmetic("trailing_zeros", 1, Integers),
    arithmetic("reverse_bits", 1, Integers),
    arithmetic("opaque", 1, Numbers),
    arithmetic("cast", 1, Anything),
    arithmetic("bitcast", 1, Numbers),
    arithmetic("position", 1, Integers),
    arithmetic("half_to_float", 1, Integers),
    arithmetic("float_to_half", 1, F32),
    arithmetic("floats_to_halves", 2, F32),
    arithmetic("floats_to_bfloats", 2, F32),
    commuting("add", Numbers),
    arithmetic("subtract", 2, Numbers),
    commuting("multiply", Numbers),
    arithmetic("divide", 2, Numbers),
    arithmetic("remainder", 2, Integers),
    commuting("multiply_high", Integers),
    commuting("min", Numbers),
    commuting("max", Numbers),
    commuting("and", Bits),
    commuting("or", Bits),
    commuting("xor", Bits),
    arithmetic("shift_left", 2, Integers),
    arithmetic("shift_right", 2, Integers),
    commuting("equal", Anything),
    commuting("not_equal", Anything),
    arithmetic("less", 2, Numbers),
    arithmetic("less_equal", 2, Numbers),
    arithmetic("multiply_add", 3, Floats),
    arithmetic("select", 3, Anything),
    arithmetic("fast_sin", 1, F32),
    arithmetic("fast_cos", 1, F32),
    arithmetic("fast_exp", 1, F32),
    arithmetic("fast_exp2", 1, F32),
    arithmetic("fast_log", 1, F32),
    arithmetic("fast_log2", 1, F32),
    arithmetic("fast_tanh", 1, F32),
    arithmetic("fast_rsqrt", 1, F32),
    arithmetic("fast_pow", 2, F32),
    arithmetic("fast_divide", 2, F32),
    arithmetic("extract", 1, Anything),
    OpInfo{"variable", OpKind::Variable, 1},
    OpInfo{"read", OpKind::Variable, 1},
    statement("write", OpKind::Variable, 2),
    OpInfo{"load", OpKind::Access, 1},
    statement("store", OpKind::Access, 2),
    OpInfo{"matrix_load", OpKind::Access, 1},
    OpInfo{"matrix_load_transposed", OpKind::Access, 1},
    OpInfo{"address", OpKind::Access, 1},
    statement("copy_async", OpKind::Access, 3),
    statement("store_async", OpKind::Access, 2),
    OpInfo{"tile_place", OpKind::Access, 5},
    with_more(statement("tile_copy", OpKind::Access, 6)),
    OpInfo{"shared_address", OpKind::Access, 1},
    with_more({"tensor_map", OpKind::Access, 6}),
    with_more(statement("tensor_copy", OpKind::Access, 5)),
    statement("stage_barrier", OpKind::Access, 3),
    OpInfo{"cooperative_load", OpKind::Access, 3},
    statement("cooperative_store", OpKind::Access, 4),
    OpInfo{"load_uniform", OpKind::Access, 1},
    OpInfo{"atomic_load", OpKind::Access, 1},
    statement("atomic_store", OpKind::Access, 2),
    OpInfo{"atomic_add", OpKind::Access, 2},
    OpInfo{"atomic_min", OpKind::Access, 2},
    OpInfo{"atomic_max", OpKind::Access, 2},
    OpInfo{"atomic_and", OpKind::Access, 2},
    OpInfo{"atomic_or", OpKind::Access, 2},
    OpInfo{"atomic_xor", OpKind::Access, 2},
    OpInfo{"atomic_exchange", OpKind::Access, 2},
    OpInfo{"atomic_compare_exchange", OpKind::Access, 3},
    OpInfo{"shuffle", OpKind::Collective, 2},
    OpInfo{"ballot", OpKind::Collective, 1},
    OpInfo{"match", OpKind::Collective, 1},
    OpInfo{"matrix_multiply_add", OpKind::Collective, 16},
    with_more({"tile_multiply_add", OpKind::Collective, 5}),
    with_more({"start_pipeline", OpKind::Collective, 1}),
    statement("commit_stage", OpKind::Collective, 1),
    statement("take_stage", OpKind::Collective, 1),
    with_more({"warpgroup_multiply_add", OpKind::Collective, 2}),
    statement("async_fence", OpKind::Collective, 0),
    with_more({"cooperative_matrix", OpKind::Collective, 0}),
    OpInfo{"cooperative_multiply_add", OpKind::Collective, 3},
    OpInfo{"cooperative_items", OpKind::Collective, 1},
    statement("barrier", OpKind::Collective, 0),
    statement("if_", OpKind::Control, 1),
    statement("loop_", OpKind::Control, 0),
    OpInfo{"for_", OpKind::Control, 3},
    statement("break_", OpKind::Control, 0),
    statement("continue_", OpKind::Control, 0),
    statement("return_", OpKind::Control, 0),
    statement("commit_copies", OpKind::Control, 0),
    statement("wait_for_copies", OpKind::Control, 0),
    statement("print", OpKind::Control, 0),
    statement("fail", OpKind::Control, 0),
};
static_assert(op_table.size() == static_cast<std::size_t>(Op::Fail) + 1);

}  // namespace

const OpInfo& info(Op op) { return op_table[static_cast<std::size_t>(op)]; }

Op arithmetic_of(Op atomic) {
  constexpr std::array ops = {Op::Add, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
  return ops.at(static_cast<std::size_t>(atomic) - static_cast<std::size_t>(Op::AtomicAdd));
}

}  // namespace treadle::ir
