#include <filesystem>
#include <fstream>
#include <future>

#include "backends/host/host_driver.hpp"
#include "base/system.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/sample_kernels.hpp"

namespace cache_test {
namespace {

using namespace sample_kernels;
namespace fs = std::filesystem;

DEVICE_SUITE(KernelCache);

/// Opens the device anew on a cache folder, runs one kernel, and tells how many came from the disk.
std::uint64_t disk_hits(const std::string& name, const fs::path& folder) {
  const td::Device device = support::open_device(name, {.cache_folder = folder});
  EXPECT_TRUE(adds_correctly(device));
  return device.counters().disk_hits;
}

TEST_P(KernelCache, ASecondOpeningLoadsFromDiskAndMendsATruncatedEntry) {
  const td::system::TemporaryFolder folder;
  EXPECT_EQ(disk_hits(GetParam(), folder.path()), 0);
  // Opening a device may run a kernel too. The interpreter has no machine code, and WebGPU's driver keeps its own.
  const std::uint64_t entries = std::distance(fs::directory_iterator(folder.path()), {});
  EXPECT_EQ(entries == 0, target.is_interpreted() || target.binding.by_words);
  EXPECT_EQ(disk_hits(GetParam(), folder.path()), entries);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), entries);

  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
    fs::resize_file(entry, entry.file_size() / 2);
  }
  EXPECT_EQ(disk_hits(GetParam(), folder.path()), 0);
  EXPECT_EQ(disk_hits(GetParam(), folder.path()), entries);
}

TEST_P(KernelCache, AFolderThatCannotBeWrittenIsDoneWithout) {
  // Permissions would not stop root, and a file in the way does.
  const td::system::TemporaryFolder folder;
  std::ofstream(folder.path() / "file") << "not a folder";
  EXPECT_EQ(disk_hits(GetParam(), folder.path() / "file" / "cache"), 0);
  EXPECT_EQ(disk_hits(GetParam(), ""), 0);
}

TEST_P(KernelCache, TwoKernelsOfOneNameKeepTheirOwnHelpers) {
  const td::Buffer<std::uint32_t> out(device, 2);
  for (const std::uint32_t number : {1, 2}) {
    const td::Function helper({td::DType::U32}, [&](const Word&) { return Word(number); });
    const td::Kernel kernel("same_name", {1}, [&](const td::Out<std::uint32_t>& result) {
      result.store(0, helper({td::local_index()})[0]);
    });
    stream.launch(kernel, 1, out);
    td::KernelCall("same_name").with(out, helper).launch(stream, 1, {1}, [&] { out.store(1, helper({Word(0)})[0]); });
    EXPECT_EQ(stream.download(out), Words(2, number));
  }
}

TEST_P(KernelCache, ANewSizeOrScalarCompilesNothing) {
  EXPECT_TRUE(adds_correctly(device));
  const td::Counters before = device.counters();
  for (std::uint32_t turn = 1; turn <= 10; ++turn) EXPECT_TRUE(adds_correctly(device, 137 * turn * turn, turn));
  EXPECT_EQ(device.counters().compiles, before.compiles);
  EXPECT_EQ(device.counters().launches, before.launches + 10);
  EXPECT_EQ(device.counters().readbacks, before.readbacks + 10);
}

TEST_P(KernelCache, ACallThatDoesNotListItsBufferIsRefused) {
  const td::Buffer<std::uint32_t> out(device, 1);
  EXPECT_TRUE(support::throws<td::KernelError>(
      "does not list", [&] { td::KernelCall("forgetful").launch(stream, 1, {1}, [&] { out.store(0, 1); }); }));
}

/// A back end over the interpreter's driver, which counts the programs that exist.
class CountingDriver : public td::backend::Driver {
 public:
  explicit CountingDriver(std::shared_ptr<int> token) : token_(std::move(token)) {}

