#include "backends/interpreter/shadow.hpp"

#include "base/lists.hpp"

namespace treadle::interpreter {
namespace {

struct ShadowedStorage : backend::Storage {
  std::unique_ptr<backend::Storage> items;
  std::unique_ptr<backend::Storage> shadow;
};

backend::Address items_at(backend::Address address) {
  return {static_cast<ShadowedStorage*>(address.storage)->items.get(), address.offset};
}

backend::Address shadow_at(backend::Address address) {
  return {static_cast<ShadowedStorage*>(address.storage)->shadow.get(), address.offset};
}

class ShadowingQueue : public backend::Queue {
 public:
  explicit ShadowingQueue(std::unique_ptr<backend::Queue> inner) : inner_(std::move(inner)) {}

  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    inner_->upload(items_at(to), bytes);
    inner_->upload(shadow_at(to), std::vector(bytes.size(), std::byte{1}));
  }

  void download(backend::Address from, std::span<std::byte> bytes) override { inner_->download(items_at(from), bytes); }

  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    inner_->copy(items_at(to), items_at(from), bytes);
    inner_->copy(shadow_at(to), shadow_at(from), bytes);
  }

  void launch(const backend::Dispatch& dispatch) override {
    backend::Dispatch both = dispatch;
    both.buffers = joined(map_list(dispatch.buffers, items_at), map_list(dispatch.buffers, shadow_at));
    inner_->launch(both);
  }

  void follow(backend::Queue& earlier) override { inner_->follow(*static_cast<ShadowingQueue&>(earlier).inner_); }
  void finish() override { inner_->finish(); }
  std::unique_ptr<backend::Mark> mark() override { return inner_->mark(); }
  void wait_for(backend::Mark& mark) override { inner_->wait_for(mark); }

 private:
  std::unique_ptr<backend::Queue> inner_;
};

}  // namespace

std::unique_ptr<backend::Storage> shadowed(std::unique_ptr<backend::Storage> items,
                                           std::unique_ptr<backend::Storage> shadow) {
  auto storage = std::make_unique<ShadowedStorage>();
  storage->items = std::move(items);
  storage->shadow = std::move(shadow);
  return storage;
}

std::unique_ptr<backend::Queue> shadowing(std::unique_ptr<backend::Queue> inner) {
  return std::make_unique<ShadowingQueue>(std::move(inner));
}

}  // namespace treadle::interpreter
