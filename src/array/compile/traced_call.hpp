#pragma once

#include "array/record/reference.hpp"
#include "runtime/plan/replay.hpp"

namespace treadle::lazy {

/// A call that CallTrace watched, as a Replay and the arrays around it. The caller holds the graph's lock.
class TracedCall {
 public:
  /// A value that the call leaves: a number, or an output of the replay with perhaps another for its count.
  struct Made {
    ItemType type;
    Shape shape;
    Place place;
    bool may_fail = false;
    std::optional<HostNumber> number{};
    std::size_t items = 0;
    std::optional<std::size_t> count{};
  };

  struct Input {
    std::optional<std::size_t> argument;  ///< Otherwise it is captured.
    std::weak_ptr<Base> captured;
    Place place;
    std::optional<std::uint64_t> shared_offset;  ///< Of memory that another library sees.
    std::optional<Made> changed_to{};
  };

  /// A reference that the call gives. Bases are numbered: the arguments', the inputs', and then the new ones.
  struct Result {
    std::size_t base;
    ArrayRef view;  ///< Without a base.
  };

  struct RandomStream {
    std::weak_ptr<StreamPosition::State> position;
    std::shared_ptr<Base> shift;
    std::uint64_t start;
    std::uint64_t drawn = 0;
  };

  /// An Array that is held outside the function. If those that hold it change, the function may now see another.
  struct CapturedValue {
    std::weak_ptr<Node> node;
    int handles;
    std::uint32_t assignments;
  };

  enum class Refusal : std::uint8_t { CapturesChanged, ReadDiffers };

  /// Either gives the call's results and makes its writes, or changes nothing.
  std::variant<TraceCache::Results, Refusal> replay(const std::vector<ArrayRef>& arguments);

  /// The arguments' bases and then the inputs'. Nothing if an input is gone, or is no longer as it was traced.
  std::optional<std::vector<std::shared_ptr<Base>>> bases_for(const std::vector<ArrayRef>& arguments) const;

  /// A base's value in consecutive memory of the device. It starts its allocation, unless another library shares it.
  static Buffer<> memory_for(const Device& device, const Array& value);
  /// Whether that memory may be overwritten, if the value is then dropped.
  static bool is_only_owner(const Array& value, const Buffer<>& memory);

  Device device;
  double seconds = 0;  ///< About what the device takes.
  std::vector<Input> inputs{};
  std::vector<Made> new_bases{};
  std::vector<Result> results{};
  std::shared_ptr<void> note{};
  std::vector<RandomStream> streams{};
  std::vector<CapturedValue> captured_values{};
  std::unique_ptr<Replay> work{};
};

}  // namespace treadle::lazy
