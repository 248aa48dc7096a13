#include "treadle/runtime/kernel.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/standalone.hpp"
#include "lang/trace.hpp"
#include "passes/passes.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/count.hpp"

namespace treadle {
namespace {

/// scale * global_index() + offset
struct Affine {
  std::uint64_t scale = 0;
  std::uint64_t offset = 0;
};

std::optional<Affine> as_affine(const ir::Function& code, ir::Id id, unsigned depth = 0) {
  constexpr std::uint64_t largest = 1 << 24;
  const ir::Node& node = code[id];
  if (node.op == ir::Op::GlobalIndex) return Affine{1, 0};
  if (node.op == ir::Op::Position) return as_affine(code, node.operands[0], depth);
  if (node.op == ir::Op::Constant && node.immediate < largest) return Affine{0, node.immediate};
  if (depth > 4 || (node.op != ir::Op::Add && node.op != ir::Op::Multiply && node.op != ir::Op::And)) return {};
  const auto a = as_affine(code, node.operands[0], depth + 1);
  if (a && node.op == ir::Op::And) {
    // The mask that aligns a run changes nothing in an index that is aligned already.
    const ir::Node& mask = code[node.operands[1]];
    const auto cleared = mask.op == ir::Op::Not ? code.constant(mask.operands[0]) : std::nullopt;
    const bool aligned =
        cleared && std::has_single_bit(cleared->bits + 1) && ((a->scale | a->offset) & cleared->bits) == 0;
    return aligned ? a : std::nullopt;
  }
  const auto b = as_affine(code, node.operands[1], depth + 1);
  if (!a || !b || (node.op == ir::Op::Multiply && a->scale != 0 && b->scale != 0)) return {};
  const Affine result = node.op == ir::Op::Add
                            ? Affine{a->scale + b->scale, a->offset + b->offset}
                            : Affine{a->scale * b->offset + b->scale * a->offset, a->offset * b->offset};
  return result.scale < largest && result.offset < largest ? std::optional(result) : std::nullopt;
}

std::vector<Footprint> infer_footprints(const ir::Function& code, std::size_t buffers) {
  std::vector<Footprint> footprints(buffers);
  std::vector<bool> seen(buffers);
  for (const ir::Node& node : code.nodes) {
    if (!ir::is_access(node.op) || code.memory_of(node).space != ir::Space::Buffer) continue;
    const std::uint32_t argument = code.memory_of(node).argument;
    const Affine index = as_affine(code, node.operands[0]).value_or(Affine());
    const Footprint own = {index.scale * code.workgroup_size,
                           index.scale * (code.workgroup_size - 1) + index.offset + code.items_of(node)};
    footprints[argument] = seen[argument] ? merged(footprints[argument], own) : own;
    seen[argument] = true;
  }
  return footprints;
}

// Masks and small negative numbers mean the same at either width.
bool is_wide_constant(const ir::Node& node) {
  return node.op == ir::Op::Constant && node.type == DType::UIndex && node.immediate >> 32 != 0 &&
         ~node.immediate >> 31 != 0;
}

// Compiled code holds the names, for its errors.
Digest digest_with_names(const ir::Function& code) {
  Digest digest = ir::digest_of(code).add(code.name);
  for (const ir::Argument& argument : code.signature) digest.add(argument.name);
  return digest;
}

bool cooperates(const ir::Function& code) {
  return std::ranges::count(code.memories, ir::Space::Shared, &ir::Memory::space) != 0 ||
         code.any_node([](const ir::Node& node) { return ir::info(node.op).kind == ir::OpKind::Collective; });
}

void check_workgroup(const ir::Declarations& kernel) {
  if (const auto fault = ir::workgroup_fault(kernel)) throw ArgumentError(concat("kernel ", kernel.name, ": ", *fault));
}

}  // namespace

Footprint merged(const Footprint& a, const Footprint& b) {
  return a.step == b.step ? Footprint{a.step, std::max(a.reach, b.reach), std::max(a.before, b.before)} : Footprint();
}

Workgroup Workgroup::of_shape(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  if (std::max({x, y, z}) > 1024 || x * y * z > 1024) {
    throw ArgumentError(concat("a workgroup has 1 to 1024 threads, not ", x, " x ", y, " x ", z));
  }
  return {.threads = x * y * z, .rows = y, .layers = z};
}

Kernel::Kernel(Arguments known, std::string name, const Workgroup& workgroup, const Body& body) {
  const bool lends_arguments = !known.buffers.empty();
  ir::Function code;
  Arguments arguments;
  {
    Trace trace({.name = std::move(name),
                 .workgroup_size = workgroup.threads,
                 .workgroup_items = workgroup.items == 0 ? workgroup.threads : workgroup.items,
                 .residents = workgroup.residents,
                 .workgroup_rows = workgroup.rows,
                 .workgroup_layers = workgroup.layers},
                std::move(known));
    check_workgroup(trace.function);
    trace.most_levels = ir::most_levels;
    trace.checks_assignments = true;
    body();
    code = std::move(trace.function);
    code.exact_count = workgroup.items == 0 && workgroup.threads > 1 && !cooperates(code);
    arguments = std::move(trace.arguments);
  }
  // A kernel that is kept for later calls must not keep this call's memory.
  for (BufferRange& buffer : arguments.buffers) {
    if (lends_arguments) buffer.allocation = nullptr;
  }
  adopt(std::move(code), std::move(arguments));
}

Kernel::Kernel(ir::Function code) {
  check_workgroup(code);
  ir::check_standalone(code);
  Arguments declared;
  for (const ir::Argument& argument : code.signature) {
    if (argument.kind != ir::Argument::Kind::Scalar)
      declared.buffers.push_back({.allocation = nullptr, .type = argument.type});
    for (const DType type : argument.scalar_types()) declared.scalars.emplace_back(Scalar(type, 0));
  }
  adopt(std::move(code), std::move(declared));
}

void Kernel::adopt(ir::Function code, Arguments arguments) {
  ir::verify(code);
  passes::check_uniformity(code);
  if (code.exact_count && cooperates(code)) {
    throw KernelError(concat("kernel ", code.name, ": its threads cooperate, so it cannot have exact_count"));
  }

  auto traced = std::make_shared<Traced>();
  traced->arguments = std::move(arguments);
  traced->digest = digest_with_names(code);
  traced->footprints = infer_footprints(code, traced->arguments.buffers.size());
  traced->has_wide_constant = code.any_node(is_wide_constant);
  traced->narrows_indices = passes::has_signed_positions(code);
  traced->prints = code.any_node([](const ir::Node& node) { return node.op == ir::Op::Print; });
  traced->uses.resize(traced->arguments.buffers.size());
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(code);
  for (std::size_t k = 0; k < uses.size(); ++k) {
    if (code.memories[k].space == ir::Space::Buffer) traced->uses[code.memories[k].argument] = uses[k];
  }
  traced->code = std::move(code);
  traced_ = std::move(traced);
}

Kernel Kernel::with_names(const std::vector<std::string>& names) const {
  auto traced = std::make_shared<Traced>(*traced_);
  std::vector<ir::Argument>& signature = traced->code.signature;
  if (names.size() != signature.size()) {
    throw ArgumentError(
        concat(code().name, ": takes ", signature.size(), " arguments, so not ", names.size(), " names"));
  }
  for (std::size_t k = 0; k < names.size(); ++k) signature[k].name = names[k];
  traced->digest = digest_with_names(traced->code);
  Kernel named = *this;
  named.traced_ = std::move(traced);
  return named;
}

Grid Kernel::workgroups(std::uint64_t x, std::uint64_t y, std::uint64_t z) const {
  const ir::Sides cover = code().workgroup_cover();
  Grid grid;
  if (__builtin_mul_overflow(x, cover[0], &grid.x) || __builtin_mul_overflow(y, cover[1], &grid.y) ||
      __builtin_mul_overflow(z, cover[2], &grid.z)) {
    throw ArgumentError(concat(code().name, ": ", x, " x ", y, " x ", z, " workgroups are too many"));
  }
  return grid;
}

const ir::Function& Kernel::code() const { return traced_->code; }

}  // namespace treadle
