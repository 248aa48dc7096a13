#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// Whether to submit the work. On WebGPU a submit costs the host as much as many launches, so work that nobody has
/// asked for yet may wait for a later one.
enum class Start : std::uint8_t { Now, WithLaterWork };

/// Enqueues the work that puts the targets in memory. The caller holds the graph's lock.
void evaluate(std::vector<NodePtr> targets, Form form, Start start = Start::Now);

/// Enqueues the first step and those that join it, or as many of them as fit one launch, and makes their results
/// Stored. Gives how many. If it throws, they are still pending.
std::size_t run_pass(std::span<const Step> steps, const Slots& slots, Stream& stream);

/// The same for small steps. It gives 0 if the first is better launched alone.
std::size_t run_batch(std::span<const Step> steps, const Slots& slots, Stream& stream);

/// The same for all the steps of a group that goes row by row. It gives false if they are better launched apart.
bool run_rows(std::span<const Step> steps, const Slots& slots, Stream& stream);

/// The items of a stored node, or of a contiguous view of one, on a device.
Buffer<> items_on(const Device& device, Node& node);

/// Each target that is not in memory yet, with the others of its place.
std::vector<std::vector<NodePtr>> by_place(std::vector<NodePtr> targets, Form form);

bool is_fusing();

}  // namespace treadle::lazy
