// What Treadle costs apart from its kernels: the host's time for a launch, scratch memory, and spare capacity.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

#include "measure/program.hpp"
#include "measure/timing.hpp"
#include "treadle/treadle.hpp"

namespace td = treadle;

namespace {

using Items = td::Buffer<std::uint32_t>;
using Primitive = std::function<void(td::Stream&, const td::Source&, const Items&)>;

// Few enough launches that the driver's queue never fills and makes the host wait.
double launch_microseconds(td::Stream& stream) {
  constexpr int launches = 400;
  const td::Kernel axpy("axpy", [](const td::InOut<float>& y, const td::In<float>& x, const td::Value<float>& a) {
    y.store(td::global_index(), a * x[td::global_index()] + y[td::global_index()]);
  });
  const td::Buffer<float> x = stream.upload(std::vector(256, 1.0F));
  const td::Buffer<float> y = stream.upload(std::vector(256, 1.0F));
  std::vector<double> samples(15);
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < launches; ++k) stream.launch(axpy, x.size(), y, x, 2.0F);
    sample = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches;
    stream.synchronize();
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

double counted_microseconds(td::Stream& stream, const Primitive& primitive, const Items& in, const Items& out) {
  const td::Source source = td::Source(in).first({stream.upload(std::vector{1024U}), in.size()});
  const td::Plan plan(stream.device(), [&](td::Stream& recorder) { primitive(recorder, source, out); });
  return 1e6 * td::measure::median_seconds(stream, [&] { plan.replay(stream); }, {.calls = 20});
}

// Segments of 64, as many as the source's count holds.
td::Source offsets_for(td::Stream& stream, const td::Source& items) {
  td::Source offsets = td::Source::generate(items.count().capacity() / 64 + 1,
                                            [](const td::Value<>& k) { return td::cast<std::uint32_t>(k) * 64; });
  const auto& count = items.count().on_device();
  if (!count) return offsets;
  const Items in_use(stream.device(), 1);
  td::transform(stream, td::Source(*count).map([](const td::Value<>& n) { return n / 64 + 1; }), in_use);
  return offsets.first({in_use, offsets.count().capacity()});
}

bool report(td::Stream& stream) {
  const std::map<std::string, Primitive> primitives = {
      {"reduce", [](td::Stream& s, const td::Source& in, const Items& out) { td::reduce(s, in, out); }},
      {"scan", [](td::Stream& s, const td::Source& in, const Items& out) { td::inclusive_scan(s, in, out); }},
      {"select",
       [](td::Stream& s, const td::Source& in, const Items& out) {
         td::select(s, in.filter([](const td::Value<>& v) { return v % 2 == 0; }), out);
       }},
      {"sort", [](td::Stream& s, const td::Source& in, const Items& out) { td::sort(s, in, out); }},
      {"segmented scan", [](td::Stream& s, const td::Source& in,
                            const Items& out) { td::segmented_inclusive_scan(s, in, offsets_for(s, in), out); }},
      {"segmented sort", [](td::Stream& s, const td::Source& in,
                            const Items& out) { td::segmented_sort(s, in, offsets_for(s, in), out); }},
  };
  std::printf("%s: a cached launch takes the host %.2f us\n", stream.device().name().c_str(),
              launch_microseconds(stream));
  const Items in(stream.device(), 1 << 28);
  const Items out(stream.device(), in.size());
  td::transform(
      stream,
      td::Source::generate(in.size(), [](const td::Value<>& i) { return td::cast<std::uint32_t>(i) * 2654435761U; }),
      in);
  for (const auto& entry : primitives) {
    const Primitive& primitive = entry.second;
    const td::Plan whole(stream.device(), [&](td::Stream& recorder) { primitive(recorder, in, out); });
    std::printf(
        "%-14s scratch %.2f%% of 2^28 items; 2^10 items take %.1f us in a capacity of 2^10 and %.1f us in one of "
        "2^28\n",
        entry.first.c_str(), 100.0 * static_cast<double>(whole.scratch_bytes()) / static_cast<double>(in.bytes()),
        counted_microseconds(stream, primitive, in.slice(0, 1024), out),
        counted_microseconds(stream, primitive, in, out));
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) { return td::measure::run_on_named_device(argc, argv, report); }
