// Hopper's own instructions, as far as a machine without one can check them: that they are chosen, and that they
// compile.
#include <gtest/gtest.h>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/tensor_maps.hpp"
#include "lang/tiles/stages.hpp"
#include "toolchain/files.hpp"
#include "treadle/kernels.hpp"
#include "treadle/runtime/kernel_source.hpp"

namespace hopper_test {
namespace {

namespace td = treadle;
namespace tiles = td::tiles;
using Factor = td::TensorIn<td::Half, 2>;
using Result = td::TensorOut<float, 2>;
using Position = td::Value<td::Index>;

td::Target hopper() {
  td::Target target = td::typical_target(td::Dialect::Cuda);
  target.matrices = {.warpgroups = true, .fp8 = true};
  target.shared_bytes = 227 << 10;
  return target;
}

bool compiles(const std::string& source) {
  static const td::cuda::Compiler compiler = td::cuda::Compiler::for_cuda(90, 13000);
  return compiler.compile(source).find(".text.treadle_") != std::string::npos;
}

std::ptrdiff_t occurrences(const std::string& source, std::string_view text) {
  std::ptrdiff_t count = 0;
  for (std::size_t at = source.find(text); at != std::string::npos; at = source.find(text, at + 1)) ++count;
  return count;
}

/// The left factor's slices start `shift` columns in.
td::Kernel product(unsigned stages, bool is_paired, int shift = 0) {
  return {"product", {.threads = 256}, [=](const Result& out, const Factor& a, const Factor& b) {
            const Position steps = td::ceil_div(a.shape(1), 64);
            const Position row = td::workgroup_index() * 128;
            const tiles::Stages slices(steps, {{td::DType::F16, {128, 64}}, {td::DType::F16, {64, 256}, is_paired}},
                                       stages, [&](const Position& k, const tiles::Stages::Filling& stage) {
                                         stage.copy(0, tiles::Window(a, {row, k * 64 + shift}, {128, 64}));
                                         stage.copy(1, tiles::Window(b, {k * 64, 0}, {64, 256}));
                                       });
            tiles::TileVar total(tiles::full({128, 256}, td::DType::F32, 0));
            td::for_(0, steps, [&](const Position&) {
              const std::vector<tiles::Tile> factors = slices.take();
              total.set(dot(factors[0], factors[1], total.get()));
            });
            store(tiles::Window(out, {row, 0}, {1, 1}), sum(sum(total.get(), 1), 0));
          }};
}

TEST(Nvrtc, CompilesEachProductOfTilesThatTheSuiteMadeForHopper) {
  std::string all;
  for (const auto& [name, source] : toolchain::files_under(TREADLE_KERNEL_FOLDER, ".hopper")) {
    EXPECT_TRUE(compiles(source)) << name;
    all += source;
  }
  for (const char* form : {".f32.f16.f16 {", ".f32.bf16.bf16 {", ".f32.e4m3.e4m3 {", ".s32.s8.s8 {", ".f32.tf32.tf32 {",
                           "cp.async.bulk.tensor.2d"}) {
    EXPECT_NE(occurrences(all, form), 0) << form;
  }
}

TEST(Nvrtc, CompilesALargePipelineWithAProducerOfItsOwnAndCopiesForPairs) {
  const std::string source = td::source_of(product(4, true), hopper());
  for (const char* text : {"__launch_bounds__(384, 1) __cluster_dims__(2, 1, 1)", "barrier_become_producer(&",
                           ".multicast::cluster", "m64n256k16", "bar.sync 1, 256"}) {
    EXPECT_NE(occurrences(source, text), 0) << text;
  }
  EXPECT_EQ(occurrences(source, "__syncthreads"), 0);
  EXPECT_EQ(occurrences(source, "__grid_constant__"), 2);
  EXPECT_TRUE(compiles(source));
}

TEST(Hopper, TheCopyEngineIsNotGivenWindowsThatMayStartWithinARun) {
  EXPECT_NE(occurrences(td::source_of(product(2, false, 8), hopper()), "cp.async.bulk"), 0);
  EXPECT_EQ(occurrences(td::source_of(product(2, false, 4), hopper()), "cp.async.bulk"), 0);
}

// NVIDIA's assembler would let the second overwrite the first.
TEST(Hopper, OnlyOneProductTakesItsLeftFactorFromRegisters) {
  const td::Kernel twice("twice", {.threads = 128}, [](const Result& out, const Factor& a) {
    const tiles::Tile x = load(tiles::Window(a, {0, 0}, {64, 16}));
    const tiles::Tile y(load(tiles::Window(a, {0, 0}, {16, 16})).staged());
    tiles::TileVar total(tiles::full({64, 16}, td::DType::F32, 0));
    td::for_(0, a.shape(0), [&](const Position&) { total.set(dot(dot(x, y).cast(td::DType::F16), y, total.get())); });
    store(tiles::Window(out, {0, 0}, {64, 16}), total.get());
  });
  const std::string source = td::source_of(twice, hopper());
  EXPECT_EQ(occurrences(source, "wgmma.mma_async"), 2);
  EXPECT_EQ(occurrences(source, "}, {%"), 1);
}

TEST(Hopper, AMapIsMadeForEachTensorWhoseStridesSuit) {
  const td::Kernel kernel = product(2, false);
  td::Variant variant;
  variant.buffers.resize(4);
  const td::ir::Function lowered = td::lower(kernel.code(), hopper(), variant);
  static std::vector<std::vector<std::uint64_t>> made;
  td::cuda::DriverApi api;
  api.cuTensorMapEncodeTiled = [](void*, int, unsigned axes, void* address, const std::uint64_t* lengths,
                                  const std::uint64_t* strides, const unsigned* box, const unsigned*, int, int swizzle,
                                  int, int) {
    made.push_back({axes, std::bit_cast<std::uint64_t>(address), lengths[0], lengths[1], strides[0], box[0], box[1],
                    static_cast<std::uint64_t>(swizzle)});
    return 0;
  };
  // Each tensor's offset, and then each axis's length and stride. The rows of the last are not aligned.
  const std::vector<std::uint64_t> scalars = {0, 9, 9, 9, 1, 8, 300, 80, 70, 1, 0, 70, 250, 250, 1};
  std::vector<std::uint64_t> arguments = {0x1000, 0x2000, 0x3000};
  for (const td::ir::Parameter& parameter : lowered.parameters)
    arguments.push_back(parameter.origin == td::ir::Origin::Argument ? scalars.at(parameter.argument) : 0);
  std::vector<td::cuda::TensorMap> maps;
  td::cuda::TensorMapMaker(lowered).make(api, arguments, maps);
  EXPECT_EQ(maps.size(), 2);
  EXPECT_EQ(made, (std::vector<std::vector<std::uint64_t>>{{2, 0x2010, 70, 300, 160, 64, 128, 3}}));
}

}  // namespace
}  // namespace hopper_test
