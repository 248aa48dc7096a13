#include "support/null_gpu.hpp"

#include <gtest/gtest.h>

#include <iostream>

#include "backends/vulkan/programs.hpp"
#include "treadle/base/error.hpp"

namespace support {
namespace {

namespace td = treadle;

class NullGpu : public testing::Environment {
 public:
  NullGpu(const td::vulkan::Instance& instance, std::uint32_t subgroup_size)
      : context_(instance.vk, instance.adapters[0], td::vulkan::open_device(instance.vk, instance.adapters[0]),
                 {.subgroup_size = subgroup_size}) {}

  const td::Target& target() const { return context_.capabilities.properties.target; }

  void compile(const td::ir::Function& kernel, const td::Variant& variant) {
    const auto never_cached = [](const td::Digest&, const std::function<std::string()>& build) { return build(); };
    EXPECT_NE(compile_program(context_, layout_.get(), td::lower(kernel, target(), variant), never_cached)->pipeline,
              nullptr);
    ++kernels_;
  }

  void TearDown() override {
    EXPECT_NE(kernels_, 0);
    std::cout << kernels_ << " kernels compiled for " << context_.adapter.info().description << '\n';
  }

 private:
  td::vulkan::Context context_;
  td::vulkan::Owned layout_ = make_pipeline_layout(context_);
  std::atomic<unsigned> kernels_ = 0;
};

NullGpu* null_gpu = nullptr;

}  // namespace

void open_null_gpu(std::uint32_t subgroup_size) {
  const td::vulkan::Instance& instance = td::vulkan::loaded_instance();
  if (instance.adapters[0].info().kind != td::DeviceKind::Gpu) throw td::DeviceError("--null-gpu: Vulkan lists no GPU");
  null_gpu = new NullGpu(instance, subgroup_size);
  testing::AddGlobalTestEnvironment(null_gpu);
  if (null_gpu->target().subgroup_size != subgroup_size)
    throw td::ArgumentError("--null-gpu: it has no such subgroups");
}

void compile_for_null_gpu(const std::string& device, td::DeviceOptions& options) {
  if (null_gpu == nullptr || device != "interpreter") return;
  options.on_compile = [own = options.on_compile](const auto& kernel, const auto& target, const auto& variant) {
    if (own) own(kernel, target, variant);
    // If the interpreter refuses the kernel, this throws what the test expects.
    td::lower(kernel, target, variant);
    null_gpu->compile(kernel, variant);
  };
}

}  // namespace support
