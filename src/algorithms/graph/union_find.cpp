// A root is linked below one of higher priority, and searches halve their paths. Priorities are scrambled, so trees
// stay shallow in whatever order the numbers come.
#include "treadle/algorithms/graph/union_find.hpp"

#include "algorithms/graph/vertices.hpp"
#include "primitives/common/function_key.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::graph {

UnionFind::UnionFind(Stream& stream, std::uint64_t size) {
  require_countable("members", size);
  parents_ = Buffer<std::uint32_t>(stream.device(), size);
  const auto itself = [](const Value<UIndex>& k) { return cast<std::uint32_t>(k); };
  transform(stream, {size, primitives::FunctionKey("own_parent").trace({DType::UIndex}, itself), false}, parents_);
}

Vertex UnionFind::checked(const Operand& member) const {
  const Vertex number = member.as(DType::U32);
  const Value<bool> is_member = number < parents_.view().size<UIndex>();
  check(is_member, "a number is beyond the union-find's size");
  return select(is_member, number, 0);
}

Vertex UnionFind::root_of(const Vertex& member) const {
  const InOut<std::uint32_t> parents = parents_.view();
  Var<std::uint32_t> at(member);
  loop_([&] {
    const Vertex parent = parents.atomic_load(at);
    if_(parent == at, [] { break_(); });
    const Vertex grandparent = parents.atomic_load(parent);
    if_(grandparent != parent, [&] { parents.atomic_store(at, grandparent); });
    at = grandparent;
  });
  return at.get();
}

Vertex UnionFind::find(const Operand& member) const { return root_of(checked(member)); }

Value<bool> UnionFind::unite(const Operand& a, const Operand& b) const {
  Var<std::uint32_t> low(checked(a));
  Var<std::uint32_t> high(checked(b));
  loop_([&] {
    const Vertex first = root_of(low.get());
    const Vertex second = root_of(high.get());
    low = select(scrambled(first) < scrambled(second), first, second);
    high = first ^ second ^ low;
    if_(first == second, [] { break_(); });
    const Vertex parent = parents_.view().atomic_compare_exchange(low, low, high);
    if_(parent == low, [] { break_(); });
    low = parent;
  });
  return low != high;
}

void UnionFind::label(Stream& stream, const Buffer<std::int32_t>& labels, const Buffer<std::int32_t>& count) const {
  require_size("label", labels, size());
  require_size("label", count, 1);
  const Buffer<std::uint32_t> least(stream.device(), size());
  fill(stream, least, ~0U);
  KernelCall("least_members").with(*this, labels, least).launch(stream, size(), {}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Vertex member = cast<std::uint32_t>(global_index<UIndex>());
    const Vertex root = root_of(member);
    labels.store(member, cast<std::int32_t>(root));
    if_(member < least.view().atomic_load(root), [&] { least.view().atomic_min(root, member); });
  });
  const Buffer<std::int32_t> numbers(stream.device(), size() + 1);
  const auto is_least = [&](const Value<UIndex>& k) {
    const Vertex first = least.view().clipped()[labels.view().clipped()[k]];
    return cast<std::int32_t>(k < labels.view().size() && first == k);
  };
  const Function flags = primitives::FunctionKey("least_member").with(least, labels).trace({DType::UIndex}, is_least);
  exclusive_scan(stream, {numbers.size(), flags, false}, numbers);
  stream.copy(count, numbers.slice(size()));
  KernelCall("number_sets").with(labels, least, numbers).launch(stream, size(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(),
        [&] { labels.store(global_index<UIndex>(), numbers[least[labels[global_index<UIndex>()]]]); });
  });
}

void connected_components(Stream& stream, const Csr& graph, const Buffer<std::int32_t>& labels,
                          const Buffer<std::int32_t>& count) {
  const UnionFind sets(stream, graph.vertices());
  const RowRuns edges(stream.device(), graph.offsets());
  if (sets.size() != 0) {
    KernelCall call("unite_edges");
    call.with(sets, edges, graph.targets()).launch(stream, edges.threads(graph.targets().size()), {}, [&] {
      edges.for_each([&](const Vertex& from, const Vertex& edge) { sets.unite(from, graph.targets()[edge]); });
    });
  }
  sets.label(stream, labels, count);
}

}  // namespace treadle::graph
