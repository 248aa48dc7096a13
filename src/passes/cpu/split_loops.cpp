// Positions in a loop are often linear only piece by piece: they are divided into coordinates, clamped, wrapped around
// or tested against a size. This pass cuts the iterations into runs within which no such operation takes a step:
//
//     for i in range(n):                    while i < n:
//       y[i] = x[i % w] + b[i / w]    ->      row, column = i / w, i % w
//                                             length = min(n - i, w - column)
//                                             for k in range(length):
//                                               y[i + k] = x[column + k] + b[row]
//                                             i += length
//
// The inner loop has only linear positions, so it needs no division, gather or mask. The order of iterations is kept.
// A divisor may turn out to be small. Runs then cost more to find than they save, and the loop goes on as it was
// written.
#include <map>
#include <set>

#include "ir/loop_marks.hpp"
#include "lang/rewriter.hpp"
#include "passes/cpu/lane_shapes.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;
using Length = Value<std::uint64_t>;

/// After so many short runs in a row, the next iterations run as they were written. The borders of a padded row take
/// fewer.
constexpr unsigned most_short_runs = 6;
constexpr std::uint64_t longest_short_run = 3;
constexpr std::uint64_t iterations_as_written = 512;

/// One run of a loop: the values of its early nodes in the first iteration, their strides, and how long those hold.
class Run {
 public:
  Run(const ir::Function& source, const LaneShapes& shapes, const Rewriter& rewriter, const Value<>& counter,
      const Length& iterations_left)
      : source_(source), shapes_(shapes), rewriter_(rewriter), longest_(minimum(iterations_left, longest_run)) {
    lines_[shapes.loop] = {counter, cast(1, bits_type(counter.type()))};
  }

  /// Takes a node that has just been replayed for the first iteration, after its operands.
  void add(ir::Id id) {
    const ir::Node& node = source_[id];
    if (shapes_[id].is_assumed) assume(node);
    if (!shapes_[id].is_linear()) return;
    const std::optional<std::int64_t> known = shapes_[id].stride;
    const DType bits = bits_type(node.type);
    lines_[id] = {rewriter_.value(id), cast(known ? Value<>(Scalar(*known)) : stride_of(node), bits)};
  }

  /// Bisects if a comparison turns out to change within the bounds that are known in closed form.
  Length length() const {
    if (conditions_.empty()) return longest_;
    Var<std::uint64_t> valid(1);
    Var<std::uint64_t> invalid(longest_ + 1);
    Var<std::uint64_t> tried(longest_);
    loop_([&] {
      Value<bool> holds = true;
      for (const auto& condition : conditions_) holds = holds && condition(tried - 1);
      valid = select(holds, tried.get(), valid.get());
      invalid = select(holds, invalid.get(), tried.get());
      if_(invalid - valid <= 1, [] { break_(); });
      tried = (valid + invalid) / 2;
    });
    return valid;
  }

  struct Line {
    Value<> first;
    Value<> stride;  ///< Unsigned, so a negative one wraps around.

    Value<> after(const Value<>& steps) const {
      return bitcast(bitcast(first, stride.type()) + cast(steps, stride.type()) * stride, first.type());
    }
  };
  const std::map<ir::Id, Line>& lines() const { return lines_; }

 private:
  Line line(ir::Id id) const {
    const auto found = lines_.find(id);
    return found != lines_.end() ? found->second : Line{rewriter_.value(id), cast(0, bits_type(source_[id].type))};
  }

  static Value<> with_sign(const Value<>& stride) {
    return bitcast(stride, size_of(stride.type()) == 8 ? DType::I64 : DType::I32);
  }

