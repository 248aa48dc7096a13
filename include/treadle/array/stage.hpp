// Puts primitives and kernels into the graph of arrays.
#pragma once

#include <variant>

#include "treadle/array/reference.hpp"
#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/sink.hpp"

namespace treadle {

/// What a Stage's work is given, all on its stream's device.
struct StageData {
  std::vector<Source> sources;
  /// In row-major order. A complex item is two of a buffer's, and a counted array has its capacity.
  std::vector<Buffer<>> inputs;
  /// Likewise, with unspecified contents. There are none if the stage writes through a sink.
  std::vector<Buffer<>> outputs;
  /// Takes the parts of all outputs as one result, at its position as the rank.
  std::optional<Sink> sink;
};

/// Work on whole arrays, which runs when one of its outputs is needed.
struct Stage {
  /// An array that the work makes.
  struct Output {
    Shape shape;
    ItemType type;
  };

  /// For explain() and errors.
  std::string name;
  /// Each entry is arrays of one shape or one count. They become one Source of all their parts in row-major order, with
  /// the elementwise work that makes them fused in. A count stays on the device.
  std::vector<std::vector<Array>> sources{};
  /// Arrays that the work needs in memory.
  std::vector<Array> inputs{};
  /// What run_stage() gives, in this order.
  std::vector<Output> outputs{};
  /// It must not use any Array, and may be called again on another device if it throws. It is not called if all
  /// outputs are empty.
  std::function<void(Stream& stream, const StageData& data)> work;

  /// The first source may be filtered, so that a mask fuses in. Its positions are then those of the mask.
  bool takes_filter = false;
  /// The outputs have one shape and are written through the sink, so that elementwise work on them fuses in.
  bool writes_to_sink = false;
  /// With that, the work is given the outputs and no sink if nothing fuses in.
  bool prefers_outputs = false;
  /// The outputs have the first source's count, if it is counted. With a filter, the sink asks for that count.
  bool keeps_count = false;
  /// So many of the first outputs start as the first inputs, which are taken out of `inputs`. That costs no copy if
  /// nothing else needs their memory.
  unsigned overwrites_input = 0;
  /// Whether a check in the work may fail. Its outputs then share no launch with other arrays, and an assignment of one
  /// waits to see that none did.
  bool may_fail = false;

  /// How many times each source is compiled into a kernel, and how many bindings the work needs beside those of its
  /// sources, inputs and outputs. They limit what is fused.
  unsigned source_copies = 32;
  unsigned own_bindings = 3;
  /// About how many times the work moves each item of its largest array, for "auto" to weigh.
  double passes = 1;
  /// Set it if the work takes about the time of those passes whatever its items are, as an iteration to convergence
  /// does not. Small work on the CPU then runs on the calling thread, where Ctrl-C cannot stop it.
  bool is_bounded = false;
  /// If not 0, only so many threads can share those passes.
  std::uint64_t threads = 0;
  /// Where it runs if no operand is fixed to a device.
  Place place = Place::automatic();
};

/// Records a stage, and gives its outputs.
std::vector<Array> run_stage(Stage stage);

/// Launches a kernel when one of its outputs is needed. Its arguments are the outputs, the inputs and the numbers, in
/// that order, and it must write all of each output.
std::vector<Array> run_kernel(const Kernel& kernel, const Count& count, std::vector<Stage::Output> outputs,
                              std::vector<Array> inputs, std::vector<Scalar> numbers = {});

/// Replaces `target` by what a stage that overwrites it makes of it, at once. The stage's `inputs` and `outputs` leave
/// the target out. Small arrays that are still to be computed from it are computed first, so that it need not be
/// copied. Gives the stage's own outputs.
std::vector<Array> update(Array& target, Stage stage);

/// An array, which the launch may replace and does not keep a pointer to, a number, or a reference.
using KernelArgument = std::variant<Array*, Scalar, ArrayRef>;

/// Launches a kernel at once, on arrays in row-major order and numbers. Each Array that it stores to changes, and no
/// copy or slice of one does. A store to an ArrayRef reaches its base, in place if its items are consecutive there.
/// What the kernel only reads keeps its values from before the launch. If it throws, each array is as it was or, if
/// partly overwritten, throws when it is read.
void launch(const Kernel& kernel, const Count& count, const std::vector<KernelArgument>& arguments);

/// Combines the parts of `arrays`, which have one shape or one count, as one tuple over the given axes. Those are
/// distinct and ascending, and are left out of the results. Over several axes the operation must commute.
std::vector<Array> reduce_over(std::string name, const std::vector<Array>& arrays, const std::vector<std::size_t>& axes,
                               const Monoid& op);

/// The inclusive scan of such tuples along one axis.
std::vector<Array> scan_over(std::string name, const std::vector<Array>& arrays, std::size_t axis, const Monoid& op);

}  // namespace treadle
