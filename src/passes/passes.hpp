// The compiler's passes, one a file, in the order that lower() runs them.
#pragma once

#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// Proves that whole workgroups reach each barrier and whole subgroups each subgroup call, or throws KernelError with
/// the line of the call and of the branch at fault.
void check_uniformity(const ir::Function& kernel);
/// For each node of a function that has no Return: whether a whole workgroup reaches it together, and gets one value.
std::vector<bool> uniform_nodes(const ir::Function& function);

/// Replaces each Return by a flag that skips the rest, so that later passes can wrap the body and add code after it.
ir::Function lower_returns(const ir::Function& function);

/// Turns the products and pipelines of tiles into the fastest instructions that the target has for them.
ir::Function lower_tiles(ir::Function function, const Target& target, const Variant& variant);
/// Chooses how each tile lies in workgroup memory, to suit the instructions that read it.
ir::Function assign_tile_layouts(ir::Function function, const Target& target);

/// Puts the body of a kernel with an exact count under the test that the thread is within it.
ir::Function guard_count(ir::Function function);

/// Whether the kernel computes with signed positions, so that narrow_indices() has work to do.
bool has_signed_positions(const ir::Function& kernel);
/// Computes each i64 value, variable and loop counter in 32 bits if its range proves that it fits them, and gives each
/// access an unsigned index. No result changes.
ir::Function narrow_indices(ir::Function function, const Variant& variant);

/// Without tensor cores: loads a matrix item by item, and multiplies through workgroup memory.
ir::Function lower_matrices(ir::Function function, const Target& target);

/// Makes each asynchronous copy that the target cannot start a load and a store.
ir::Function lower_async_copies(ir::Function function, const Target& target, const Variant& variant);

/// Derives a workgroup's place in the launch from its place in one dispatch. When the count is on the device, a
/// bounded grid takes turns at the launch's workgroups until the count is reached.
ir::Function lower_grid(const ir::Function& function, const Target& target, const Variant& variant);

/// WGSL's uniformity analysis treats every load from a writable binding as non-uniform, even of an argument that only
/// shares the binding with a written one. If a barrier may depend on such a load, this passes it through workgroup
/// memory, whose uniform load the analysis accepts.
ir::Function broadcast_non_uniform_loads(ir::Function function, const Variant& variant);

/// Builds each Match from a ballot for each bit, unless the target has the instruction.
ir::Function lower_matches(const ir::Function& function, const Target& target);

/// Gives a target without approximations the accurate functions in their place. Settles shortcuts.
ir::Function lower_approximations(ir::Function function, const Target& target);

/// Fixes the width of UIndex and the sizes of workgroups, subgroups and arrays, and makes buffer sizes parameters.
ir::Function specialize(const ir::Function& function, const Target& target, const Variant& variant);

/// Folds constants, applies exact identities, decides comparisons from value ranges, forwards variables to their
/// reads, and drops branches that cannot be taken. Float arithmetic is only ever folded, never rearranged.
ir::Function simplify(const ir::Function& function);

/// Only folds constants and empties branches that cannot be taken. Even unoptimised WGSL needs that, since a constant
/// expression that overflows, or a constant index out of range, does not compile.
ir::Function fold_constants(const ir::Function& function);

/// Points each use of a repeated pure computation, or of a repeated load of unchanging memory, at the first.
void merge_common_subexpressions(ir::Function& function);

/// Removes the nodes, memories and parameters that no effect depends on.
void remove_dead_code(ir::Function& function);

/// Unrolls the outermost loops that have constant bounds and are small or ask for it. Returns whether it found any.
bool unroll_loops(ir::Function& function);

/// Marks as unchecked each access whose index a value range or an enclosing condition proves to be in range.
void remove_bounds_checks(ir::Function& function);

/// Holds a table of floats as their bits, since no dialect can spell NaN or infinity in an array's initializer. Does
/// the same for floats under atomics that the target lacks, which become loops of compare-exchange.
ir::Function hold_floats_as_bits(ir::Function function, const Target& target);

/// Leaves only accesses that the target has: single items, up to four aligned words, or a load of one
/// word where that helps to vectorise a loop.
ir::Function shape_accesses(const ir::Function& function, const Target& target, const Variant& variant);

/// Spells out the test of each access that is still checked.
ir::Function guard_accesses(const ir::Function& function);

/// Lets arrays in workgroup memory share storage when a barrier parts all uses of one from all uses of the other.
ir::Function reuse_shared_memory(ir::Function function);

