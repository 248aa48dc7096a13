// Vertices join one queue as they are found, so each level is a stretch of it. One workgroup walks through narrow
// levels, thousands in a launch. A wide level's edges are shared out evenly among all threads.
#include "algorithms/graph/vertices.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::graph {
namespace {

/// The words of a search's progress.
enum Progress : std::uint8_t { LevelBegin, QueueEnd, LevelDistance, LevelIsWide, ProgressWords };

class Search {
 public:
  Search(Stream& stream, const Csr& graph, const Buffer<std::int32_t>& distances)
      : stream_(stream),
        graph_(graph),
        distances_(distances.reinterpret<std::uint32_t>()),
        queue_(stream.device(), graph.vertices()),
        progress_(stream.device(), ProgressWords) {}

  void add_to(KernelCall& call) const { call.with(graph_.offsets(), graph_.targets(), distances_, queue_, progress_); }

  void run(const Buffer<>& sources) const {
    start(sources);
    while (true) {
      walk_narrow_levels();
      const std::vector<std::uint32_t> now = stream_.download(progress_);
      if (now[LevelBegin] == now[QueueEnd]) return;
      if (now[LevelIsWide] != 0) expand_wide_level(now[LevelBegin], now[QueueEnd], now[LevelDistance]);
    }
  }

 private:
  Vertex degree(const Vertex& vertex) const { return graph_.offsets()[vertex + 1] - graph_.offsets()[vertex]; }

  /// Queues the vertex if it is new. `progress` holds the queue's end.
  void reach(const Vertex& vertex, const Vertex& distance, const InOut<std::uint32_t>& progress) const {
    const InOut<std::uint32_t> distances = distances_.view();
    if_(and_(distances.atomic_load(vertex) == ~0U, [&] { return distances.atomic_min(vertex, distance) == ~0U; }),
        [&] { queue_.store(progress.atomic_add(+QueueEnd, 1), vertex); });
  }

  void start(const Buffer<>& sources) const {
    fill(stream_, distances_, ~0U);
    fill(stream_, progress_, 0);
    KernelCall("search_sources").with(distances_, queue_, progress_, sources).launch(stream_, sources.size(), {}, [&] {
      with_source(sources, queue_.view().size(), [&](const Vertex& source) { reach(source, 0, progress_.view()); });
    });
    // This throws if the graph or a source is wrong, before any loop depends on them.
    stream_.synchronize();
  }

  void walk_narrow_levels() const {
    const NarrowWalk walk = narrow_walk(stream_.device().properties());
    KernelCall("narrow_levels").with(*this).launch(stream_, 1, {walk.threads, 1}, [&] {
      const Shared<std::uint32_t> shared(ProgressWords);
      const Shared<std::uint32_t> busiest(1);
      const auto once = [](const Body& body) { if_(local_index() == 0, body); };
      once([&] {
        for (unsigned k = 0; k < ProgressWords; ++k) shared.store(k, progress_[k]);
        busiest.store(0, 0);
      });
      Var<std::uint32_t> begin(shared.load_uniform(+LevelBegin));
      Var<std::uint32_t> distance(shared.load_uniform(+LevelDistance));
      Var<std::uint32_t> spent(0);
      Var<bool> is_wide(false);
      loop_([&] {
        const Vertex end = shared.load_uniform(+QueueEnd);
        is_wide = end - begin > walk.most_vertices;
        if_(is_wide || begin == end || spent > walk.launch_turns, [] { break_(); });
        const Range own = {begin + local_index(), end, walk.threads};
        Var<std::uint32_t> turns(0);
        for_(own, [&](const Vertex& k) { turns += degree(queue_[k]) + 1; });
        if_(turns != 0, [&] { busiest.atomic_max(0, turns); });
        const Vertex most = busiest.load_uniform(0);
        is_wide = most > walk.level_turns;
        if_(is_wide, [] { break_(); });
        once([&] { busiest.store(0, 0); });
        distance += 1;
        for_(own, [&](const Vertex& k) {
          for_(graph_.offsets()[queue_[k]], graph_.offsets()[queue_[k] + 1],
               [&](const Vertex& edge) { reach(graph_.targets()[edge], distance.get(), shared); });
        });
        begin = end;
        spent += most;
        barrier();
      });
      once([&] {
        progress_.store(+LevelBegin, begin);
        progress_.store(+QueueEnd, shared[+QueueEnd]);
        progress_.store(+LevelDistance, distance);
        progress_.store(+LevelIsWide, cast<std::uint32_t>(is_wide));
      });
    });
  }

  void expand_wide_level(std::uint32_t begin, std::uint32_t end, std::uint32_t distance) const {
    const Param first(begin);
    const Param last(end);
    const Param next(distance + 1);
    const Buffer<std::uint32_t> firsts(stream_.device(), end - begin + 1);
    // The scan is exclusive, so it never uses the item past the level's end.
    const auto degree_at = [&](const Value<UIndex>& k) {
      return degree(queue_[minimum(first.get() + cast<std::uint32_t>(k), last.get() - 1)]);
    };
    exclusive_scan(stream_, Source::generate(firsts.size(), degree_at), firsts);
    const RowRuns edges(stream_.device(), firsts);
    const std::uint64_t threads = edges.threads(stream_.download(firsts.slice(end - begin))[0]);
    KernelCall call("wide_level");
    call.with(*this, edges, first, last, next).launch(stream_, std::max<std::uint64_t>(threads, 1), {}, [&] {
      if_(global_index<UIndex>() == 0, [&] {
        progress_.store(+LevelBegin, last.get());
        progress_.store(+LevelDistance, next.get());
      });
      edges.for_each([&](const Vertex& row, const Vertex& item) {
        const Vertex edge = graph_.offsets()[queue_[first.get() + row]] + (item - firsts[row]);
        reach(graph_.targets()[edge], next.get(), progress_.view());
      });
    });
  }

  Stream& stream_;
  const Csr& graph_;
  Buffer<std::uint32_t> distances_;
  Buffer<std::uint32_t> queue_;
  Buffer<std::uint32_t> progress_;
};

}  // namespace

void breadth_first_search(Stream& stream, const Csr& graph, const Buffer<>& sources,
                          const Buffer<std::int32_t>& distances) {
  require_size("breadth_first_search", distances, graph.vertices());
  if (is_float(sources.type())) throw TypeError("breadth_first_search: sources are integers");
  Search(stream, graph, distances).run(sources);
}

void predecessors(Stream& stream, const Csr& graph, const Buffer<std::int32_t>& distances,
                  const Buffer<std::int32_t>& before) {
  require_size("predecessors", distances, graph.vertices());
  require_size("predecessors", before, graph.vertices());
  const Buffer<std::uint32_t> least = before.reinterpret<std::uint32_t>();
  fill(stream, least, ~0U);
  const RowRuns edges(stream.device(), graph.offsets());
  KernelCall call("predecessors");
  call.with(edges, graph.targets(), distances, least).launch(stream, edges.threads(graph.targets().size()), {}, [&] {
    edges.for_each([&](const Vertex& from, const Vertex& edge) {
      const Vertex to = graph.targets()[edge];
      if_(distances[from] >= 0 && distances[to] == distances[from] + 1, [&] { least.view().atomic_min(to, from); });
    });
  });
}

}  // namespace treadle::graph
