// The near-far form of Bellman-Ford. A round takes the vertices whose distance has fallen. It relaxes the edges of
// those within a step of the least such distance, and passes the others on to the next round, since they are likely to
// fall again. As in a breadth-first search, one workgroup takes many narrow rounds in a launch.
//
// The step suits the mean weight. If that is far above the usual weight, as when a few edges are closed by a huge one,
// the step starts from the usual weight, and follows the share of each round's vertices that are near.
//
// Floats that are not negative have the order of their bits, so distances are kept as unsigned keys.
#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/graph/vertices.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/reduce.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::graph {
namespace {

/// The words of a search's state. A queue of vertices, its size, its least key and its number of near vertices are in
/// one of two places by the parity of its round. Step is a float's bits.
enum RoundState : std::uint8_t { EvenSize, OddSize, Round, RoundIsWide, EvenNear, OddNear, LastSize, Step, RoundWords };

struct StepRange {
  Param least;
  Param most;
};

/// The lower quartile of a sample of the weights that are finite and above 0, or infinity if it has none.
float usual_weight(Stream& stream, const Buffer<>& weights) {
  constexpr std::uint64_t most_samples = 1024;
  if (weights.size() == 0) return HUGE_VALF;
  const Buffer<float> sample(stream.device(), std::min(weights.size(), most_samples));
  const Param stride = Param::uindex(weights.size() / sample.size());
  KernelCall("sample_weights").with(weights, sample, stride).launch(stream, sample.size(), {}, [&] {
    // A plain stride might take the same edge of every vertex.
    const Value<UIndex> k = global_index<UIndex>();
    if_(k < extent<UIndex>(), [&] { sample.store(k, cast<float>(weights[k * stride.get() + k % stride.get()])); });
  });
  std::vector<float> values = stream.download(sample);
  std::erase_if(values, [](float value) { return value <= 0 || !std::isfinite(value); });
  std::ranges::sort(values);
  return values.empty() ? HUGE_VALF : values[values.size() / 4];
}

class WeightedSearch {
 public:
  WeightedSearch(Stream& stream, const Csr& graph, const Buffer<>& weights)
      : stream_(stream),
        graph_(graph),
        weights_(weights),
        type_(weights.type()),
        keys_(stream.device(), integer_type(size_of(type_), false), graph.vertices() + 2),
        words_(stream.device(), RoundWords + 3 * graph.vertices()),
        steps_(steps_for_weights()) {}

  void add_to(KernelCall& call) const {
    call.with(graph_.offsets(), graph_.targets(), weights_, keys_, words_, steps_.least, steps_.most);
  }

  void run(const Buffer<>& sources, const Buffer<>& distances) const {
    fill(stream_, keys_.reinterpret(type_), HUGE_VAL);
    fill(stream_, words_, 0);
    const Param vertices = Param::uindex(graph_.vertices());
    KernelCall("weighted_sources").with(*this, sources, vertices).launch(stream_, sources.size(), {}, [&] {
      with_source(sources, vertices.get(), [&](const Vertex& source) { relax(source, cast(0, type_), 0); });
    });
    // This throws if a source is wrong.
    stream_.synchronize();
    while (true) {
      take_narrow_rounds();
      const std::vector<std::uint32_t> now = stream_.download(words_.slice(0, RoundWords));
      if (now[now[Round] % 2] == 0) break;
      if (now[RoundIsWide] != 0) take_wide_round(now[Round], now[now[Round] % 2]);
    }
    stream_.copy(distances, keys_.slice(2).reinterpret(type_));
  }

 private:
  /// A longer step has more threads at work, and wastes more of it. It also refuses bad weights and a bad graph.
  StepRange steps_for_weights() const {
    const Buffer<float> total(stream_.device(), 1);
    const auto finite = [](const Value<>& weight) -> Value<> {
      check(weight >= 0, "an edge's weight is negative or NaN");
      return cast<float>(select(isinf(weight), 0, weight));
    };
    reduce(stream_, Source(weights_).map(finite), total);
    const auto edges = static_cast<double>(std::max<std::uint64_t>(weights_.size(), 1));
    const double degree = std::max(edges / static_cast<double>(graph_.vertices()), 1.0);
    const double width = primitives::DevicePolicy<double>{.parallel = 32, .sequential = 4}.on(stream_.device());
    const double mean = stream_.download(total)[0] / edges;
    const auto step_for = [&](double weight) {
      return Param(static_cast<float>(std::min<double>(width * weight / degree, std::numeric_limits<float>::max())));
    };
    // The mean of uniform or exponential weights is below 4 lower quartiles, so their step is fixed.
    return {step_for(std::min(mean, 4.0 * usual_weight(stream_, weights_))), step_for(mean)};
  }

