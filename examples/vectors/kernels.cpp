#include "vectors/kernels.hpp"

namespace vectors {
namespace {

constexpr std::uint64_t threads = td::Workgroup().threads;

// What one workgroup touches. Saying so lets a KernelCall pass through buffers larger than a WebGPU binding; a Kernel
// works it out from its indices.
constexpr td::Footprint own_items = {threads, threads};
constexpr td::Footprint own_vectors = {threads * lane_count, threads* lane_count};

void require_vectors(const td::Buffer<>& vectors, std::uint64_t count, td::DType type) {
  if (vectors.size() == count * lane_count && vectors.type() == type) return;
  throw td::ArgumentError("expected " + std::to_string(count) + " vectors of four " + std::string(td::name_of(type)) +
                          " but got " + std::to_string(vectors.size()) + " items of " +
                          std::string(td::name_of(vectors.type())));
}

// The last vector may reach past the end, where loads give zeros and stores are dropped.
template <class T, bool writable>
td::Vector<T> own_vector(const td::View<T, true, writable>& vectors) {
  return vectors.clipped().load_run(td::global_index() * lane_count, lane_count);
}

void store_own_vector(const td::Out<float>& vectors, const td::Vector<float>& vector) {
  vectors.clipped().store_run(td::global_index() * lane_count, vector);
}

}  // namespace

void make_ramps(td::Stream& stream, const td::Buffer<float>& x, float offset, const td::Buffer<float>& ramps) {
  static const td::Kernel kernel(
      "make_ramps", [](const td::In<float>& steps, const td::Value<float>& start, const td::Out<float>& out) {
        const td::Value<float> step = steps.clipped()[td::global_index()];
        const td::Vector<float> ramp = {step, 2 * step, 3 * step, 4 * step};
        store_own_vector(out, ramp + td::Vector<float>::broadcast(start, lane_count));
      });
  require_vectors(ramps, x.size(), td::DType::F32);
  stream.launch(kernel, x.size(), x, offset, ramps);
}

void move_to_front(td::Stream& stream, const td::Buffer<float>& vectors, const td::Buffer<std::uint32_t>& lanes) {
  static const td::Kernel kernel("move_to_front", [](const td::InOut<float>& all, const td::In<std::uint32_t>& chosen) {
    const td::Vector<float> vector = own_vector(all);
    const td::Value<std::uint32_t> lane = chosen.clipped()[td::global_index()];
    store_own_vector(all, vector.insert(lane, vector[0]).insert(0, vector[lane]));
  });
  require_vectors(vectors, lanes.size(), td::DType::F32);
  stream.launch(kernel, lanes.size(), vectors, lanes);
}

void normalize(td::Stream& stream, const td::Buffer<float>& vectors, const td::Buffer<float>& directions,
               const td::Buffer<float>& lengths) {
  static const td::Kernel kernel(
      "normalize", [](const td::In<float>& all, const td::Out<float>& units, const td::Out<float>& sizes) {
        const td::Vector<float> vector = own_vector(all);
        store_own_vector(units, td::normalize(vector));
        sizes.clipped().store(td::global_index(), td::length(vector));
      });
  require_vectors(vectors, lengths.size(), td::DType::F32);
  require_vectors(directions, lengths.size(), td::DType::F32);
  stream.launch(kernel, lengths.size(), vectors, directions, lengths);
}

// A KernelCall takes its types from the buffers at run time, so one body serves them all.
void dot(td::Stream& stream, const td::Buffer<>& a, const td::Buffer<>& b, const td::Buffer<>& products) {
  require_vectors(a, products.size(), products.type());
  require_vectors(b, products.size(), products.type());
  td::KernelCall call("dot");
  call.streaming(a, own_vectors).streaming(b, own_vectors).streaming(products, own_items);
  call.launch(stream, products.size(), {}, [&] {
    products.view().clipped().store(td::global_index(), td::dot(own_vector(a.view()), own_vector(b.view())));
  });
}

void horizontal_sum(td::Stream& stream, const td::Buffer<>& vectors, const td::Buffer<>& sums) {
  require_vectors(vectors, sums.size(), sums.type());
  td::KernelCall call("horizontal_sum");
  call.streaming(vectors, own_vectors).streaming(sums, own_items);
  call.launch(stream, sums.size(), {},
              [&] { sums.view().clipped().store(td::global_index(), td::horizontal_sum(own_vector(vectors.view()))); });
}

}  // namespace vectors
