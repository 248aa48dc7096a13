// The time that Treadle's own compiler takes over a sort: tracing, optimising and printing, with no vendor's compiler.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "treadle/codegen/source.hpp"
#include "treadle/runtime/backend.hpp"
#include "treadle/treadle.hpp"

namespace td = treadle;

namespace {

/// Stands for an H100, and only prints what it is given.
class PrintingDriver : public td::backend::Driver {
 public:
  explicit PrintingDriver(td::Dialect dialect) : dialect_(dialect) {}

  td::DeviceProperties properties() const override {
    td::DeviceProperties properties = host_->properties();
    properties.target = td::with_dialect(properties.target, dialect_);
    properties.forward_progress = dialect_ == td::Dialect::Cuda;
    if (dialect_ == td::Dialect::Cuda) properties.target.shared_bytes = 227 << 10;
    return properties;
  }
  std::unique_ptr<td::backend::Storage> allocate(std::uint64_t bytes) override { return host_->allocate(bytes); }
  std::unique_ptr<td::backend::Queue> make_queue() override { return host_->make_queue(); }
  std::unique_ptr<td::backend::Program> compile(const td::ir::Function& lowered,
                                                const td::backend::CodeCache& /*cache*/) override {
    td::generate_source(lowered, dialect_);
    return std::make_unique<td::backend::Program>();
  }

 private:
  td::Dialect dialect_;
  std::unique_ptr<td::backend::Driver> host_ = td::backend::open_driver("interpreter");
};

struct Times {
  double kernel = 0;  ///< Of the one that moves the items.
  double call = 0;
  std::uint64_t kernels = 0;
};

// A kernel is traced just before it is lowered, so its time starts when the one before it has been printed.
Times time_sort(const std::string& name, unsigned columns) {
  const td::Device device(name, {.cache_folder = ""});
  std::vector<td::Buffer<>> items;
  while (items.size() < columns) items.emplace_back(device, td::DType::U32, 1 << 20);
  const td::Profiler profiler(device);
  const td::Plan plan(device,
                      [&](td::Stream& recorder) { td::sort(recorder, td::Source::zip(items), td::Sink::zip(items)); });
  Times times;
  for (const td::ProfiledSpan& span : profiler.spans()) {
    if (span.name == "sort_move") times.kernel = std::max(times.kernel, span.start + span.seconds - times.call);
    times.call = span.start + span.seconds;
    ++times.kernels;
  }
  return times;
}

}  // namespace

int main() try {
  for (const auto& [name, dialect] : {std::pair("as_cuda", td::Dialect::Cuda), {"as_wgsl", td::Dialect::Wgsl}}) {
    td::backend::add(
        {.name = name,
         .remedy = "",
         .list = [] { return std::vector<td::DeviceInfo>(1); },
         .open = [own = dialect](unsigned, const td::DeviceOptions&) { return std::make_unique<PrintingDriver>(own); },
         .automatic = false});
    for (const unsigned columns : {1, 2}) {
      std::vector<Times> samples(15);
      for (Times& sample : samples) sample = time_sort(name, columns);
      std::ranges::sort(samples, {}, &Times::kernel);
      const Times& median = samples[samples.size() / 2];
      std::printf("%s, %s: the sort kernel %.1f ms; all %d kernels of the call %.1f ms\n", name,
                  columns == 1 ? "keys" : "pairs", 1e3 * median.kernel, static_cast<int>(median.kernels),
                  1e3 * median.call);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
