#include "faults/failing_device.hpp"

#include "treadle/runtime/backend.hpp"

namespace faults {
namespace {

namespace backend = td::backend;

void pass(Injector& injector, Fault kind) {
  if (injector.countdown < 0 || (injector.fault != kind && injector.fault != Fault::Loss)) return;
  if (injector.countdown > 0) return void(--injector.countdown);
  injector.has_struck = true;
  if (injector.fault == Fault::Allocation) throw td::OutOfMemoryError("injected");
  throw td::DeviceError("injected");
}

struct CountedStorage : backend::Storage {
  CountedStorage(std::shared_ptr<Injector> injector, std::unique_ptr<Storage> inner)
      : injector(std::move(injector)), inner(std::move(inner)) {
    ++this->injector->live_storages;
  }
  ~CountedStorage() override { --injector->live_storages; }

  std::shared_ptr<Injector> injector;
  std::unique_ptr<Storage> inner;
};

backend::Address inside(backend::Address address) {
  return {static_cast<CountedStorage*>(address.storage)->inner.get(), address.offset};
}

class FailingQueue : public backend::Queue {
 public:
  FailingQueue(std::shared_ptr<Injector> injector, std::unique_ptr<Queue> inner)
      : injector_(std::move(injector)), inner_(std::move(inner)) {}

  void upload(backend::Address to, std::span<const std::byte> bytes) override { alive().upload(inside(to), bytes); }
  void download(backend::Address from, std::span<std::byte> bytes) override { alive().download(inside(from), bytes); }
  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    alive().copy(inside(to), inside(from), bytes);
  }
  void launch(const backend::Dispatch& dispatch) override {
    backend::Dispatch own = dispatch;
    for (backend::Address& address : own.buffers) address = inside(address);
    alive().launch(own);
  }
  void follow(Queue& earlier) override { alive().follow(*static_cast<FailingQueue&>(earlier).inner_); }
  void finish() override { alive().finish(); }
  std::unique_ptr<backend::Mark> mark() override { return alive().mark(); }

 private:
  Queue& alive() {
    pass(*injector_, Fault::Loss);
    return *inner_;
  }

  std::shared_ptr<Injector> injector_;
  std::unique_ptr<Queue> inner_;
};

class FailingDriver : public backend::Driver {
 public:
  explicit FailingDriver(std::shared_ptr<Injector> injector) : injector_(std::move(injector)) {}

  td::DeviceProperties properties() const override {
    td::DeviceProperties properties = inner_->properties();
    properties.finds_faults = false;
    return properties;
  }

  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override {
    pass(*injector_, Fault::Allocation);
    return std::make_unique<CountedStorage>(injector_, inner_->allocate(bytes));
  }

  std::unique_ptr<backend::Program> compile(const td::ir::Function& lowered, const backend::CodeCache& cache) override {
    pass(*injector_, Fault::Compile);
    if (injector_->cached_bytes != 0) {
      const auto code = [&] { return std::string(injector_->cached_bytes, 'c'); };
      EXPECT_EQ(cache(td::ir::digest_of(lowered), code), code());
    }
    return inner_->compile(lowered, cache);
  }

  std::unique_ptr<backend::Queue> make_queue() override {
    pass(*injector_, Fault::Loss);
    return std::make_unique<FailingQueue>(injector_, inner_->make_queue());
  }

 private:
  std::shared_ptr<Injector> injector_;
  std::unique_ptr<Driver> inner_ = backend::open_driver("interpreter");
};

}  // namespace

td::Device failing_device(const std::shared_ptr<Injector>& injector, const std::string& cache_folder) {
  return backend::make_device(std::make_unique<FailingDriver>(injector),
                              {"failing:0", "the interpreter, with faults", td::DeviceKind::EmulatedGpu},
                              {.cache_folder = cache_folder});
}

}  // namespace faults