  Value<> stride_of(const ir::Node& node) const {
    const Line a = line(node.operands[node.op == Select ? 1 : 0]);
    const Line b = line(node.operands.back());
    switch (node.op) {
      case Add: return a.stride + b.stride;
      case Subtract: return a.stride - b.stride;
      case Negate: return 0 - a.stride;
      case Multiply: return a.stride * bitcast(b.first, a.stride.type()) + b.stride * bitcast(a.first, a.stride.type());
      case ShiftLeft: return a.stride << b.first;
      case Select: return select(rewriter_.value(node.operands[0]), a.stride, b.stride);
      case Min: return select(a.first < b.first, a.stride, b.stride);
      case Max: return select(a.first < b.first, b.stride, a.stride);
      case Divide: return a.stride / bitcast(b.first, a.stride.type());
      case Remainder: return a.stride % bitcast(b.first, a.stride.type());
      default: return with_sign(a.stride);
    }
  }

  void limit_if(const Value<bool>& applies, const Value<>& iterations) {
    longest_ = select(applies, minimum(longest_, maximum(cast<std::uint64_t>(iterations), 1)), longest_);
  }

  void assume(const ir::Node& node) {
    for (const ir::Id used : node.operands) assume_no_wrap(used);
    const Line a = line(node.operands[0]);
    const Line b = line(node.operands.back());
    switch (node.op) {
      case Cast: return;
      case LessEqual: return assume_same_order(b, a);
      case Equal:
      case NotEqual: assume_same_order(b, a); [[fallthrough]];
      case Less:
      case Min:
      case Max: return assume_same_order(a, b);
      default: return assume_no_carry(node, a, b.first);
    }
  }

  void assume_no_wrap(ir::Id id) {
    if (!shapes_[id].is_linear() || id == shapes_.loop || !unwrapped_.insert(id).second) return;
    const Line own = line(id);
    const std::uint64_t largest = largest_steady_stride(source_[id].type);
    limit_if(own.stride + largest > 2 * largest, Length(1));
    conditions_.emplace_back([own](const Length& steps) {
      return steps == 0 || (own.after(steps) < own.first) == (with_sign(own.stride) < 0);
    });
  }

  void assume_same_order(const Line& a, const Line& b) {
    const Value<bool> is_less = a.first < b.first;
    const Value<> gap = bitcast(b.first, a.stride.type()) - bitcast(a.first, a.stride.type());
    limit_if(is_less && a.stride - b.stride == 1, gap);
    limit_if(!is_less && b.stride - a.stride == 1, 1 - gap);
    conditions_.emplace_back([=](const Length& steps) { return (a.after(steps) < b.after(steps)) == is_less; });
  }

  /// For a quotient or a remainder, which may be written as a shift or a mask. Both are linear for as long as the
  /// remainder stays below the divisor.
  void assume_no_carry(const ir::Node& node, const Line& dividend, const Value<>& operand) {
    const DType bits = dividend.stride.type();
    const bool divides = node.op == Divide || node.op == Remainder;
    Value<> divisor = node.op == ShiftRight ? cast(1, bits) << operand : bitcast(operand, bits);
    if (node.op == And) divisor = divisor + 1;
    const Value<> remainder =
        divides ? bitcast(dividend.first % operand, bits) : bitcast(dividend.first, bits) & (divisor - 1);
    const Value<bool> is_negative = divides ? Value<bool>(dividend.first < 0) : Value<bool>(false);
    if (divides) limit_if(operand <= 0, Length(1));
    const std::optional<std::int64_t> known = shapes_[node.operands[0]].stride;
    // A negative remainder rises to 0, and falls to minus the divisor.
    if (known == 1) return limit_if(true, select(is_negative, 1 - remainder, divisor - remainder));
    if (known == -1) return limit_if(true, select(is_negative, divisor + remainder, remainder + 1));
    const Value<> growth = dividend.stride % divisor;
    limit_if(is_negative || with_sign(dividend.stride) < 0, Length(1));
    limit_if(growth != 0, (divisor - 1 - remainder) / growth + 1);
  }

  const ir::Function& source_;
  const LaneShapes& shapes_;
  const Rewriter& rewriter_;
  Length longest_;
  std::map<ir::Id, Line> lines_;
  std::set<ir::Id> unwrapped_;
  /// Each says whether something is as it was in the first iteration. If all are, they are in between too.
  std::vector<std::function<Value<bool>(const Length& steps)>> conditions_;
};

