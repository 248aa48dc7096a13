// CUB's side of each race, and the driver's copy.
#include <cub/cub.cuh>
#include <map>
#include <memory>
#include <stdexcept>

#include "contender.hpp"

namespace race {
namespace {

using Word = std::uint32_t;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUB: ") + cudaGetErrorString(status));
}

struct Arena {
  Word* allocate(std::size_t words) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, 4 * words + 4));
    owned.emplace_back(memory, cudaFree);
    return static_cast<Word*>(memory);
  }

  std::vector<std::shared_ptr<void>> owned;
  std::vector<Word*> in;
  std::vector<Word*> out;
  int* count = nullptr;
  int n = 0;
  void* scratch = nullptr;
  std::size_t scratch_bytes = 0;
};

struct IsEven {
  __device__ bool operator()(Word item) const { return item % 2 == 0; }
};

template <class T>
T* as(Word* words) {
  return reinterpret_cast<T*>(words);
}

constexpr int counted = -1;
constexpr int all = -2;

struct Peer {
  int outputs;
  int length;  ///< Of each output: a number of words, `all` of the input's, or `counted` on the device.
  cudaError_t (*call)(Arena&);
};

#define PEER(function, ...) [](Arena& a) { return cub::function(a.scratch, a.scratch_bytes, __VA_ARGS__); }

const std::map<std::string, Peer> peers = {
    {"copy",
     {1, all, [](Arena& a) { return cudaMemcpyAsync(a.out[0], a.in[0], 4ULL * a.n, cudaMemcpyDeviceToDevice); }}},
    {"reduce", {1, 1, PEER(DeviceReduce::Sum, a.in[0], a.out[0], a.n)}},
    {"scan", {1, all, PEER(DeviceScan::InclusiveSum, a.in[0], a.out[0], a.n)}},
    {"scan_f32", {1, all, PEER(DeviceScan::InclusiveSum, as<float>(a.in[0]), as<float>(a.out[0]), a.n)}},
    {"scan_u64",
     {1, all, PEER(DeviceScan::InclusiveSum, as<std::uint64_t>(a.in[0]), as<std::uint64_t>(a.out[0]), a.n / 2)}},
    {"select", {1, counted, PEER(DeviceSelect::If, a.in[0], a.out[0], a.count, a.n, IsEven())}},
    {"run_length", {2, counted, PEER(DeviceRunLengthEncode::Encode, a.in[0], a.out[0], a.out[1], a.count, a.n)}},
    {"reduce_by_key",
     {2, counted,
      PEER(DeviceReduce::ReduceByKey, a.in[0], a.out[0], a.in[1], a.out[1], a.count, cuda::std::plus<>(), a.n)}},
    {"histogram",
     {1, 256, PEER(DeviceHistogram::HistogramEven, as<std::uint8_t>(a.in[0]), a.out[0], 257, 0, 256, 4LL * a.n)}},
    {"sort_keys", {1, all, PEER(DeviceRadixSort::SortKeys, a.in[0], a.out[0], a.n)}},
    {"sort_pairs", {2, all, PEER(DeviceRadixSort::SortPairs, a.in[0], a.out[0], a.in[1], a.out[1], a.n)}},
};

double time_calls(Arena& arena, const Peer& peer, unsigned calls) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  check(cudaEventRecord(start));
  for (unsigned k = 0; k < calls; ++k) check(peer.call(arena));
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return milliseconds / 1e3;
}

Columns read_outputs(const Arena& arena, const Peer& peer) {
  int length = peer.length == all ? arena.n : peer.length;
  if (length == counted) check(cudaMemcpy(&length, arena.count, sizeof length, cudaMemcpyDeviceToHost));
  Columns columns;
  for (const Word* out : arena.out) {
    check(cudaMemcpy(columns.emplace_back(length).data(), out, 4ULL * length, cudaMemcpyDeviceToHost));
  }
  return columns;
}

}  // namespace

bool cub_has(const std::string& workload) { return peers.count(workload) != 0; }

Contender cub_contender(const std::string& workload, const Columns& input) {
  const Peer& peer = peers.at(workload);
  const auto arena = std::make_shared<Arena>();
  arena->n = static_cast<int>(input[0].size());
  for (const Words& column : input) {
    arena->in.push_back(arena->allocate(column.size()));
    check(cudaMemcpy(arena->in.back(), column.data(), 4 * column.size(), cudaMemcpyHostToDevice));
  }
  for (int k = 0; k < peer.outputs; ++k)
    arena->out.push_back(arena->allocate(peer.length > 0 ? peer.length : arena->n));
  arena->count = as<int>(arena->allocate(1));
  // Without scratch memory a call only says how much it needs.
  check(peer.call(*arena));
  arena->scratch = arena->allocate(arena->scratch_bytes / 4);
  return {[arena, &peer](unsigned calls) { return time_calls(*arena, peer, calls); },
          [arena, &peer] { return read_outputs(*arena, peer); }};
}

}  // namespace race
