#include <algorithm>
#include <cstring>

#include "lang/per_thread.hpp"

namespace memory_test {
namespace {

using namespace per_thread;
using enum td::DType;
using support::random_items;
using support::same_items;
using Bytes = std::vector<std::uint8_t>;

DEVICE_SUITE(Memory);

/// Copies 1,003 items between slices, `run` at a time, and expects the bytes around the slice to stay as they were.
void expect_copy(td::Stream& stream, td::DType type, unsigned run, std::size_t from, std::size_t to) {
  constexpr std::size_t count = 1003;
  const std::size_t size = td::size_of(type);
  Bytes origin = random_items<std::uint8_t>(1100 * size, 1);
  Bytes expected = random_items<std::uint8_t>(1100 * size, 2);
  if (type == Bool) std::ranges::for_each(origin, [](std::uint8_t& byte) { byte &= 1; });
  const td::Buffer<std::uint8_t> whole = stream.upload(expected);
  const td::Buffer<> in = stream.upload(origin).reinterpret(type).slice(from, count);
  const td::Buffer<> out = whole.reinterpret(type).slice(to, count + 1);
  td::KernelCall("copy_runs").with(in, out, run).launch(stream, count / run + 1, {}, [&] {
    // An index inside a run stands for the run's first.
    const auto first = td::global_index() * run;
    out.view().store_run(first, in.view().load_run(first + (run - 1), run));
  });
  std::memcpy(&expected[to * size], &origin[from * size], count * size);
  std::memset(&expected[(to + count) * size], 0, size);
  EXPECT_TRUE(same_items(stream.download(whole), expected))
      << td::name_of(type) << " in runs of " << run << " from " << from << " to " << to;
}

TEST_P(Memory, SingleItemsOfEveryWidthLeaveTheirNeighboursAlone) {
  for (const td::DType type : {Bool, I8, F16, U32, I64}) expect_copy(stream, type, 1, 1, 3);
}

TEST_P(Memory, RunsAreCheckedItemByItemAtTheTail) {
  for (const auto& [type, run] : {std::pair(U8, 16), {Bool, 4}, {I8, 2}, {I16, 8}, {U32, 2}, {I32, 8}, {U64, 2}}) {
    expect_copy(stream, type, run, 16, 32);
  }
}

TEST_P(Memory, RunsWorkOnUnalignedSlices) {
  expect_copy(stream, U8, 4, 5, 2);
  expect_copy(stream, U32, 4, 1, 4);
  expect_copy(stream, U32, 4, 4, 3);
}

TEST_P(Memory, LoadWordsGivesLittleEndianBytesAndZerosPastTheEnd) {
  const td::Kernel kernel("load_words", [](const td::In<std::uint8_t>& bytes, const td::Out<std::uint32_t>& words) {
    words.store_run(4 * td::global_index(), bytes.load_words(16 * td::global_index(), 4));
  });
  const Bytes bytes = random_items<std::uint8_t>(300);
  for (const std::size_t first : {0, 16, 3}) {
    const td::Buffer<std::uint32_t> words(device, 80);
    stream.launch(kernel, 20, stream.upload(bytes).slice(first, 245), words);
    Words expected(80);
    std::memcpy(expected.data(), &bytes[first], 245);
    EXPECT_TRUE(same_items(stream.download(words), expected)) << "from byte " << first;
  }
}

TEST_P(Memory, OutOfRangeALoadGivesZeroAndAStoreIsDropped) {
  const td::Buffer<std::uint32_t> whole = stream.upload(Words(12, 5));
  const td::Buffer<std::uint32_t> middle = whole.slice(4, 4);
  const td::Buffer<std::uint32_t> nothing(device, 0);
  const auto rows = run(stream, 4, 4, [&](const Word& i, const Emit& emit) {
    const td::Shared<std::uint32_t> shared(4);
    const td::Local<std::uint32_t> local(4);
    shared.store(i, 5);
    local.store_run(0, td::Vector<std::uint32_t>::broadcast(5, 4));
    td::barrier();
    for (const td::InOut<std::uint32_t>& view : std::vector<td::InOut<std::uint32_t>>{middle.view(), shared, local}) {
      for (const td::Value<>& index : td::Tuple{i + 4, ~td::cast<std::int32_t>(i), ~td::cast<std::int8_t>(i),
                                                td::cast<std::uint64_t>(i) + (1ULL << 32), i + 0x80000000}) {
        view.store(index, 9);
        emit(view[index]);
      }
      emit(view[i] * td::cast<std::uint32_t>(view.size()) - 20);
    }
    emit(td::Table<std::uint32_t>({5, 5, 5, 5})[i + 4]);
    emit(nothing[i]);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t) { return Words(20, 0); }));
  EXPECT_EQ(stream.download(whole), Words(12, 5));
}

TEST_P(Memory, SharedAndLocalArraysHoldEveryType) {
  std::vector<td::DType> types = {Bool, I8, U16, F16, F32, I64};
  if (target.has_f64) types.push_back(F64);
  const auto rows = run(stream, 128, 64, [&](const Word& i, const Emit& emit) {
    const auto number = [](const Word& k, td::DType type) { return td::cast(td::cast<std::int32_t>(k) - 20, type); };
    for (const td::DType type : types) {
      const td::Shared<> shared(type, 64);
      const td::Local<> local(type, 3);
      shared.store(td::local_index(), number(i, type));
      td::for_(0, 3, [&](const Word& k) { local.store((i + k) % 3, number(i + k, type)); });
      td::shared_barrier();
      emit(td::cast<std::int32_t>(shared[td::local_index() ^ 33]));
      emit(td::cast<std::int32_t>(local[(i + 2) % 3]));
    }
  });
  EXPECT_TRUE(agree(rows, [&](std::uint32_t i) {
    Words expected;
    for (const td::DType type : types) {
      for (const std::uint32_t value : {(i ^ 33) - 20, i + 2 - 20}) {
        expected.push_back(type == Bool ? std::min(value, 1U) : value & (type == U16 ? 0xffff : ~0U));
      }
    }
    return expected;
  }));
}

TEST_P(Memory, TablesHoldAnyConstant) {
  const std::vector<float> floats = {-0.0F, INFINITY, NAN, 0.1F};
  const std::vector<std::int64_t> longs = {INT64_MIN, -1, 1LL << 40, 7};
  const std::vector<std::int8_t> bytes = {-128, -1, 0, 127};
  const auto rows = run(stream, 4, 4, [&](const Word& i, const Emit& emit) {
    emit(td::bitcast<std::uint32_t>(td::Table<float>(floats)[i]));
    emit(td::Table<std::int64_t>(longs)[i] >> 32);
    emit(td::Table<std::int8_t>(bytes)[i]);
    emit(td::Table<bool>({true, false, false, true})[i]);
    emit(td::Table<td::Half>({td::Half(0), td::Half(1), td::Half(2), td::Half(3)})[i]);
  });
  EXPECT_TRUE(agree(rows, [&](std::uint32_t i) -> Words {
    return {std::bit_cast<std::uint32_t>(floats[i]), static_cast<std::uint32_t>(longs[i] >> 32),
            static_cast<std::uint32_t>(bytes[i]), i % 3 == 0, i};
  }));
}

TEST_P(Memory, AThreadSeesItsOwnStoreThroughAnotherArgument) {
  const td::Kernel kernel("aliased", [](const td::In<std::uint32_t>& in, const td::Out<std::uint32_t>& out) {
    const auto i = td::global_index();
    out.store(i, in[i] + 1);
    out.store(i, in[i] * 10);
  });
  const td::Buffer<std::uint32_t> items = stream.upload(Words{1, 2, 3});
  const td::Buffer<std::uint32_t> apart(device, 3);
  stream.launch(kernel, 3, items, apart);
  stream.launch(kernel, 3, items, items);
  EXPECT_EQ(stream.download(apart), (Words{10, 20, 30}));
  EXPECT_EQ(stream.download(items), (Words{20, 30, 40}));
}

TEST_P(Memory, AWideIndexChangesNoResult) {
  bool wide = false;
  const auto note = [&](const td::ir::Function&, const td::Target&, const td::Variant& v) { wide = v.wide_index; };
  td::Stream wide_stream(support::open_device(GetParam(), {.wide_index = true, .on_compile = note}));
  expect_copy(wide_stream, U8, 16, 16, 32);
  expect_copy(wide_stream, I16, 1, 1, 3);
  const auto rows =
      run(wide_stream, 8, 4, [](const Word&, const Emit& emit) { emit((td::global_index() << 40) >> 39); });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) { return Words{2 * i}; }));
  EXPECT_TRUE(wide);
}

