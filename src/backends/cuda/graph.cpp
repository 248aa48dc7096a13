#include <algorithm>

#include "backends/cuda/objects.hpp"

namespace treadle::cuda {
namespace {

/// A chain of kernel nodes. A change of arguments reaches later launches of the graph only.
class Graph : public backend::Sequence {
 public:
  Graph(Context context, std::span<const backend::Dispatch> dispatches) : context_(context), nodes_(dispatches.size()) {
    const Current current(context_);
    api_.check(api_.cuGraphCreate(graph_.place(), 0), "make a graph");
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      const KernelNodeParams params = nodes_[k].arguments.set(dispatches[k]);
      api_.check(api_.cuGraphAddKernelNode_v2(&nodes_[k].handle, graph_.get(), k == 0 ? nullptr : &nodes_[k - 1].handle,
                                              k == 0 ? 0 : 1, &params),
                 "add a kernel to a graph");
    }
    api_.check(api_.cuGraphInstantiateWithFlags(ready_.place(), graph_.get(), 0), "make a graph ready");
  }

  void run(backend::Queue& queue, std::span<const backend::Dispatch> dispatches) override {
    const Current current(context_);
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      wanted_.gather(dispatches[k]);
      if (wanted_.values == nodes_[k].arguments.values) continue;
      const KernelNodeParams params = wanted_.set(dispatches[k]);
      api_.check(api_.cuGraphExecKernelNodeSetParams_v2(ready_.get(), nodes_[k].handle, &params),
                 "change a graph's arguments");
      nodes_[k].arguments.values = wanted_.values;
    }
    api_.check(api_.cuGraphLaunch(ready_.get(), stream_of(queue)), "launch a graph");
  }

 private:
  struct Node {
    Handle handle = nullptr;
    KernelArguments arguments;
  };

  Context context_;
  const DriverApi& api_ = context_.api;
  Owned graph_{context_, api_.cuGraphDestroy};
  Owned ready_{context_, api_.cuGraphExecDestroy};
  std::vector<Node> nodes_;
  KernelArguments wanted_;
};

}  // namespace

std::unique_ptr<backend::Sequence> make_graph(Context context, std::span<const backend::Dispatch> dispatches) {
  return std::make_unique<Graph>(context, dispatches);
}

}  // namespace treadle::cuda
