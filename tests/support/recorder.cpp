#include "support/recorder.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/kernel_source.hpp"

namespace support {
namespace {

namespace td = treadle;

/// Named by content, so that equal sources share a file. Other processes may be writing the same one.
void keep_source(const td::ir::Function& lowered, const std::string& source, const char* extension) {
  const std::string name = td::concat(td::entry_point(lowered), "-", td::Digest().add(source).hex(), extension);
  const td::system::TemporaryFolder draft(*record_folder());
  td::system::write_file(draft.path() / name, source);
  std::filesystem::rename(draft.path() / name, *record_folder() / name);
}

void record_cuda(const td::ir::Function& kernel, td::Target target, const td::Variant& variant) {
  target = td::with_dialect(target, td::Dialect::Cuda);
  for (const bool has_tensor_cores : {true, false}) {
    target.has_tensor_cores = has_tensor_cores;
    const td::ir::Function lowered = td::lower(kernel, target, variant);
    keep_source(lowered, td::generate_source(lowered, target.dialect), has_tensor_cores ? ".cu" : ".before_sm80");
  }
  if (!kernel.any_node([](const td::ir::Node& node) { return node.op == td::ir::Op::TileProduct; })) return;
  target.has_tensor_cores = true;
  target.matrices = {.warpgroups = true, .fp8 = true};
  target.shared_bytes = 227 << 10;
  const td::ir::Function lowered = td::lower(kernel, target, variant);
  keep_source(lowered, td::generate_source(lowered, target.dialect), ".hopper");
}

void record_hip(const td::ir::Function& kernel, td::Target target, const td::Variant& variant) {
  target = td::with_dialect(target, td::Dialect::Hip);
  target.subgroup_size = 64;
  target.shared_bytes = td::typical_target(target.dialect).shared_bytes;
  const td::ir::Function lowered = td::lower(kernel, target, variant);
  keep_source(lowered, td::generate_source(lowered, target.dialect), ".hip");
}

// With the instructions and the subgroups that lavapipe lacks, since the validation layer has seen its own modules.
void record_spirv(const td::ir::Function& kernel, const td::Variant& variant) {
  td::Target target = {.dialect = td::Dialect::Spirv, .subgroup_size = 64, .shared_bytes = 64 << 10};
  target.instructions.half_conversions = true;
  target.instructions.buffer_float_adds = target.instructions.shared_float_adds = 8;
  const td::ir::Function lowered = td::lower(kernel, target, variant);
  keep_source(lowered, td::generate_source(lowered, target.dialect), ".spv");
}

/// The kernel with all that it captured turned into arguments, so that it can be saved.
td::ir::Function with_captures_as_arguments(td::ir::Function kernel) {
  using Kind = td::ir::Argument::Kind;
  std::vector<td::ir::Argument> buffers;
  std::vector<td::ir::Argument> scalars;
  const auto place = [](std::vector<td::ir::Argument>& list, Kind kind, std::size_t position, td::DType type) {
    list.resize(std::max(list.size(), position + 1), {kind});
    list[position].type = type;
  };
  for (const td::ir::Memory& memory : kernel.memories) {
    if (memory.space == td::ir::Space::Buffer) place(buffers, Kind::Buffer, memory.argument, memory.type);
  }
  for (const td::ir::Parameter& each : kernel.parameters) place(scalars, Kind::Scalar, each.argument, each.type);
  kernel.signature = td::joined(std::move(buffers), scalars);
  return kernel;
}

void expect_round_trip(const td::ir::Function& kernel) {
  const std::string text = td::Kernel(with_captures_as_arguments(kernel)).text();
  const td::Kernel loaded = td::Kernel::parse(text);
  EXPECT_TRUE(td::ir::digest_of(loaded.code()) == td::ir::digest_of(kernel) && loaded.text() == text)
      << "kernel " << kernel.name << " changes when it is saved and loaded";
}

/// A comment that holds, as JSON, the WebGPU limits that a pipeline of the kernel needs.
std::string needed_limits(const td::ir::Function& lowered) {
  const std::uint64_t shared_bytes = td::ir::bytes_in(lowered, td::ir::Space::Shared);
  const auto bindings = std::ranges::count(lowered.memories, td::ir::Space::Buffer, &td::ir::Memory::space);
  return td::concat(R"(// {"maxComputeWorkgroupSizeX": )", lowered.workgroup_size,
                    R"(, "maxComputeWorkgroupStorageSize": )", shared_bytes, R"(, "maxStorageBuffersPerShaderStage": )",
                    bindings, "}\n");
}

void record_wgsl(const td::ir::Function& kernel, td::Target target, const td::Variant& variant, bool subgroups_only) {
  const auto is_beyond_standard = [](const td::ir::Node& node) {
    return node.type == td::DType::F64 || (td::ir::is_atomic(node.op) && td::size_of(node.type) == 8);
  };
  target = td::with_dialect(target, td::Dialect::StandardWgsl);
  target.has_i64 = target.has_f64 = target.has_atomics64 = false;
  try {
    const td::ir::Function lowered = td::lower(kernel, target, variant);
    const std::string source = td::generate_source(lowered, target.dialect);
    if (subgroups_only && !source.starts_with("enable subgroups;")) return;
    keep_source(lowered, needed_limits(lowered) + source, ".wgsl");
  } catch (const td::UnsupportedError&) {
    if (!kernel.any_node(is_beyond_standard)) throw;
  }
}

}  // namespace

std::optional<std::filesystem::path>& record_folder() {
  static std::optional<std::filesystem::path> folder;
  return folder;
}

void record_kernels(const std::string& device, td::DeviceOptions& options) {
  if (!record_folder() || !(device == "interpreter" || device.starts_with("webgpu"))) return;
  options.on_compile = [device, own = options.on_compile](const auto& kernel, const auto& target, const auto& variant) {
    if (own) own(kernel, target, variant);
    try {
      if (device != "interpreter") return record_wgsl(kernel, target, variant, device != "webgpu_standard");
      expect_round_trip(kernel);
      record_cuda(kernel, target, variant);
      record_hip(kernel, target, variant);
      record_spirv(kernel, variant);
    } catch (const td::Error& error) {
      // If the device refuses the kernel too, this throws what the test would have seen.
      td::lower(kernel, target, variant);
      ADD_FAILURE() << "kernel " << kernel.name << " could not be recorded: " << error.what();
    }
  };
}

}  // namespace support