class LoopSplitter : public Rewriter {
 public:
  explicit LoopSplitter(const ir::Function& function) : Rewriter(function), is_replaced_(function.nodes.size()) {}

 private:
  bool may_split(ir::Id id, const ir::Node& node) const {
    if (node.op != For || source.constant(node.operands[2]) != Scalar(node.type, 1) || is_short_loop(source, node))
      return false;
    if (std::ranges::any_of(node.blocks[0], [&](ir::Id inner) { return source.jumps_out(inner); })) return false;
    // An outer loop's own work hardly counts, unless it is what gets vectorised.
    return node.immediate == ir::concurrent_iterations || !holds_loop(id);
  }

  bool holds_loop(ir::Id id) const {
    return source.contains(id, [&](const ir::Node& inner) { return &inner != &source[id] && ir::is_loop(inner.op); });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (is_replaced_[id]) return;
    if (!may_split(id, node)) return copy(id, node);
    const LaneShapes shapes(source, id, LaneShapes::Pieces::Assumed);
    std::set<ir::Id> early;
    for (ir::Id inner = id; inner < shapes.end(); ++inner) {
      if (shapes[inner].is_assumed && shapes[inner].serial_branch == 0) shapes.add_with_operands(source, inner, early);
    }
    early.empty() ? copy(id, node) : split(node, shapes, early);
  }

  bool may_have_only_short_runs(const LaneShapes& shapes, const std::set<ir::Id>& early) const {
    const auto divides = [&](ir::Id id) {
      const ir::Node& node = source[id];
      return shapes[id].is_assumed && (node.op == Divide || node.op == Remainder) && !source.constant(node.operands[1]);
    };
    return std::ranges::any_of(early, divides) && !holds_loop(shapes.loop);
  }

  void split(const ir::Node& loop, const LaneShapes& shapes, const std::set<ir::Id>& early) {
    const DType bits = bits_type(loop.type);
    const Value<> end = operand(loop, 1);
    const auto left_from = [&](const Value<>& first) {
      return cast<std::uint64_t>(bitcast(end, bits) - bitcast(first, bits));
    };
    Var<> next(operand(loop, 0));
    Var<std::uint32_t> short_runs(0);
    loop_([&] {
      if (may_have_only_short_runs(shapes, early)) {
        if_(short_runs >= most_short_runs, [&] {
          short_runs = 0;
          const Value<> stop = next + cast(minimum(left_from(next), iterations_as_written), loop.type);
          // This is no For, so that it stays scalar.
          while_([&] { return next < stop; },
                 [&] {
                   define(shapes.loop, next.get());
                   replay(loop.blocks[0]);
                   next += 1;
                 });
        });
      }
      const Value<> first = next.get();
      if_(first >= end, [] { break_(); });
      const Length length = emit_run(loop, shapes, early, first, left_from(first));
      short_runs = select(length <= longest_short_run, short_runs + 1, 0);
      next = first + cast(length, loop.type);
    });
  }

  Length emit_run(const ir::Node& loop, const LaneShapes& shapes, const std::set<ir::Id>& early, const Value<>& first,
                  const Length& iterations_left) {
    define(shapes.loop, first);
    Run run(source, shapes, *this, first, iterations_left);
    for (const ir::Id id : early) {
      if (!is_replaced_[id]) Rewriter::replay(id);
      run.add(id);
      is_replaced_[id] = true;
    }
    const Length length = run.length();
    for_({0, length, 1, Unroll::Never}, [&](const Value<>& steps) {
      trace().function.nodes[Trace::position_of(steps)].immediate = loop.immediate;
      for (const auto& [id, line] : run.lines()) define(id, line.after(steps));
      replay(loop.blocks[0]);
    });
    return length;
  }

  std::vector<bool> is_replaced_;
};

}  // namespace

ir::Function split_loops(const ir::Function& function) { return LoopSplitter(function).run(); }

}  // namespace treadle::passes
