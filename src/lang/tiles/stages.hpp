#pragma once

#include "lang/tiles/staged.hpp"

namespace treadle::tiles {

/// A Pipeline without its checks, whose tiles may be filled in any way.
class Stages {
 public:
  struct Slot {
    DType type;
    Sides sides;
    /// A promise that the launch has an even number of workgroups, and that 2k and 2k + 1 fill this tile from the same
    /// windows. Each may then load half of it for both.
    bool is_same_in_pairs = false;
  };

  /// The tiles of the stage that is being filled. Stores and copy_async() may write them too.
  struct Filling {
    void copy(std::size_t slot, const Window& window) const;

    Value<> pipeline;
    std::vector<Staged> tiles;
  };
  using Fill = std::function<void(const Value<Index>& step, const Filling& stage)>;

  /// `fill` is kept, and is traced again by take().
  Stages(const Operand& steps, const std::vector<Slot>& slots, unsigned count, Fill fill);

  const Value<Index>& steps() const { return steps_; }
  /// The step that take() gives next.
  Word next() const { return taken_.get()[0]; }
  std::vector<Tile> take(const Where& where = Where::current()) const;

 private:
  void fetch(const Word& step, const Where& where) const;

  Value<Index> steps_;
  unsigned count_;
  Fill fill_;
  std::vector<Staged> rings_;
  Value<> pipeline_;
  mutable TupleVar taken_;
  /// The last take() that was traced, as a position in the trace.
  std::shared_ptr<std::uint32_t> last_take_ = std::make_shared<std::uint32_t>();
};

}  // namespace treadle::tiles