TEST_P(Memory, AnIndexConstantPast32BitsKeepsItsValue) {
  const td::Buffer<std::uint32_t> items = stream.upload(Words{5});
  const auto rows = run(stream, 4, 4, [&](const Word&, const Emit& emit) {
    emit(items[1ULL << 32]);
    emit(td::global_index() < (1ULL << 32));
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t) { return Words{0, 1}; }));
}

TEST(Checker, ReportsABrokenPromiseWithItsLine) {
  td::Stream stream(td::Device("interpreter"));
  const td::Buffer<std::uint32_t> items(stream.device(), 8);
  const auto fails_with = [&](const std::string& words, const std::function<td::Value<>(const Word&)>& load) {
    return support::throws<td::ExecutionError>(
        words, [&] { run(stream, 1, 1, [&](const Word& i, const Emit& emit) { emit(load(i)); }); });
  };
  const auto overrun = [&](const Word& i) { return items.view().unchecked()[i + 8]; };
  EXPECT_TRUE(fails_with("memory_test.cpp:" + std::to_string(__LINE__ - 1), overrun));
  EXPECT_TRUE(fails_with("unchecked load of item 8 of 8", overrun));
  EXPECT_TRUE(fails_with("not aligned", [&](const Word& i) { return items.view().unchecked().load_run(i + 1, 4)[0]; }));
}

}  // namespace
}  // namespace memory_test
