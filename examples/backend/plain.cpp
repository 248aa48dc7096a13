// A whole back end outside the library, on public headers alone. It prints each kernel as C++, builds that with `c++`,
// and runs it at once on the calling thread. Linking or loading this library adds the device "plain".
#include <dlfcn.h>
#include <algorithm>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <treadle/base/error.hpp>
#include <treadle/runtime/backend.hpp>

#include "cxx_printer.hpp"

namespace plain {
namespace {

namespace td = treadle;
namespace backend = treadle::backend;

struct Storage : backend::Storage {
  explicit Storage(std::uint64_t size) : bytes(new (std::nothrow) std::byte[size]) {
    if (!bytes) throw td::OutOfMemoryError("the host is out of memory");
  }
  std::unique_ptr<std::byte[]> bytes;  // NOLINT(modernize-avoid-c-arrays): a vector would fill it.
};

std::byte* pointer_to(backend::Address at) { return static_cast<Storage*>(at.storage)->bytes.get() + at.offset; }

/// A private folder that lasts for one build.
struct Folder {
  Folder() {
    if (mkdtemp(path.data()) == nullptr) throw td::DeviceError("cannot make " + path);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  std::string path = "/tmp/plain-XXXXXX";
};

class Program : public backend::Program {
 public:
  Program(const td::ir::Function& lowered, const backend::CodeCache& cache) {
    // Contraction would fuse float operations that the kernel keeps apart.
    const std::string compiler = "c++ -O1 -nodefaultlibs -fPIC -shared -ffp-contract=off -fno-strict-aliasing";
    const std::string source = print_cxx(lowered);
    const td::Digest key = td::Digest().add(compiler).add(source);
    const Folder folder;
    // The loader takes two libraries of one path for the same, so the path names the code.
    const std::string library = folder.path + "/" + key.hex();
    const std::string code = cache(key, [&] {
      std::ofstream(library + ".cpp") << source;
      const std::string command = compiler + " " + library + ".cpp -lm -lc -o " + library;
      // NOLINTNEXTLINE(concurrency-mt-unsafe,cert-env33-c,bugprone-command-processor): nothing in it is the user's.
      if (std::system(command.c_str()) != 0) throw td::DeviceError("c++ failed on kernel " + lowered.name);
      std::ifstream built(library, std::ios::binary);
      return std::string(std::istreambuf_iterator(built), {});
    });
    std::ofstream(library, std::ios::binary) << code;
    handle_.reset(dlopen(library.c_str(), RTLD_NOW));
    if (!handle_) throw td::DeviceError("cannot load kernel " + lowered.name);
    entry_ = reinterpret_cast<Entry>(dlsym(handle_.get(), "run"));
  }

  void run(const backend::Dispatch& dispatch) const {
    std::vector<void*> buffers(dispatch.buffers.size());
    std::ranges::transform(dispatch.buffers, buffers.begin(), pointer_to);
    entry_(buffers.data(), dispatch.parameters.data(), dispatch.workgroups);
  }

 private:
  using Entry = void (*)(void* const*, const std::uint64_t*, std::uint32_t);

  std::unique_ptr<void, int (*)(void*)> handle_{nullptr, dlclose};
  Entry entry_ = nullptr;
};

struct Mark : backend::Mark {
  bool is_done() override { return true; }
  void wait() override {}
  double seconds_since(backend::Mark& earlier) override {
    return std::chrono::duration<double>(time - static_cast<Mark&>(earlier).time).count();
  }
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

/// Each call does its work before it returns, so there is never anything to wait for.
struct Queue : backend::Queue {
  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, pointer_to(to));
  }
  void download(backend::Address from, std::span<std::byte> bytes) override {
    std::copy_n(pointer_to(from), bytes.size(), bytes.begin());
  }
  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    std::copy_n(pointer_to(from), bytes, pointer_to(to));
  }
  void launch(const backend::Dispatch& dispatch) override {
    static_cast<const Program*>(dispatch.program)->run(dispatch);
  }
  void follow(backend::Queue& /*earlier*/) override {}
  void finish() override {}
  std::unique_ptr<backend::Mark> mark() override { return std::make_unique<Mark>(); }
};

struct Driver : backend::Driver {
  td::DeviceProperties properties() const override {
    td::DeviceProperties properties;
    properties.target = cxx_target();
    return properties;
  }
  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override { return std::make_unique<Storage>(bytes); }
  std::unique_ptr<backend::Program> compile(const td::ir::Function& lowered, const backend::CodeCache& cache) override {
    return std::make_unique<Program>(lowered, cache);
  }
  std::unique_ptr<backend::Queue> make_queue() override { return std::make_unique<Queue>(); }
};

backend::Backend describe() {
  return {.name = "plain",
          .remedy = "Install a C++ compiler as c++.",
          .list = [] { return std::vector<td::DeviceInfo>{{"", "the calling thread", td::DeviceKind::Cpu}}; },
          .open = [](unsigned, const td::DeviceOptions&) { return std::make_unique<Driver>(); },
          .automatic = false};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace plain
