// A back end for the kit to catch: the interpreter, except that it takes the XOR of integers for their OR.
#include <treadle/runtime/backend.hpp>

namespace {

namespace td = treadle;
namespace backend = treadle::backend;

class FaultyDriver : public backend::Driver {
 public:
  explicit FaultyDriver(const td::DeviceOptions& options) : inner_(backend::open_driver("interpreter", options)) {}

  td::DeviceProperties properties() const override { return inner_->properties(); }
  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override { return inner_->allocate(bytes); }
  std::unique_ptr<backend::Queue> make_queue() override { return inner_->make_queue(); }

  std::unique_ptr<backend::Program> compile(const td::ir::Function& lowered, const backend::CodeCache& cache) override {
    td::ir::Function changed = lowered;
    for (td::ir::Node& node : changed.nodes) {
      if (node.op == td::ir::Op::Xor && is_integer(node.type)) node.op = td::ir::Op::Or;
    }
    return inner_->compile(changed, cache);
  }

 private:
  std::unique_ptr<backend::Driver> inner_;
};

backend::Backend describe() {
  return {.name = "faulty",
          .remedy = "",
          .list = [] { return std::vector<td::DeviceInfo>{{"", "a wrong XOR", td::DeviceKind::EmulatedGpu}}; },
          .open = [](unsigned, const td::DeviceOptions& options) { return std::make_unique<FaultyDriver>(options); },
          .automatic = false};
}

const backend::Registration registration(describe);

}  // namespace
