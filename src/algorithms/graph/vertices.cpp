#include "algorithms/graph/vertices.hpp"

#include "base/text.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::graph {

void require_countable(std::string_view what, std::uint64_t count) {
  if (count >> 31 != 0) throw ArgumentError(concat("graph: ", count, " ", what, " are too many; the most is 2^31 - 1"));
}

void require_size(std::string_view caller, const Buffer<>& results, std::uint64_t wanted) {
  if (results.size() == wanted) return;
  throw ArgumentError(concat(caller, ": a buffer has ", results.size(), " items, and needs ", wanted));
}

// MurmurHash3's last step.
Value<> scrambled(const Value<>& x) {
  if (x.type() == DType::U64) {
    Value<> mixed = (x ^ (x >> 33)) * std::uint64_t{0xff51afd7ed558ccd};
    mixed = (mixed ^ (mixed >> 33)) * std::uint64_t{0xc4ceb9fe1a85ec53};
    return mixed ^ (mixed >> 33);
  }
  Value<> mixed = (x ^ (x >> 16)) * 0x85ebca6bU;
  mixed = (mixed ^ (mixed >> 13)) * 0xc2b2ae35U;
  return mixed ^ (mixed >> 16);
}

NarrowWalk narrow_walk(const DeviceProperties& device) {
  const std::uint32_t threads = device.kind == DeviceKind::Gpu ? 256 : 32;
  const auto limit = static_cast<std::uint32_t>(device.target.quirks.loop_turns / 16);
  return primitives::DevicePolicy<NarrowWalk>{.parallel = {threads, 4 * threads, 64, limit != 0 ? limit : 1 << 16},
                                              .sequential = {1, 1 << 14, 1 << 16, 1 << 24}}
      .on(device);
}

void with_source(const Buffer<>& sources, const Value<UIndex>& vertices,
                 const std::function<void(const Vertex&)>& visit) {
  if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
  const Value<> source = sources[global_index<UIndex>()];
  const Value<bool> is_vertex = primitives::is_within(source, vertices);
  check(is_vertex, "a source is not a vertex of the graph");
  if_(is_vertex, [&] { visit(cast<std::uint32_t>(source)); });
}

RowRuns::RowRuns(const Device& device, Buffer<std::uint32_t> offsets)
    : offsets_(std::move(offsets)),
      run_(primitives::DevicePolicy<unsigned>{.parallel = 4, .sequential = 64}.on(device)) {}

std::uint64_t RowRuns::threads(std::uint64_t items) const { return ceil_div(items, run_); }

void RowRuns::for_each(const std::function<void(const Vertex&, const Vertex&)>& visit) const {
  if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
  const Vertex rows = cast<std::uint32_t>(offsets_.view().size()) - 1;
  const Vertex first = cast<std::uint32_t>(global_index<UIndex>()) * run_;
  Var<std::uint32_t> row(0);
  for_({first, minimum(first + run_, offsets_[rows]), 1, Unroll::Never}, [&](const Vertex& item) {
    const auto has_ended = [&](const Value<>& k) -> Value<bool> { return offsets_[k + 1] <= item; };
    if_(has_ended(row.get()), [&] {
      row += 1;
      if_(has_ended(row.get()), [&] { row = primitives::bisect(row.get(), rows - 1, has_ended); });
    });
    visit(row.get(), item);
  });
}

Csr::Csr(Stream& stream, const Buffer<>& offsets, const Buffer<>& targets) {
  if (offsets.size() == 0 || is_float(offsets.type()) || is_float(targets.type())) {
    throw ArgumentError("Csr: offsets and targets are integers, and there is one more offset than there are vertices");
  }
  require_countable("vertices", offsets.size() - 1);
  require_countable("edges", targets.size());
  offsets_ = Buffer<std::uint32_t>(stream.device(), offsets.size());
  targets_ = Buffer<std::uint32_t>(stream.device(), targets.size());
  // Wrong numbers are clamped, so that work which is queued behind the failure stays in range.
  const Param edges(targets.size());
  KernelCall("csr_offsets").with(offsets, offsets_, edges).launch(stream, offsets.size(), {}, [&] {
    const Value<UIndex> k = global_index<UIndex>();
    if_(k >= extent<UIndex>(), [] { return_(); });
    const Value<bool> is_last = k + 1 == extent<UIndex>();
    const Value<std::uint64_t> own = cast<std::uint64_t>(offsets[k]);
    const Value<bool> in_order = is_last || own <= cast<std::uint64_t>(offsets.view().clipped()[k + 1]);
    check(in_order && (k != 0 || own == 0) && (!is_last || own == edges.get()),
          "a graph's offsets must ascend from 0 to the number of edges");
    offsets_.store(k, cast<std::uint32_t>(select(is_last, edges.get(), minimum(own, edges.get()))));
  });
  const Param count = Param::uindex(vertices());
  KernelCall("csr_targets").with(targets, targets_, count).launch(stream, targets.size(), {}, [&] {
    const Value<UIndex> k = global_index<UIndex>();
    if_(k >= extent<UIndex>(), [] { return_(); });
    const Value<bool> is_vertex = primitives::is_within(targets[k], count.get());
    check(is_vertex, "an edge leads to a vertex that the graph does not have");
    targets_.store(k, select(is_vertex, cast<std::uint32_t>(targets[k]), 0));
  });
}

}  // namespace treadle::graph