  td::DeviceProperties properties() const override { return inner_->properties(); }
  std::unique_ptr<td::backend::Storage> allocate(std::uint64_t bytes) override { return inner_->allocate(bytes); }
  std::unique_ptr<td::backend::Queue> make_queue() override { return inner_->make_queue(); }
  std::unique_ptr<td::backend::Program> compile(const td::ir::Function& lowered,
                                                const td::backend::CodeCache& cache) override {
    struct Counted : td::host::HostProgram {
      std::string run(const td::host::HostDispatch& dispatch) const override {
        return static_cast<const td::host::HostProgram&>(*inner).run(dispatch);
      }
      std::unique_ptr<td::backend::Program> inner;
      std::shared_ptr<int> token;
    };
    auto program = std::make_unique<Counted>();
    program->inner = inner_->compile(lowered, cache);
    program->token = token_;
    return program;
  }

 private:
  std::unique_ptr<td::backend::Driver> inner_ = td::backend::open_driver("interpreter");
  std::shared_ptr<int> token_;
};

TEST(LoadedKernels, AreBoundedAndAPlanKeepsItsOwn) {
  const auto token = std::make_shared<int>();
  td::Stream stream(td::backend::make_device(std::make_unique<CountingDriver>(token), {"counting"}, {}));
  const td::Buffer<std::uint32_t> sum = stream.upload(Words{0});
  const auto add = [&](td::Stream& on, std::uint32_t number) {
    td::KernelCall("add").with(sum, number).launch(on, 1, {1}, [&] { sum.store(0, sum[0] + number); });
  };
  const td::Plan plan(stream.device(), [&](td::Stream& recorder) { add(recorder, 1000000); });
  constexpr std::uint32_t kernels = 3 * td::DeviceState::most_kernels;
  for (std::uint32_t number = 1; number <= kernels; ++number) add(stream, number);
  EXPECT_LE(token.use_count(), td::DeviceState::most_kernels + 4);

  plan.replay(stream);
  add(stream, 1);
  EXPECT_EQ(stream.download(sum)[0], 1000001 + kernels * (kernels + 1) / 2);
}

TEST(DiskCache, DropsWhatWasUsedLongestAgoAndNoFileOfTheUsers) {
  const td::system::TemporaryFolder folder;
  const fs::path own = folder.path() / td::Digest().hex();
  td::system::write_file(own, std::string(20000, 'x'));
  const td::DiskCache cache(folder.path(), 10000);
  const auto key = [](unsigned k) { return td::Digest().add(k); };
  for (unsigned k = 0; k < 40; ++k) {
    cache.keep(key(k), std::string(900, 'y'));
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::seconds(1));
    }
    EXPECT_TRUE(cache.find(key(0)));
    std::uint64_t bytes = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) bytes += entry.file_size();
    EXPECT_LE(bytes - fs::file_size(own), 10000);
  }
  EXPECT_TRUE(cache.find(key(39)));
  EXPECT_FALSE(cache.find(key(1)));
}

TEST(DiskCache, ServesEightProcessesThatStartOnItCold) {
  const td::system::TemporaryFolder folder;
  const auto run_example = [&] {
    return td::system::run_process({"env", "TREADLE_DEVICE=cpu", "TREADLE_CACHE_DIR=" + folder.path().string(),
                                    fs::read_symlink("/proc/self/exe").replace_filename("example_axpy")});
  };
  std::vector<std::future<td::system::ProcessResult>> runs(8);
  for (auto& run : runs) run = std::async(std::launch::async, run_example);
  for (auto& run : runs) {
    const td::system::ProcessResult result = run.get();
    EXPECT_TRUE(result.succeeded) << result.output;
    EXPECT_EQ(result.output, run_example().output);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) EXPECT_TRUE(entry.is_regular_file());
}

TEST(KernelCallChecker, FindsAHostValueThatIsNotListed) {
  td::Stream stream(td::Device("interpreter", {}));
  const td::Buffer<std::uint32_t> out(stream.device(), 1);
  const auto call = [&](int unlisted) {
    td::KernelCall("forgetful").with(out).launch(stream, 1, {1}, [&] { out.store(0, unlisted); });
  };
  call(1);
  EXPECT_TRUE(support::throws<td::KernelError>("does not list", [&] { call(2); }));
}

}  // namespace
}  // namespace cache_test
