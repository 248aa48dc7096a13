#include "runtime/plan/export_device.hpp"

#include <cstring>

#include "treadle/base/error.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle {
namespace {

class ExportQueue : public backend::Queue {
 public:
  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    std::string& contents = static_cast<ExportedStorage*>(to.storage)->contents;
    contents.resize(std::max<std::uint64_t>(contents.size(), to.offset + bytes.size()));
    std::memcpy(&contents[to.offset], bytes.data(), bytes.size());
  }
  void download(backend::Address /*from*/, std::span<std::byte> /*bytes*/) override { refuse(); }
  void copy(backend::Address /*to*/, backend::Address /*from*/, std::uint64_t /*bytes*/) override { refuse(); }
  void launch(const backend::Dispatch& /*dispatch*/) override { refuse(); }
  void follow(backend::Queue& /*earlier*/) override {}
  void finish() override {}
  std::unique_ptr<backend::Mark> mark() override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    throw UnsupportedError("export_plan: nothing runs during an export; launch on the stream that it passes in");
  }
};

class ExportDriver : public backend::Driver {
 public:
  DeviceProperties properties() const override {
    DeviceProperties properties;
    properties.target = typical_target(Dialect::StandardWgsl);
    properties.resident_threads = 1 << 16;
    properties.max_dispatch = 1 << 30;
    properties.forward_progress = false;
    properties.copy_alignment = 4;
    return properties;
  }

  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override {
    auto storage = std::make_unique<ExportedStorage>();
    storage->bytes = bytes;
    return storage;
  }

  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& /*cache*/) override {
    auto shader = std::make_unique<ExportedShader>();
    shader->entry = entry_point(lowered);
    shader->source = generate_source(lowered, Dialect::StandardWgsl);
    shader->written = written_bindings(lowered);
    shader->messages = lowered.messages;
    return shader;
  }

  std::unique_ptr<backend::Queue> make_queue() override { return std::make_unique<ExportQueue>(); }
};

}  // namespace

Device export_device() {
  // The files must not depend on this machine's memory or on what was tuned here.
  return backend::make_device(std::make_unique<ExportDriver>(), {"a browser", "standard WebGPU", DeviceKind::Gpu},
                              {.memory_limit = 1ULL << 40, .cache_folder = ""});
}

}  // namespace treadle
