#include <map>
#include <numeric>

#include "support/devices.hpp"
#include "treadle/algorithms/graph/hash_table.hpp"
#include "treadle/algorithms/graph/traversal.hpp"
#include "treadle/algorithms/graph/union_find.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace {

DEVICE_SUITE(Graphs);

td::Value<bool> is_key_at_its_slot(const td::graph::HashTable& table, const td::Value<td::Index>& slot) {
  return td::cast<td::Index>(table.find(table.key_at(slot)).slot) == slot;
}

template <class T>
void expect_keys_counted(td::Stream& stream) {
  std::vector<T> numbers = {0, 1, ~T{0}, 0};
  for (T k = 0; k < 5000; ++k) numbers.push_back((k * k % 1009) << (8 * sizeof(T) - 10));
  std::map<T, std::uint32_t> wanted;
  for (const T key : numbers) ++wanted[key];

  const td::Buffer<T> keys = stream.upload(numbers);
  const td::graph::HashTable table(stream, wanted.size(), keys.type());
  const td::Buffer<std::uint32_t> counts(stream.device(), table.slots());
  td::fill(stream, counts, 0);
  td::KernelCall("count_keys").with(table, keys, counts).launch(stream, keys.size(), {}, [&] {
    td::if_(td::global_index() < td::extent(),
            [&] { counts.view().atomic_add(table.insert(keys[td::global_index()]).slot, 1); });
  });
  const td::Buffer<T> listed(stream.device(), table.slots());
  td::KernelCall("list_keys").with(table, listed).launch(stream, table.slots(), {}, [&] {
    const auto slot = td::global_index();
    td::if_(slot >= td::extent(), [] { td::return_(); });
    td::check(!table.is_used(slot) || is_key_at_its_slot(table, slot), "a key is not at its slot");
    td::check(!table.find(2 + td::cast<T>(slot)).found, "an absent key was found");
    listed.store(slot, table.key_at(slot));
  });
  std::map<T, std::uint32_t> found;
  const std::vector<T> slot_keys = stream.download(listed);
  const std::vector<std::uint32_t> slot_counts = stream.download(counts);
  for (std::size_t k = 0; k < slot_keys.size(); ++k) {
    if (slot_counts[k] != 0) found[slot_keys[k]] = slot_counts[k];
  }
  EXPECT_EQ(found, wanted);
  EXPECT_EQ(stream.download(td::Buffer<T>(table.count()))[0], wanted.size());
}

TEST_P(Graphs, AHashTableCountsKeysAsAMapDoes) {
  expect_keys_counted<std::uint32_t>(stream);
  if (device.properties().target.has_atomics64) return expect_keys_counted<std::uint64_t>(stream);
  EXPECT_THROW(expect_keys_counted<std::uint64_t>(stream), td::UnsupportedError);
}

TEST_P(Graphs, AFullHashTableIsReported) {
  for (const std::uint64_t keys : {101, 5000}) {
    const td::graph::HashTable table(stream, 100);
    const auto overfill = [&] {
      td::KernelCall("overfill").with(table).launch(stream, keys, {}, [&] {
        td::if_(td::global_index() < td::extent(), [&] { table.insert(td::cast<std::uint32_t>(td::global_index())); });
      });
      stream.synchronize();
    };
    EXPECT_THROW(overfill(), td::ExecutionError);
  }
}

TEST_P(Graphs, TheUnionsThatJoinMakeASpanningForest) {
  const td::graph::UnionFind sets(stream, 3000);
  const td::Buffer<std::int32_t> joins = stream.upload(std::vector<std::int32_t>{0});
  td::KernelCall("join_thirds").with(sets, joins).launch(stream, 6144, {}, [&] {
    const auto k = td::cast<std::uint32_t>(td::global_index());
    td::if_(sets.unite(k % 3000, (k + 3) % 3000), [&] { joins.view().atomic_add(0, 1); });
  });
  EXPECT_EQ(stream.download(joins)[0], 2997);
}

TEST_P(Graphs, ASearchCrossesNarrowAndWideLevels) {
  // 0 leads to 1, 1 to all from 2 to 201, and 2 to 202. 203 is alone.
  std::vector<std::int32_t> offsets = {0, 1, 201};
  offsets.resize(205, 202);
  std::vector<std::int32_t> targets(202);
  std::iota(targets.begin(), targets.end(), 1);
  const td::graph::Csr graph(stream, stream.upload(offsets), stream.upload(targets));
  const td::Buffer<std::int32_t> results(device, 204);
  td::graph::breadth_first_search(stream, graph, stream.upload(std::vector{0}), results);
  std::vector<std::int32_t> wanted = {0, 1};
  wanted.resize(202, 2);
  wanted.insert(wanted.end(), {3, -1});
  EXPECT_EQ(stream.download(results), wanted);

  const td::Buffer<std::int32_t> count(device, 1);
  td::graph::connected_components(stream, graph, results, count);
  wanted.assign(203, 0);
  wanted.push_back(1);
  EXPECT_EQ(stream.download(results), wanted);
  EXPECT_EQ(stream.download(count)[0], 2);
}

}  // namespace
