#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "support/checks.hpp"
#include "support/devices.hpp"
#include "treadle/runtime/kernel_source.hpp"

namespace atomics_test {
namespace {

DEVICE_SUITE(Atomics);

enum Cell : std::uint8_t { Add, Min, Max, And, Or, Xor, Exchange, Claim, Ticket, Stored, CellCount };

/// Each thread offers one item to every cell, and keeps what three of them held before.
template <class T>
void update_cells(const td::InOut<T>& cells, const td::Value<T>& item, const td::Out<T>& before) {
  const auto at = [](Cell cell) { return static_cast<unsigned>(cell); };
  const auto i = td::global_index();
  cells.atomic_add(at(Add), item);
  cells.atomic_min(at(Min), item);
  cells.atomic_max(at(Max), item);
  cells.atomic_and(at(And), item | 0x55);
  cells.atomic_or(at(Or), item & 0x55);
  cells.atomic_xor(at(Xor), item);
  cells.atomic_store(at(Stored), 42);
  cells.atomic_add(at(CellCount), 1);
  before.store(3 * i, cells.atomic_exchange(at(Exchange), item));
  before.store(3 * i + 1, cells.atomic_compare_exchange(at(Claim), 127, item));
  before.store(3 * i + 2, cells.atomic_add(at(Ticket), 1));
}

template <class T>
td::Kernel make_kernel(bool shared) {
  return {"atomics", [=](const td::In<T>& items, const td::InOut<T>& cells, const td::Out<T>& before) {
            if (!shared) return update_cells<T>(cells, items[td::global_index()], before);
            const td::Shared<T> own(CellCount);
            own.store(td::local_index(), cells.atomic_load(td::local_index()));
            td::barrier();
            update_cells<T>(own, items[td::global_index()], before);
            td::barrier();
            cells.store(td::local_index(), own.atomic_load(td::local_index()));
          }};
}

template <class T>
void expect_atomics(td::Stream& stream, bool shared) {
  SCOPED_TRACE(std::string(td::name_of(td::dtype_of<T>)) + (shared ? " in workgroup memory" : " in a buffer"));
  std::vector<T> items = support::random_items<T>(shared ? 256 : 2048);
  std::vector<T> expected(CellCount + 1, 127);
  const td::Buffer<T> cells = stream.upload(expected);
  const td::Buffer<T> before(stream.device(), 3 * items.size());
  stream.launch(make_kernel<T>(shared), items.size(), stream.upload(items), cells.slice(0, CellCount), before);
  const std::vector<T> after = stream.download(cells);
  const std::vector<T> seen = stream.download(before);

  std::vector<T> exchanged = {after[Exchange]};
  std::vector<T> tickets;
  std::vector<T> winners;
  for (std::size_t k = 0; k < items.size(); ++k) {
    __builtin_add_overflow(expected[Add], items[k], &expected[Add]);
    expected[Min] = std::min(expected[Min], items[k]);
    expected[Max] = std::max(expected[Max], items[k]);
    expected[And] &= items[k] | 0x55;
    expected[Or] |= items[k] & 0x55;
    expected[Xor] ^= items[k];
    exchanged.push_back(seen[3 * k]);
    if (seen[3 * k + 1] != after[Claim]) winners.push_back(items[k]);
    tickets.push_back(seen[3 * k + 2]);
  }
  ASSERT_EQ(winners.size(), 1);
  expected[Claim] = winners[0];
  expected[Exchange] = after[Exchange];
  expected[Ticket] += items.size();
  expected[Stored] = 42;
  EXPECT_EQ(after, expected);

  items.push_back(127);
  EXPECT_EQ(std::multiset(exchanged.begin(), exchanged.end()), std::multiset(items.begin(), items.end()));
  std::vector<T> every_ticket(tickets.size());
  std::iota(every_ticket.begin(), every_ticket.end(), 127);
  std::ranges::sort(tickets);
  EXPECT_TRUE(support::same_items(tickets, every_ticket));
}

TEST_P(Atomics, EveryUpdateOf32BitsIsIndivisible) {
  for (const bool shared : {false, true}) {
    expect_atomics<std::uint32_t>(stream, shared);
    expect_atomics<std::int32_t>(stream, shared);
  }
}

TEST_P(Atomics, Of64BitsWorkOrAreRefusedByName) {
  for (const bool shared : {false, true}) {
    if (target.has_atomics64) {
      expect_atomics<std::uint64_t>(stream, shared);
      expect_atomics<std::int64_t>(stream, shared);
    } else {
      EXPECT_TRUE(support::throws<td::UnsupportedError>("64-bit atomics",
                                                        [&] { expect_atomics<std::uint64_t>(stream, shared); }));
    }
  }
}

TEST_P(Atomics, MoveRuns) {
  const td::Kernel kernel("atomic_runs", [](const td::InOut<std::uint32_t>& items) {
    const auto first = 4 * td::global_index();
    items.atomic_store_run(first, items.atomic_load_run(first, 4) + 1);
  });
  std::vector<std::uint32_t> items = support::random_items<std::uint32_t>(1003);
  const td::Buffer<std::uint32_t> buffer = stream.upload(items);
  stream.launch(kernel, 251, buffer);
  for (std::uint32_t& item : items) ++item;
  EXPECT_TRUE(support::same_items(stream.download(buffer), items));
}

template <class T>
void expect_float_atomics(td::Stream& stream, bool shared) {
  const auto update = [](const td::InOut<T>& cells) {
    const td::Value<T> own = td::cast<T>(td::local_index()) - 40;
    cells.atomic_add(0, own / 4);
    cells.atomic_subtract(1, own);
    cells.atomic_min(2, own);
    cells.atomic_max(3, own);
    cells.atomic_max(4, td::select(own == 7, NAN, own));
    cells.atomic_compare_exchange(5, 1, 2.5);
    cells.atomic_exchange(6, -8);
  };
  const td::Kernel kernel("float_atomics", {64}, [&](const td::InOut<T>& cells, const td::InOut<T>& only_added) {
    only_added.atomic_add(0, 0.5);
    if (!shared) return update(cells);
    const td::Shared<T> own(7);
    own.store(td::local_index(), 1);
    td::barrier();
    update(own);
    td::barrier();
    cells.store(td::local_index(), own[td::local_index()]);
  });
  const td::Buffer<T> cells = stream.upload(std::vector<T>(7, 1));
  const td::Buffer<T> sum = stream.upload(std::vector<T>{1});
  stream.launch(kernel, 64, cells, sum);
  std::vector<T> found = stream.download(cells);
  EXPECT_TRUE(std::isnan(std::exchange(found[4], 0)));
  EXPECT_EQ(found, (std::vector<T>{-135, 545, -40, 23, 0, 2.5, -8}));
  EXPECT_EQ(stream.download(sum)[0], 33);
}

TEST_P(Atomics, WorkOnFloats) {
  for (const bool shared : {false, true}) {
    expect_float_atomics<float>(stream, shared);
    if (target.has_atomics64) expect_float_atomics<double>(stream, shared);
  }
}

TEST_P(Atomics, OfEveryTypeShareOneBufferWithOtherAccesses) {
  constexpr int threads = 100;
  const td::Buffer<std::uint32_t> words = stream.upload(std::vector<std::uint32_t>(48, 0));
  const td::Buffer<std::int32_t> signed_words(words.reinterpret(td::DType::I32));
  const td::Buffer<float> floats(words.reinterpret(td::DType::F32));
  const td::Buffer<std::uint8_t> bytes(words.reinterpret(td::DType::U8));
  const td::Buffer<std::int64_t> pairs(words.reinterpret(td::DType::I64));
  const td::Kernel kernel("mixed_atomics", {threads}, [&] {
    const td::Value<std::int32_t> own = td::cast<std::int32_t>(td::local_index());
    words.view().atomic_add(0, 3);
    signed_words.view().atomic_min(1, own - 7);
    floats.view().atomic_add(2, 0.25);
    words.view().atomic_compare_exchange(3, 0, 9);
    bytes.view().store(64 + own, td::cast<std::uint8_t>(own + 1));
    td::if_(own == 0, [&] { words.view().store_run(8, words.view().load_run(12, 4) + 5); });
    if (target.has_atomics64) pairs.view().atomic_min(2, td::cast<std::int64_t>(own) - (std::int64_t{1} << 40));
  });
  stream.launch(kernel, threads);

  std::vector<std::uint32_t> expected = {3 * threads, -7U, std::bit_cast<std::uint32_t>(0.25F * threads), 9};
  expected.resize(48);
  if (target.has_atomics64) expected[5] = -256U;
  std::fill_n(&expected[8], 4, 5);
  for (unsigned k = 0; k < threads; ++k) expected[16 + k / 4] |= (k + 1) << (k % 4 * 8);
  EXPECT_TRUE(support::same_items(stream.download(words), expected));
}

TEST(AtomicsOnWebGpu, AreSingleInstructionsWhereABindingHasOneType) {
  td::Target target = td::typical_target(td::Dialect::Wgsl);
  target.has_atomics64 = true;
  target.instructions.buffer_float_adds = 4;
  const td::Kernel kernel("native_atomics", [](const td::InOut<float>& sums, const td::InOut<std::int32_t>& least,
                                               const td::InOut<std::int64_t>& greatest) {
    sums.atomic_add(0, 0.5);
    least.atomic_min(0, -1);
    greatest.atomic_max(0, 1);
  });
  const std::string source = td::source_of(kernel, target);
  for (const char* cell : {"atomic<f32>", "atomic<i32>", "atomic<i64>"})
    EXPECT_NE(source.find(cell), std::string::npos);
  EXPECT_EQ(source.find("atomicCompareExchange"), std::string::npos) << source;
}

}  // namespace
}  // namespace atomics_test
