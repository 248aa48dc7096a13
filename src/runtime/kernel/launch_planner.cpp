#include "runtime/kernel/launch_planner.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

constexpr std::uint64_t most_launch_items = 1ULL << 48;

struct SegmentSpan {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  bool operator==(const SegmentSpan&) const = default;
};

class LaunchPlanner {
 public:
  LaunchPlanner(PlannedLaunch& planned, DeviceState& device, const Kernel& kernel, const Count& count,
                const Arguments& arguments, std::span<const Footprint> footprints, Building building)
      : planned_(planned),
        variant_(planned.variant),
        device_(device),
        target_(device.properties.target),
        kernel_(kernel),
        count_(count),
        arguments_(arguments),
        buffers_(arguments.buffers),
        footprints_(target_.binding.by_words ? footprints : std::span<const Footprint>()),
        building_(building) {}

  bool plan() {
    if (count_.capacity() > most_launch_items) {
      throw ArgumentError(concat(kernel_.code().name, ": a launch covers at most 2^48 items, not ", count_.capacity()));
    }
    if (const auto [x, y, z] = kernel_.code().workgroup_shape(); y * z > 1 && !count_.is_grid()) {
      throw ArgumentError(
          concat(kernel_.code().name, ": its workgroups are ", x, " x ", y, " x ", z,
                 ", and a count would cover one row only; launch it with a Grid, or in Python as k[x, y]"));
    }
    std::uint64_t workgroups = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
      workgroups *= ceil_div(count_.sides().at(axis), kernel_.code().workgroup_cover().at(axis));
    }
    describe_buffers(workgroups);
    // A count on the device is checked against its capacity even when that is 0.
    if (count_.on_device()) workgroups = std::max<std::uint64_t>(workgroups, 1);
    for (first_ = 0; first_ < workgroups; first_ = end_) {
      end_ = window_end(std::min(workgroups, first_ + device_.properties.max_dispatch));
      add_dispatch();
    }
    return reports_;
  }

 private:
  std::shared_ptr<const CompiledKernel> kernel_to_run() const {
    std::shared_ptr<const CompiledKernel> compiled =
        building_ == Building::Never ? device_.find_compiled(kernel_, variant_) : device_.compiled(kernel_, variant_);
    if (compiled) {
      BackgroundTask& task = *compiled->building;
      if (task.is_done() || building_ == Building::Now) return compiled;
      task.start();
      if (building_ == Building::Together || task.has_failed()) return compiled;
    }
    const std::shared_ptr<const CompiledKernel> interpreted = device_.interpreted(kernel_, variant_);
    return interpreted ? interpreted : device_.compiled(kernel_, variant_);
  }

  void add_dispatch() {
    const std::vector<backend::Address>& bindings = bind();
    const CompiledKernel& compiled = *planned_.kernels.emplace_back(kernel_to_run());
    const std::size_t number = planned_.dispatches.size();
    backend::Dispatch& dispatch = planned_.dispatches.emplace_back();
    dispatch.workgroups = static_cast<std::uint32_t>(std::min(end_ - first_, grid_limit()));
    dispatch.buffers.reserve(compiled.bindings.size());
    for (const std::uint32_t binding : compiled.bindings) {
      reports_ |= binding >= variant_.bindings[variant_.buffers.back().first_binding];
      dispatch.buffers.push_back(bindings[binding]);
    }
    dispatch.parameters.reserve(compiled.parameters.size());
    for (const ir::Parameter& parameter : compiled.parameters) {
      const unsigned shift = parameter.upper_half ? 32 : 0;
      if (parameter.origin == ir::Origin::Argument) {
        planned_.param_uses.push_back({arguments_.scalars[parameter.argument], number, dispatch.parameters.size(),
                                       shift, !variant_.wide_index && is_uindex(parameter.argument)});
      }
      dispatch.parameters.push_back(value_of(parameter) >> shift);
    }
  }

  /// By the kernel's own type, since an Index may be given for a UIndex.
  bool is_uindex(std::size_t scalar) const {
    return kernel_.traced().arguments.scalars[scalar].number().type == DType::UIndex;
  }

  std::uint64_t small_scalars() const {
    std::uint64_t small = 0;
    for (std::uint64_t rest = arguments_.fixed_scalars; rest != 0; rest &= rest - 1) {
      const int k = std::countr_zero(rest);
      const Scalar number = arguments_.scalars[k].number();
      const std::uint64_t size = number.type == DType::Index && number.as_signed() < 0 ? 0 - number.bits : number.bits;
      if ((number.type == DType::Index || number.type == DType::UIndex) && size <= Variant::largest_small)
        small |= 1ULL << k;
    }
    return small;
  }

  void describe_buffers(std::uint64_t workgroups) {
    const std::vector<ir::MemoryUse>& uses = kernel_.traced().uses;
    const auto written = [&](std::size_t k) { return k < uses.size() && uses[k].written; };
    std::uint64_t largest =
        workgroups * std::max<std::uint64_t>(kernel_.code().workgroup_items, kernel_.code().workgroup_size);
    variant_.buffers.assign(buffers_.size(), {});
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      largest = std::max(largest, buffers_[k].size);
      // A kernel may read the first 16 bytes of an aligned buffer, and an empty slice may lie at its allocation's end.
      const bool is_aligned = buffers_[k].size == 0 ? buffers_[k].offset == 0 : buffers_[k].offset % 16 == 0;
      variant_.buffers[k].aligned = is_aligned || k >= uses.size() || !uses[k].wide;
      for (std::size_t other = 0; other < k; ++other) {
        if (!buffers_[k].overlaps(buffers_[other]) || !(written(k) || written(other))) continue;
        variant_.buffers[k].aliased = variant_.buffers[other].aliased = true;
      }
    }
    variant_.small_sizes = kernel_.traced().narrows_indices && largest <= Variant::largest_small;
    variant_.small_scalars = kernel_.traced().narrows_indices ? small_scalars() : 0;
    for (std::size_t k = 0; k < arguments_.scalars.size(); ++k) {
      if (is_uindex(k)) largest = std::max(largest, arguments_.scalars[k].number().bits);
    }
    variant_.wide_index = largest >= 1ULL << 31 || kernel_.traced().has_wide_constant ||
                          target_.execution == Execution::Serial || device_.options.wide_index;
    variant_.count_type.reset();
    if (const auto& on_device = count_.on_device()) variant_.count_type = on_device->type();
    variant_.count_axes = count_.on_device() && count_.on_device()->size() == 3 ? 3 : 1;
  }

  /// The segments of buffer `k` that a workgroup may touch.
  SegmentSpan span_of(std::size_t k, std::uint64_t workgroup) const {
    const BufferRange& buffer = buffers_[k];
    const Footprint footprint = k < footprints_.size() ? footprints_[k] : Footprint();
    std::uint64_t first = 0;
    std::uint64_t last = std::max<std::uint64_t>(buffer.size, 1) - 1;
    if (footprint.step != 0) {
      first = workgroup <= last / footprint.step ? workgroup * footprint.step : last;
      last = first + std::min(last - first, footprint.reach - 1);
      first -= std::min(first, footprint.before);
    }
    const auto segment = [&](std::uint64_t item) {
      return (buffer.offset + item * size_of(buffer.type)) / target_.binding.segment_bytes;
    };
    return {segment(first), segment(last)};
  }

  /// The first workgroup, up to `end`, that touches other segments than the dispatch's first does.
  std::uint64_t window_end(std::uint64_t end) const {
    for (std::size_t k = 0; k < footprints_.size(); ++k) {
      const SegmentSpan span = span_of(k, first_);
      if (span_of(k, end - 1) == span) continue;
      end = *std::ranges::partition_point(std::views::iota(first_, end),
                                          [&](std::uint64_t workgroup) { return span_of(k, workgroup) == span; });
    }
    return end;
  }

  const std::vector<backend::Address>& bind() {
    std::vector<backend::Address>& bindings = planned_.bindings;
    bindings.clear();
    variant_.bindings.clear();
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      const Allocation& allocation = *buffers_[k].allocation;
      variant_.buffers[k].first_binding = static_cast<std::uint16_t>(variant_.bindings.size());
      const bool by_words = target_.binding.by_words;
      const SegmentSpan span = allocation.block.segments.size() == 1 ? SegmentSpan() : span_of(k, first_);
      if (!by_words && span.first == span.last) {
        variant_.bindings.push_back(static_cast<std::uint16_t>(bindings.size()));
        bindings.push_back(allocation.address(buffers_[k].offset));
        continue;
      }
      require_few_segments(span, buffers_[k]);
      variant_.buffers[k].bindings = static_cast<std::uint16_t>(span.last - span.first + 1);
      for (std::uint64_t segment = span.first; segment <= span.last; ++segment) {
        backend::Storage* storage = allocation.block.segments[segment].get();
        // Buffers that are bound as words share the binding of a segment.
        const auto shared =
            by_words ? std::ranges::find(bindings, storage, &backend::Address::storage) : bindings.end();
        const auto position = shared - bindings.begin();
        variant_.bindings.push_back(static_cast<std::uint16_t>(position));
        if (position == std::ssize(bindings)) bindings.push_back({storage, 0});
      }
    }
    return bindings;
  }

  void require_few_segments(const SegmentSpan& span, const BufferRange& buffer) const {
    if (span.last - span.first < target_.binding.max_bindings) return;
    throw UnsupportedError(concat("kernel ", kernel_.code().name, " needs random access to ", byte_size(buffer.bytes()),
                                  ", and ", device_.properties.name, " binds at most ", target_.binding.max_bindings,
                                  " segments of ", byte_size(target_.binding.segment_bytes), " at once"));
  }

  // With the count on the device, workgroups take turns, and more than fill the device would only start and stop. Where
  // loop turns are scarce, and for the checker, each workgroup takes one, if it can.
  std::uint64_t grid_limit() const {
    if (!count_.on_device()) return device_.properties.max_dispatch;
    if (target_.quirks.loop_turns != 0 || device_.options.checking) return 65535;
    return std::min<std::uint64_t>(ceil_div(device_.properties.resident_threads, kernel_.code().workgroup_size), 65535);
  }

  std::uint64_t value_of(const ir::Parameter& parameter) const {
    switch (parameter.origin) {
      case ir::Origin::Argument: return arguments_.scalars[parameter.argument].number().bits;
      case ir::Origin::BufferSize: return buffers_[parameter.argument].size;
      case ir::Origin::BufferStart: {
        const BufferRange& buffer = buffers_[parameter.argument];
        const std::uint64_t bound_from = span_of(parameter.argument, first_).first * target_.binding.segment_bytes;
        return buffer.offset / size_of(buffer.type) - bound_from / size_of(buffer.type);
      }
      case ir::Origin::Extent: return count_.capacity();
      case ir::Origin::GridSide: return count_.sides().at(parameter.argument);
      case ir::Origin::FirstWorkgroup: return first_;
      case ir::Origin::EndWorkgroup: return end_;
      default: return 0;
    }
  }

  PlannedLaunch& planned_;
  Variant& variant_;
  DeviceState& device_;
  const Target& target_;
  const Kernel& kernel_;
  const Count& count_;
  const Arguments& arguments_;
  const std::vector<BufferRange>& buffers_;
  std::span<const Footprint> footprints_;
  Building building_;
  std::uint64_t first_ = 0;  ///< The workgroups of the dispatch being planned.
  std::uint64_t end_ = 0;
  bool reports_ = false;
};

}  // namespace

bool PlannedLaunch::is_built() const {
  return std::ranges::all_of(kernels, [](const auto& kernel) { return kernel->building->is_done(); });
}

void PlannedLaunch::build_programs(std::size_t first) {
  for (std::size_t k = first; k < kernels.size(); ++k) {
    kernels[k]->building->finish();
    dispatches[k].program = kernels[k]->program.get();
  }
}

bool plan_launch(PlannedLaunch& planned, DeviceState& device, const Kernel& kernel, const Count& count,
                 const Arguments& arguments, std::span<const Footprint> footprints, Building building) {
  return LaunchPlanner(planned, device, kernel, count, arguments, footprints, building).plan();
}

}  // namespace treadle
