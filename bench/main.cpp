// Races Treadle against CUB on a GPU and the standard library on the CPU, and prints a row of CSV for each result.
#include <CLI/CLI.hpp>
#include <bit>
#include <chrono>
#include <cstdio>

#include "measure/report.hpp"
#include "workloads.hpp"

namespace race {
namespace {

using Clock = std::chrono::steady_clock;

struct Timing {
  double first = 0;    ///< By the host's clock, with any compiling.
  double latency = 0;  ///< Of one call and a wait, by the host's clock.
  double each = 0;     ///< Of one call among many in a submission.
};

template <class Measure>
double median_of(unsigned samples, const Measure& measure) {
  std::vector<double> seconds(samples);
  std::ranges::generate(seconds, measure);
  std::ranges::sort(seconds);
  return seconds[samples / 2];
}

double host_seconds(const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Timing time_contender(const Contender& contender, bool gpu) {
  const auto one_call = [&] { return host_seconds([&] { contender.time(1); }); };
  Timing timing;
  timing.first = one_call();
  const unsigned calls = gpu ? 20 : 1;
  contender.time(calls);
  timing.each = median_of(5, [&] { return contender.time(calls) / calls; });
  timing.latency = gpu ? median_of(5, one_call) : timing.each;
  return timing;
}

Contender treadle_contender(td::Stream& stream, const Workload& workload, const Columns& input, bool from_plan) {
  Resident resident;
  for (const Words& column : input) resident.in.push_back(stream.upload(column));
  for (const std::size_t length : workload.output_lengths(input[0].size())) {
    td::fill(stream, resident.out.emplace_back(stream.device(), length), 0xdeadbeef);
  }
  resident.count = stream.upload(std::vector{static_cast<std::uint32_t>(resident.out[0].size())});
  const auto plan = std::make_shared<std::optional<td::Plan>>();
  const auto time = [=, &stream, &workload](unsigned calls) {
    if (from_plan && !*plan)
      plan->emplace(stream.device(), [&](td::Stream& recorder) { workload.call(recorder, resident); });
    return stream.time([&] {
      for (unsigned k = 0; k < calls; ++k) *plan ? (*plan)->replay(stream) : workload.call(stream, resident);
    });
  };
  const auto output = [=, &stream] {
    Columns columns;
    for (const auto& out : resident.out)
      columns.push_back(stream.download(out.slice(0, stream.download(resident.count)[0])));
    return columns;
  };
  // The host's memory is allocated once, as a program that calls again and again would have it.
  const auto round_trip = [=, &stream, &input, &workload, results = Columns(resident.out.size())]() mutable {
    for (std::size_t k = 0; k < input.size(); ++k) stream.write(resident.in[k], input[k]);
    *plan ? (*plan)->replay(stream) : workload.call(stream, resident);
    const std::size_t length = stream.download(resident.count)[0];
    for (std::size_t k = 0; k < results.size(); ++k) {
      results[k].resize(length);
      stream.read(resident.out[k].slice(0, length), results[k]);
    }
  };
  return {time, output, round_trip};
}

bool agree(const Columns& ours, const Columns& theirs, double tolerance) {
  if (tolerance == 0) return ours == theirs;
  return std::ranges::equal(ours.at(0), theirs.at(0), [&](std::uint32_t a, std::uint32_t b) {
    const double expected = std::bit_cast<float>(b);
    return std::abs(std::bit_cast<float>(a) - expected) <= tolerance * std::max(std::abs(expected), 1.0);
  });
}

struct PeerResult {
  std::string name;
  Timing timing;
  Columns output;
};

// Where CUB has no counterpart the plain loop runs once, to check against.
PeerResult run_peer(const Workload& workload, const Columns& input, bool gpu) {
#ifdef TREADLE_HAS_CUB
  if (gpu && cub_has(workload.peer)) {
    const Contender cub = cub_contender(workload.peer, input);
    return {"CUB", time_contender(cub, true), cub.output()};
  }
#else
  if (gpu) throw std::runtime_error("a race on a GPU needs CUB; configure with nvcc on the PATH");
#endif
  const Contender plain = standard_contender(workload.peer, input);
  if (!gpu) return {"std", time_contender(plain, false), plain.output()};
  const double seconds = plain.time(1);
  return {"host loop", {seconds, seconds, seconds}, plain.output()};
}

bool run_workload(const Workload& workload, unsigned log2_items, const std::vector<std::string>& devices,
                  bool from_plan) {
  const Columns input = workload.input(std::size_t{1} << log2_items);
  std::map<bool, PeerResult> peers;
  bool all_agree = true;
  for (const std::string& name : devices) {
    td::Stream stream{td::Device(name)};
    const bool gpu = stream.device().properties().kind == td::DeviceKind::Gpu;
    if (!peers.contains(gpu)) peers[gpu] = run_peer(workload, input, gpu);
    const PeerResult& peer = peers[gpu];
    const Contender contender = treadle_contender(stream, workload, input, from_plan);
    const Timing ours = time_contender(contender, gpu);
    const bool right = agree(contender.output(), peer.output, workload.tolerance);
    const double with_transfer = median_of(3, [&] { return host_seconds(contender.round_trip); });
    std::printf("%s,%u,%s,%.4f,%s,%.4f,%.2f,%.4f,%.4f,%.4f,%.1f,%s\n", workload.name.c_str(), log2_items, name.c_str(),
                1e3 * ours.each, peer.name.c_str(), 1e3 * peer.timing.each, peer.timing.each / ours.each,
                1e3 * ours.latency, 1e3 * peer.timing.latency, 1e3 * with_transfer, 1e3 * ours.first,
                right ? "right" : "WRONG");
    std::fflush(stdout);
    all_agree &= right;
  }
  return all_agree;
}

int run(int argc, char** argv) {
  std::vector<std::string> devices = {"auto"};
  std::vector<std::string> only;
  std::vector<unsigned> sizes = {28};
  bool from_plan = false;
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.push_back(workload.name);
  CLI::App app("Races Treadle against CUB on a GPU and the standard library on the CPU");
  app.add_option("--devices", devices, "Treadle's devices")->delimiter(',');
  app.add_option("--only", only, "Some of the workloads")->delimiter(',')->check(CLI::IsMember(names));
  app.add_option("--log2", sizes, "Items, as powers of two")->delimiter(',')->check(CLI::Range(10, 30));
  app.add_flag("--plan", from_plan, "Replay Treadle's side from a plan");
  CLI11_PARSE(app, argc, argv);

  std::puts(
      "workload,log2_items,device,ms,peer,peer_ms,speed,latency_ms,peer_latency_ms,with_transfer_ms,first_ms,check");
  bool all_agree = true;
  for (const Workload& workload : workloads()) {
    if (!only.empty() && std::ranges::find(only, workload.name) == only.end()) continue;
    for (const unsigned size : sizes) all_agree &= run_workload(workload, size, devices, from_plan);
  }
  return all_agree ? 0 : 1;
}

}  // namespace
}  // namespace race

int main(int argc, char** argv) {
  try {
    return race::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