  Value<UIndex> vertices() const { return keys_.view().size() - 2; }
  Value<> distance_at(const Value<UIndex>& place) const { return bitcast(keys_.view().atomic_load(place), type_); }
  Value<> distance_of(const Vertex& vertex) const { return distance_at(vertex + 2); }
  Value<UIndex> queue_of(const Vertex& round) const { return +RoundWords + (1 + round % 2) * vertices(); }
  Vertex degree(const Vertex& vertex) const { return graph_.offsets()[vertex + 1] - graph_.offsets()[vertex]; }
  Value<> farthest_near(const Vertex& round) const { return distance_at(round % 2) + cast(step(), type_); }
  Value<bool> adapts_step() const { return steps_.least.get() < steps_.most.get(); }
  Value<float> step() const {
    const Value<float> stored = bitcast<float>(words_.view().atomic_load(+Step));
    return minimum(maximum(stored, cast<float>(steps_.least.get())), cast<float>(steps_.most.get()));
  }

  void enqueue(const Vertex& vertex, const Value<>& distance, const Vertex& round) const {
    const InOut<std::uint32_t> words = words_.view();
    if_(distance < distance_at(round % 2),
        [&] { keys_.view().atomic_min(round % 2, bitcast(distance, keys_.type())); });
    if_(words.atomic_exchange(vertex + +RoundWords, round + 1) != round + 1,
        [&] { words.atomic_store(queue_of(round) + words.atomic_add(round % 2, 1), vertex); });
  }

  void relax(const Vertex& vertex, const Value<>& distance, const Vertex& round) const {
    const Value<> key = bitcast(distance, keys_.type());
    if_(and_(distance < distance_of(vertex), [&] { return key < keys_.view().atomic_min(vertex + 2, key); }),
        [&] { enqueue(vertex, distance, round); });
  }

  void relax_edge(const Vertex& from, const Vertex& edge, const Vertex& round) const {
    relax(graph_.targets()[edge], distance_of(from) + weights_[edge], round + 1);
  }

  /// Passes a far vertex on. Gives how many of the vertex's edges are to be relaxed.
  Vertex edges_due(const Vertex& vertex, const Value<>& farthest, const Vertex& round) const {
    const Value<> distance = distance_of(vertex);
    if_(distance > farthest, [&] { enqueue(vertex, distance, round + 1); });
    if_(distance <= farthest && adapts_step(), [&] { words_.view().atomic_add(round % 2 + +EvenNear, 1); });
    return select(distance > farthest, 0, degree(vertex));
  }

  /// With few near vertices, a round only passes far ones on. With many, it relaxes some that will fall again.
  void adapt_step(const Vertex& round) const {
    const InOut<std::uint32_t> words = words_.view();
    const Vertex near_count = words.atomic_exchange((round + 1) % 2 + +EvenNear, 0);
    const Vertex size = words.atomic_exchange(+LastSize, words.atomic_load(round % 2));
    const Value<float> factor =
        select(near_count < size / 16, Value<float>(2), select(near_count > size / 8, Value<float>(0.5F), 1));
    words.atomic_store(+Step, bitcast<std::uint32_t>(step() * factor));
  }

  /// For one thread, once all have read the round's size and least key.
  void end_round(const Vertex& round) const {
    if_(adapts_step(), [&] { adapt_step(round); });
    words_.view().atomic_store(round % 2, 0);
    words_.view().atomic_store(+Round, round + 1);
    keys_.view().atomic_store(round % 2, bitcast(cast(Value<float>(HUGE_VALF), type_), keys_.type()));
  }

  void take_narrow_rounds() const {
    const NarrowWalk walk = narrow_walk(stream_.device().properties());
    KernelCall("narrow_rounds").with(*this).launch(stream_, 1, {walk.threads, 1}, [&] {
      const InOut<std::uint32_t> words = words_.view();
      const Shared<std::uint32_t> busiest(1);
      Var<std::uint32_t> spent(0);
      loop_([&] {
        if_(local_index() == 0, [&] { busiest.store(0, 0); });
        barrier();
        const Vertex round = words.atomic_load(+Round);
        const Vertex size = words.atomic_load(round % 2);
        const Value<> farthest = farthest_near(round);
        const Range own = {local_index(), select(size > walk.most_vertices, 0, size), walk.threads};
        const auto queued = [&](const Vertex& k) { return words.atomic_load(queue_of(round) + k); };
        Var<std::uint32_t> turns(select(size > walk.most_vertices, ~0U, 0));
        for_(own, [&](const Vertex& k) { turns += degree(queued(k)) + 1; });
        busiest.atomic_max(0, turns);
        barrier();
        const Vertex most = busiest.load_uniform(0);
        if_(local_index() == 0,
            [&] { words.atomic_store(+RoundIsWide, cast<std::uint32_t>(most > walk.level_turns)); });
        if_(most == 0 || most > walk.level_turns || spent > walk.launch_turns, [] { break_(); });
        if_(local_index() == 0, [&] { end_round(round); });
        for_(own, [&](const Vertex& k) {
          const Vertex vertex = queued(k);
          const Vertex first = graph_.offsets()[vertex];
          for_(first, first + edges_due(vertex, farthest, round),
               [&](const Vertex& edge) { relax_edge(vertex, edge, round); });
        });
        spent += most;
      });
    });
  }

