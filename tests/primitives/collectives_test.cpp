// The public workgroup collectives, as a user's kernel calls them.
#include <algorithm>

#include "primitives/affine.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace collectives_test {
namespace {

using affine::Words;
using support::same_items;

class Collectives : public testing::TestWithParam<std::uint32_t> {
 protected:
  static constexpr td::TileShape shape = {256, 4};

  /// Passes each tile of `words` through `collective`. Missing items are all ones.
  Words through(const Words& words, unsigned stripe, const std::function<td::Tuple(const td::Tuple&)>& collective) {
    const td::Buffer<std::uint32_t> buffer = stream.upload(words);
    const td::Function reader = td::Source(buffer).reader();
    const td::Function writer({td::DType::Index, td::DType::Index, td::DType::U32},
                              [&](const td::Tuple& inputs) { buffer.store(inputs[0], inputs[2]); });
    const auto pad = [](const td::Tuple& item, const td::Value<bool>& exists) {
      return td::Tuple{td::select(exists, item[0], ~0U)};
    };
    td::KernelCall("collective").with(reader, writer).launch(stream, words.size(), {shape.threads, shape.size()}, [&] {
      const td::Tile tile(shape, 1, stripe, td::workgroup_index());
      td::Tuple own;
      for (const td::Tuple& item : tile.load(reader, pad)) own.push_back(item[0]);
      std::vector<td::Tuple> results;
      for (const td::Value<>& result : collective(own)) results.push_back({result});
      tile.store(writer, results);
    });
    return stream.download(buffer);
  }

  td::Stream stream{support::open_device("interpreter", {.subgroup_size = GetParam()})};
  td::WorkgroupShape workgroup{shape.threads, GetParam()};
  Words words = affine::random_maps(1500);
};

INSTANTIATE_TEST_SUITE_P(SubgroupsOf, Collectives, testing::Values(1, 2, 4, 8, 16, 32, 64, 128));

TEST_P(Collectives, ScanEachTile) {
  const td::Combine combine = [](const td::Tuple& f, const td::Tuple& g) {
    return td::Tuple{affine::compose(f[0], g[0])};
  };
  const Words scanned = through(words, 1, [&](const td::Tuple& own) {
    const td::Value<> total = std::accumulate(own.begin() + 1, own.end(), own[0], affine::compose);
    td::Tuple results =
        td::workgroup_exclusive_scan(workgroup, {total}, td::constants({affine::identity}), combine).before;
    for (unsigned k = 1; k < own.size(); ++k) results.push_back(affine::compose(results.back(), own[k - 1]));
    return results;
  });
  EXPECT_TRUE(same_items(scanned, affine::scanned(words, {0, 1024, 1500}, false)));
}

TEST_P(Collectives, RankATileByDigit) {
  words.resize(1000);
  const Words ranks = through(words, td::rank_stripe(workgroup), [&](const td::Tuple& own) {
    return td::workgroup_rank(workgroup, shape.items, [&](unsigned k) { return own[k] >> 24; });
  });
  Words placed(words.size());
  for (std::size_t k = 0; k < words.size(); ++k) placed.at(ranks[k]) = words[k];
  std::ranges::stable_sort(words, {}, [](std::uint32_t word) { return word >> 24; });
  EXPECT_TRUE(same_items(placed, words));
}

TEST_P(Collectives, SortATileOnARangeOfBits) {
  words.resize(1000);
  const Words sorted = through(words, td::rank_stripe(workgroup), [&](td::Tuple own) {
    std::vector<td::Tuple> items = td::workgroup_sort(workgroup, {{own[0]}, {own[1]}, {own[2]}, {own[3]}}, 3, 14);
    for (unsigned k = 0; k < own.size(); ++k) own[k] = items[k][0];
    return own;
  });
  std::ranges::stable_sort(words, {}, [](std::uint32_t word) { return word >> 3 & 0x7ff; });
  EXPECT_TRUE(same_items(sorted, words));
}

}  // namespace
}  // namespace collectives_test
