#include "treadle/runtime/kernel_call.hpp"

#include "base/text.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

/// As a step, it stands for a workgroup's own items until launch() knows how many those are.
constexpr std::uint64_t own_items = ~0ULL;

}  // namespace

KernelCall::KernelCall(std::string_view name) : name_(name) {
  key_.add(name);
  arguments_.buffers.reserve(8);
  arguments_.scalars.reserve(32);
  footprints_.reserve(8);
}

KernelCall& KernelCall::streaming(const Buffer<>& buffer, const Footprint& footprint) {
  add_buffer(buffer.range(), footprint);
  return *this;
}

KernelCall& KernelCall::streaming(const Function& function, std::uint64_t halo) {
  add_function(function, {own_items, halo, halo});
  return *this;
}

// The position is in the key because a buffer that is listed twice is one argument.
void KernelCall::add_buffer(const BufferRange& buffer, const Footprint& footprint) {
  if (!buffer.allocation) throw ArgumentError(concat(name_, ": a Buffer is used before it was allocated"));
  const std::uint32_t position = arguments_.position_of(buffer);
  key_.add(position).add(static_cast<std::uint64_t>(buffer.type));
  if (position == footprints_.size()) footprints_.push_back(footprint);
  footprints_[position] = merged(footprints_[position], footprint);
}

void KernelCall::add(const Param& param) {
  key_.add(arguments_.position_of(param)).add(static_cast<std::uint64_t>(param.number().type));
}

void KernelCall::add_function(const Function& function, const Footprint& of_first_input) {
  key_.add(function.digest());
  const Arguments& captures = function.captures();
  for (std::size_t k = 0; k < captures.buffers.size(); ++k) {
    add_buffer(captures.buffers[k], function.capture_uses()[k].at_first_input ? of_first_input : Footprint());
  }
  for (const Param& param : captures.scalars) add(param);
}

void KernelCall::launch(Stream& stream, const Count& count, const Workgroup& workgroup, const Body& body,
                        const Where& where) {
  DeviceState& device = stream.state().shared;
  Digest key = Digest(key_)
                   .add(workgroup.threads)
                   .add(workgroup.items)
                   .add(workgroup.residents)
                   .add(workgroup.rows)
                   .add(workgroup.layers);
  key.add(std::bit_cast<std::uintptr_t>(where.file_name())).add(where.line()).add(where.column());
  std::optional<Kernel> kernel = device.traced.find(key);
  if (!kernel || device.properties.target.is_interpreted()) {
    const Kernel fresh(arguments_, std::string(name_), workgroup, body);
    const Kernel::Traced& traced = fresh.traced();
    if (traced.arguments.buffers.size() != arguments_.buffers.size() ||
        traced.arguments.scalars.size() != arguments_.scalars.size() ||
        (kernel && kernel->traced().digest != traced.digest)) {
      throw KernelError(concat(name_, ": the body depends on something that its KernelCall does not list"));
    }
    device.traced.keep(key, fresh);
    kernel = fresh;
  }
  const std::uint64_t items = kernel->code().workgroup_items;
  // Only a device that binds buffers as words needs them.
  std::vector<Footprint> footprints =
      device.properties.target.binding.by_words ? footprints_ : std::vector<Footprint>();
  for (Footprint& footprint : footprints) {
    if (footprint.step == own_items) footprint = {items, items + footprint.reach, footprint.before};
  }
  // The launch adds the count and the report.
  Arguments arguments = {{}, arguments_.scalars};
  arguments.buffers.reserve(arguments_.buffers.size() + 2);
  arguments.buffers = arguments_.buffers;
  stream.state().launch(*kernel, count, std::move(arguments), footprints);
}

}  // namespace treadle
