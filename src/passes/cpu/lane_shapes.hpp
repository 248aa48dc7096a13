// A vectorised loop runs several consecutive iterations at once, one in each lane. This analysis finds how each value
// of the loop differs between the lanes:
//
//     for i in range(n):
//       scale = factors[row]       Uniform
//       x = input[start + i]       the index is Linear with a stride of 1, and x is Varying
//       if x < 0: ...              divergent, so its blocks run under masks
//
// An operation such as `i / width` or `i < size` keeps such a shape only piece by piece. split_loops.cpp has the
// analysis assume that it does, and then cuts the loop where that ends.
#pragma once

#include <set>

#include "treadle/ir/function.hpp"

namespace treadle::passes {

/// The most lanes that a vector has: AVX-512's 32-bit ones.
constexpr std::int64_t most_lanes = 16;
/// Over so many iterations, a value whose stride is within the limit below wraps around at most once.
constexpr std::uint64_t longest_run = 1 << 14;
constexpr std::int64_t largest_steady_stride(DType type) { return std::int64_t{1} << (bits_of(type) - 16); }

enum class LaneShape : std::uint8_t {
  Uniform,  ///< The same in all active lanes.
  Linear,   ///< An integer: the first lane's value plus the lane times a stride, wrapping around.
  /// A bool made of comparisons of Linear values. It is nearly always the same in all lanes,
  /// which the first and the last can tell.
  RangeTest,
  Varying,
};

struct LaneFacts {
  LaneShape shape = LaneShape::Uniform;
  std::optional<std::int64_t> stride = 0;  ///< Nothing if it is known only at run time.
  bool is_early = false;                   ///< It can be computed before the iteration has had any effect.
  bool is_assumed = false;                 ///< It is early, and has this shape only piece by piece.
  /// Of a branch or a loop: lanes may take different ways through it. Of a Write: some lanes keep their old value.
  bool is_divergent = false;
  /// The If whose first block holds it and runs lane by lane, since it is rare or has atomics. Such an If names itself.
  ir::Id serial_branch = 0;
  unsigned loop_depth = 0;  ///< The inner loops around it.

  bool is_uniform() const { return shape == LaneShape::Uniform; }
  bool is_linear() const { return shape == LaneShape::Linear; }
  bool is_varying() const { return shape == LaneShape::Varying; }
  bool is_affine() const { return is_uniform() || is_linear(); }
  bool operator==(const LaneFacts&) const = default;
};

class LaneShapes {
 public:
  /// What becomes of an operation that is linear or constant piece by piece.
  enum class Pieces : std::uint8_t { Varying, Assumed };

  /// `loop` is a For that steps by one, in a function without threads or narrow arithmetic.
  LaneShapes(const ir::Function& function, ir::Id loop, Pieces pieces = Pieces::Varying);

  /// Any node of the function. Those before the loop are uniform.
  const LaneFacts& operator[](ir::Id id) const { return id < loop ? outside : facts_[id - loop]; }
  /// The loop's nodes lie between `loop` and this.
  ir::Id end() const { return loop + static_cast<ir::Id>(facts_.size()); }
  /// Adds a node of the body to `nodes`, with all of the body that it is computed from.
  void add_with_operands(const ir::Function& function, ir::Id id, std::set<ir::Id>& nodes) const;

  const ir::Id loop;

 private:
  class Analysis;
  static constexpr LaneFacts outside = {LaneShape::Uniform, 0, true, false, false, 0, 0};

  std::vector<LaneFacts> facts_;
};

/// Whether two accesses may reach the same bytes.
bool may_overlap(const ir::Function& function, const ir::Node& a, const ir::Node& b);
/// One past the last node that is nested in a node.
ir::Id end_of(const ir::Function& function, ir::Id id);
/// Whether a For is known to end before it has filled a vector of AVX2.
bool is_short_loop(const ir::Function& function, const ir::Node& loop);

}  // namespace treadle::passes
