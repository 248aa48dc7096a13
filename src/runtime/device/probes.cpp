#include "runtime/device/probes.hpp"

#include "treadle/lang/subgroups.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/lang/tiles.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {
namespace {

std::uint32_t word_from(const Device& device, const Kernel& probe, std::uint64_t threads) {
  Stream stream(device);
  const Buffer<std::uint32_t> word(device, 1);
  stream.launch(probe, threads, word);
  return stream.download(word)[0];
}

}  // namespace

std::uint32_t measure_subgroup_size(const Device& device) {
  const Kernel probe("subgroup_size", [](const Out<std::uint32_t>& size) {
    if_(local_index() == 0, [&] { size.store(0, subgroup_size()); });
  });
  const std::uint32_t measured = word_from(device, probe, 1);
  return std::has_single_bit(measured) && measured <= 128 ? measured : 1;
}

// Every item of the left factor differs, and the right one permutes its columns, so any other layout shows.
bool multiplies_tiles_rightly(const Device& device) {
  constexpr tiles::Sides sides = {16, 16};
  const bool has_bf16 = device.properties().target.matrices.cooperative_bf16;
  const Kernel probe("matrix_layout", Workgroup{32}, [&](const Out<std::uint32_t>& faults) {
    const tiles::Tile rows = tiles::row_indices(sides).cast(DType::U32);
    const tiles::Tile columns = tiles::column_indices(sides).cast(DType::U32);
    const tiles::Tile sources = (columns * 5 + 3) & 15;
    const tiles::Tile expected = ((rows * 16 + sources) * 2).cast(DType::F32);
    const auto faults_of = [&](DType type) {
      const tiles::Tile left = (rows * 16 + columns).cast(type);
      const tiles::Tile right((rows == sources).cast(type).staged());
      const tiles::Tile from_registers = tiles::dot(left, right);
      return (tiles::dot(tiles::Tile(left.staged()), right, from_registers) != expected).cast(DType::U32);
    };
    const tiles::Tile all = has_bf16 ? faults_of(DType::F16) + faults_of(DType::BF16) : faults_of(DType::F16);
    const Value<> count = tiles::sum(tiles::sum(all, 1), 0).items()[0];
    if_(local_index() == 0, [&] { faults.store(0, count); });
  });
  return word_from(device, probe, 32) == 0;
}

}  // namespace treadle