/// For a driver that may choose subgroups anew for each kernel: fails unless they have the shape that was compiled for.
ir::Function check_subgroup_shape(ir::Function function, const Target& target);

/// Shuffles 32-bit words only, from a lane that is in range.
ir::Function lower_subgroups(const ir::Function& function, const Target& target);

/// For a device that silently cuts loops short: ends the kernel with a loop of two turns, and fails if it makes one.
ir::Function detect_cut_loops(const ir::Function& function, const Target& target);

/// Turns each Fail and Print into stores to the launch's report.
ir::Function lower_reports(ir::Function function, const Variant& variant);

/// Makes one thread do a workgroup's work: the code between barriers becomes loops over the threads, and values that
/// cross a barrier move to arrays.
ir::Function serialize_threads(const ir::Function& function);

/// Replaces typed buffers by WebGPU's bindings: arrays of words, each of one segment, shared by all that lie in it.
ir::Function bind_words(const ir::Function& function, const Target& target, const Variant& variant);

/// Where bindings are addresses: gives a buffer that spans several segments a memory for each, and branches to it.
ir::Function bind_segments(ir::Function function, const Target& target, const Variant& variant);

/// Passes every parameter as a u32 or, where the target takes them, a u64.
ir::Function pack_parameters(const ir::Function& function, const Target& target);

/// Does 8- and 16-bit arithmetic in 32 bits, and holds a narrow float as its bits. Narrow types remain only in loads,
/// stores and their casts, and without Instructions::narrow_memory not even there.
ir::Function widen_narrow_types(const ir::Function& function, const Target& target);

/// For the CPU: a u64 buffer whose items are only pairs of words becomes a buffer of those.
ir::Function split_word_pairs(ir::Function function);

/// For the CPU: cuts each inner loop into runs of iterations over which its positions are linear, so that divisions,
/// clamps and range tests of them are made once a run.
ir::Function split_loops(const ir::Function& function);

/// For a driver that reassociates and contracts float arithmetic: makes each result that is not relaxed opaque.
ir::Function keep_floats_as_written(const ir::Function& function);

/// Hides from the driver the bounds of integer comparisons and loops that it would get wrong.
ir::Function hide_bounds(const ir::Function& function);

/// Rounds a driver's approximate quotients and roots correctly, where multiply_add() is fused.
ir::Function refine_quotients(ir::Function function, const Target& target);

/// Negates signed integers in a way that the driver does not recognise.
ir::Function hide_negations(ir::Function function);

/// Keeps the driver from seeing how a word whose bits are reversed was made.
ir::Function hide_reversals(ir::Function function);

/// Extends an i32 to 64 bits with unsigned arithmetic.
ir::Function extend_signs_by_arithmetic(const ir::Function& function);

/// Builds the language's defined results from operations on which all targets agree. Afterwards no operation meets an
/// operand that a target leaves undefined, and every For steps by one.
ir::Function legalize_operations(const ir::Function& function, const Target& target);

/// For the CPU, on legalized code: multiplies by a reciprocal where a loop divides by a number that the workgroup
/// fixes. The result has unsigned MultiplyHigh, and casts of bools.
ir::Function reduce_invariant_divisions(ir::Function function);

/// Makes each Opaque real, and hides the zeros, repeats and special constants with which a driver would fold floats.
ir::Function prevent_float_folding(const ir::Function& function, const Target& target);

/// For a driver that ignores NaN and the sign of zero: tests for NaN in each comparison, and changes signs as bits.
ir::Function keep_special_floats(const ir::Function& function);

/// Hides the result of each conversion that rounds, so that the driver cannot cancel it against the next.
ir::Function hide_conversions(ir::Function function);

/// Scales both operands of an approximate division where the divisor's reciprocal would not be a normal number.
ir::Function scale_divisors(ir::Function function, const Target& target);

/// Builds Rint and Trunc of an f64 from operations that drivers get right.
ir::Function round_f64_by_arithmetic(ir::Function function);

/// Emulates 64-bit integers with pairs of words.
ir::Function lower_int64(const ir::Function& function);

/// For a driver that would compile the kernel again for each launch's parameters: adds to each a zero that it cannot
/// know before the kernel runs.
ir::Function hide_parameters(const ir::Function& function);

/// Moves pure work out of each loop in which it never changes, unless that would hold many registers. Nothing leaves
/// a branch.
ir::Function hoist_loop_invariants(ir::Function function);

}  // namespace treadle::passes
