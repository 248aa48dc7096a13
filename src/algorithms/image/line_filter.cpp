// Away from the ends of its line, an item's neighbours are at fixed distances, and several sums share each weight.
#include "algorithms/image/filter_job.hpp"
#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::image {
namespace {

class LineFilter {
 public:
  LineFilter(const FilterJob& job, const FilterAxis& axis, std::uint64_t stride)
      : job_(job),
        side_(Param::uindex(axis.items)),
        taps_(Param::uindex(axis.weights)),
        centre_(Param::uindex(axis.centre)),
        stride_(Param::uindex(stride)),
        count_(Param::uindex(job.items.size())) {}

  void run_by_item(Stream& stream) const {
    call("filter_items").launch(stream, job_.items.size(), {}, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(), [&] { sum_one(global_index<UIndex>()); });
    });
  }

  void run_on_gpu(Stream& stream) const {
    // A thread's sums are a line's consecutive ones if neighbouring threads can then still read side by side.
    const std::uint64_t stride = stride_.number().bits;
    const bool slides = stride >= 32;
    const std::uint64_t step = slides ? stride : 32;
    const unsigned sums = slides ? 8 : 4;
    call("filter_lines").with(slides).launch(stream, ceil_div(job_.items.size(), step * sums) * step, {}, [&] {
      const Value<UIndex> apart = slides ? stride_.get() : Value<>(Value<UIndex>(32));
      const Value<UIndex> first = global_index<UIndex>() / apart * apart * sums + global_index<UIndex>() % apart;
      const Value<UIndex> reach = slides ? Value<UIndex>(sums - 1) : ceil_div(apart * (sums - 1), stride_.get());
      const Value<UIndex> row = first / stride_.get() % side_.get();
      const Value<bool> is_inner = row >= centre_.get() && row - centre_.get() + reach + taps_.get() <= side_.get();
      if_(first < count_.get() && global_index<UIndex>() < extent<UIndex>(), [&] {
        if_(is_inner, [&] { sum_inner(first, apart, sums, slides); }).else_([&] {
          for_({first, minimum(first + apart * sums, count_.get()), apart},
               [&](const Value<>& position) { sum_one(position); });
        });
      });
    });
  }

  // The weights are the outer loop, so that the inner one is over consecutive items.
  void run_on_cpu(Stream& stream) const {
    constexpr std::uint64_t block = 1024;
    const Param size = Param::uindex(side_.number().bits * stride_.number().bits);
    const std::uint64_t blocks = job_.items.size() / size.number().bits * ceil_div(size.number().bits, block);
    call("filter_blocks").with(size).launch(stream, blocks, {1}, [&] {
      const Value<UIndex> each = ceil_div(size.get(), block);
      const Value<UIndex> base = global_index<UIndex>() / each * size.get();
      const Value<UIndex> first = base + global_index<UIndex>() % each * block;
      const Value<UIndex> end = minimum(first + block, base + size.get());
      const Value<UIndex> after = minimum((taps_.get() - 1 - centre_.get()) * stride_.get(), size.get());
      const Value<UIndex> inner = minimum(maximum(first, base + centre_.get() * stride_.get()), end);
      const Value<UIndex> width = maximum(minimum(end, base + size.get() - after), inner) - inner;
      const InOut<> sums = Local<>(job_.weights.type(), block).unchecked();
      for_(0, width, [&](const Value<>& k) {
        sums.store(k,
                   job_.start(taps_.get(), [&](const Value<UIndex>& tap) { return job_.item(under(inner, tap) + k); }));
      });
      for_(0, select(width == 0, 0, job_.terms(taps_.get())), [&](const Value<>& tap) {
        const Value<UIndex> from = under(inner, tap);
        const Value<UIndex> opposite = under(inner, taps_.get() - 1 - tap);
        const Value<> weight = job_.weight(tap);
        for_(0, width, [&](const Value<>& k) {
          sums.store(k, job_.add_term(sums[k], weight, job_.item(from + k), [&] { return job_.item(opposite + k); }));
        });
      });
      for_(0, width, [&](const Value<>& k) { job_.write(inner + k, sums[k]); });
      for_(first, end - width, [&](const Value<>& k) { sum_one(select(k < inner, k, k + width)); });
    });
  }

 private:
  KernelCall call(std::string_view name) const {
    KernelCall listed(name);
    listed.with(job_, side_, taps_, centre_, stride_, count_);
    return listed;
  }

  /// The position of the item under a weight, away from the ends of the line.
  Value<UIndex> under(const Value<UIndex>& position, const Value<UIndex>& tap) const {
    return position + (tap - centre_.get()) * stride_.get();
  }

  void sum_one(const Value<UIndex>& position) const {
    const Value<UIndex> row = position / stride_.get() % side_.get();
    const Value<UIndex> line = position - row * stride_.get();
    const auto item_at = [&](const Value<UIndex>& tap) -> Value<> {
      const Neighbour found = neighbour_at(job_.boundary, row + tap, centre_.get(), side_.get());
      return select(found.exists, job_.item(line + found.coordinate * stride_.get()), job_.constant.get());
    };
    Var<> sum(job_.start(taps_.get(), item_at));
    for_(0, job_.terms(taps_.get()), [&](const Value<>& tap) {
      sum = job_.add_term(sum, job_.weight(tap), item_at(tap), [&] { return item_at(taps_.get() - 1 - tap); });
    });
    job_.write(position, sum.get());
  }

  void sum_inner(const Value<UIndex>& first, const Value<UIndex>& apart, unsigned count, bool slides) const {
    // Where the sums slide, most of these are the same load.
    const auto item = [&](const Value<UIndex>& start, unsigned tap, unsigned own) {
      return job_.item(slides ? start + stride_.get() * (tap + own) : start + stride_.get() * tap + apart * own);
    };
    std::vector<Var<>> sums = make_list(count, [&](unsigned own) {
      return Var<>(job_.start(taps_.get(), [&](const Value<UIndex>& tap) { return item(under(first, tap), 0, own); }));
    });
    const auto add_taps = [&](const Value<UIndex>& tap, unsigned taps) {
      const Value<UIndex> start = under(first, tap);
      const Value<UIndex> opposite = under(first, taps_.get() - taps - tap);
      for (unsigned k = 0; k < taps; ++k) {
        for (unsigned own = 0; own < count; ++own) {
          sums[own] = job_.add_term(sums[own], job_.weight(tap + k), item(start, k, own),
                                    [&] { return item(opposite, taps - 1 - k, own); });
        }
      }
    };
    constexpr unsigned together = 4;
    const Value<UIndex> terms = job_.terms(taps_.get());
    const Value<UIndex> grouped = terms / together * together;
    for_({0, grouped, together, Unroll::Never}, [&](const Value<>& tap) { add_taps(tap, together); });
    for_(grouped, terms, [&](const Value<>& tap) { add_taps(tap, 1); });
    for (unsigned own = 0; own < count; ++own) job_.write(first + apart * own, sums[own].get());
  }

  const FilterJob& job_;
  Param side_, taps_, centre_, stride_, count_;
};

}  // namespace

void filter_lines(Stream& stream, const FilterJob& job, const FilterAxis& axis, std::uint64_t stride) {
  const LineFilter filter(job, axis, stride);
  if (stream.device().properties().kind == DeviceKind::Cpu) return filter.run_on_cpu(stream);
  // Emulated doubles take too much code to unroll.
  if (job.is_emulated()) return filter.run_by_item(stream);
  filter.run_on_gpu(stream);
}

}  // namespace treadle::image