  void take_wide_round(std::uint32_t number, std::uint32_t size) const {
    const Param round(number);
    const auto queued = [&](const Value<UIndex>& k) { return words_[queue_of(round.get()) + k]; };
    const Buffer<std::uint32_t> firsts(stream_.device(), size + 1);
    KernelCall("count_due_edges").with(*this, firsts, round).launch(stream_, firsts.size(), {}, [&] {
      if_(global_index<UIndex>() + 1 == extent<UIndex>(), [&] { firsts.store(global_index<UIndex>(), 0); });
      if_(global_index<UIndex>() + 1 < extent<UIndex>(), [&] {
        firsts.store(global_index<UIndex>(),
                     edges_due(queued(global_index<UIndex>()), farthest_near(round.get()), round.get()));
      });
    });
    exclusive_scan(stream_, firsts, firsts);
    const RowRuns edges(stream_.device(), firsts);
    const std::uint64_t threads = edges.threads(stream_.download(firsts.slice(size))[0]);
    KernelCall("wide_round").with(*this, edges, round).launch(stream_, std::max<std::uint64_t>(threads, 1), {}, [&] {
      if_(global_index<UIndex>() == 0, [&] { end_round(round.get()); });
      edges.for_each([&](const Vertex& row, const Vertex& item) {
        const Vertex vertex = queued(row);
        relax_edge(vertex, graph_.offsets()[vertex] + (item - firsts[row]), round.get());
      });
    });
  }

  Stream& stream_;
  const Csr& graph_;
  Buffer<> weights_;
  DType type_;
  Buffer<> keys_;  ///< The least of each queue, and then each vertex's.
  /// The state; for each vertex, one more than the last round that it was queued for; and the two queues.
  Buffer<std::uint32_t> words_;
  StepRange steps_;
};

void require_weights(const Csr& graph, const Buffer<>& weights, const Buffer<>& distances) {
  require_size("shortest_paths", weights, graph.targets().size());
  require_size("shortest_paths", distances, graph.vertices());
  if ((weights.type() != DType::F32 && weights.type() != DType::F64) || distances.type() != weights.type()) {
    throw TypeError("shortest_paths: weights and distances are both f32 or both f64");
  }
}

}  // namespace

void shortest_paths(Stream& stream, const Csr& graph, const Buffer<>& weights, const Buffer<>& sources,
                    const Buffer<>& distances) {
  require_weights(graph, weights, distances);
  if (is_float(sources.type())) throw TypeError("shortest_paths: sources are integers");
  WeightedSearch(stream, graph, weights).run(sources, distances);
}

// Edges of no weight may lead round in a circle of shortest paths. A search along the edges of such paths cuts it.
void predecessors(Stream& stream, const Csr& graph, const Buffer<>& weights, const Buffer<>& sources,
                  const Buffer<>& distances, const Buffer<std::int32_t>& before) {
  require_weights(graph, weights, distances);
  const Buffer<std::uint32_t> targets(stream.device(), weights.size());
  const RowRuns edges(stream.device(), graph.offsets());
  KernelCall call("keep_tight_edges");
  call.with(edges, graph.targets(), weights, distances, targets).launch(stream, edges.threads(targets.size()), {}, [&] {
    edges.for_each([&](const Vertex& from, const Vertex& edge) {
      const Vertex to = graph.targets()[edge];
      targets.store(edge, select(!isinf(distances[to]) && distances[from] + weights[edge] == distances[to], to, from));
    });
  });
  const Csr tight(stream, graph.offsets(), targets);
  const Buffer<std::int32_t> hops(stream.device(), graph.vertices());
  breadth_first_search(stream, tight, sources, hops);
  predecessors(stream, tight, hops, before);
}

}  // namespace treadle::graph
