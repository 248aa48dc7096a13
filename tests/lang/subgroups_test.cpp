#include <algorithm>

#include "lang/per_thread.hpp"

namespace subgroups_test {
namespace {

using namespace per_thread;

DEVICE_SUITE(Subgroups);

bool votes(std::uint32_t thread) { return thread * thread % 37 < 9; }

void trace_collectives(const Word& i, const Emit& emit) {
  const Word lane = td::subgroup_lane();
  const td::Value<bool> vote = i * i % 37 < 9;
  const td::LaneMask mask = td::subgroup_ballot(vote);
  // Of two items the first is kept, so the order shows.
  const td::Combine earliest = [](const td::Tuple& a, const td::Tuple&) { return a; };
  const td::Tuple mixed = td::subgroup_shuffle(
      {td::cast<std::uint64_t>(i) << 32, td::cast<float>(i), td::cast<std::int8_t>(i), vote}, lane + 3);
  for (const td::Value<>& value : td::Tuple{
           td::subgroup_size(), lane, td::subgroup_index(), mixed[0] >> 32, mixed[1], mixed[2], mixed[3], mask.count(),
           (mask & td::LaneMask::earlier()).count(), td::select(mask.any(), mask.first(), 999),
           td::select(mask.any(), mask.last(), 999), td::subgroup_match(td::select(vote, 5U, 1U) + 8 * i, 3).count(),
           td::subgroup_any(vote), td::subgroup_all(i != 77), td::subgroup_inclusive_sum(i), td::subgroup_sum(i),
           td::subgroup_inclusive_scan({i}, earliest)[0], td::subgroup_reduce({i}, earliest)[0]}) {
    emit(value);
  }
  td::if_(td::subgroup_index() % 2 == 1, [&] { emit(td::subgroup_sum(Word(1))); });
}

Words expected_collectives(std::uint32_t i, std::uint32_t size, std::uint32_t workgroup) {
  const std::uint32_t lane = i % size;
  const std::uint32_t first = i - lane;
  const std::uint32_t partner = first + (lane + 3) % size;
  const std::uint32_t subgroup = i % workgroup / size;
  Words voters;
  for (std::uint32_t k = 0; k < size; ++k) {
    if (votes(first + k)) voters.push_back(k);
  }
  const auto count = static_cast<std::uint32_t>(voters.size());
  const auto before = static_cast<std::uint32_t>(std::ranges::lower_bound(voters, lane) - voters.begin());
  const auto sum = [&](std::uint32_t lanes) { return lanes * first + lanes * (lanes - 1) / 2; };
  return {size,
          lane,
          subgroup,
          partner,
          partner,
          static_cast<std::uint32_t>(static_cast<std::int8_t>(partner)),
          votes(partner) ? 1U : 0U,
          count,
          before,
          count > 0 ? voters.front() : 999,
          count > 0 ? voters.back() : 999,
          votes(i) ? count : size - count,
          count > 0 ? 1U : 0U,
          77 / size != i / size ? 1U : 0U,
          sum(lane + 1),
          sum(size),
          first,
          first,
          subgroup % 2 * size};
}

void expect_collectives(const td::Device& device, std::uint32_t size, std::uint32_t workgroup = 256) {
  td::Stream stream(device);
  EXPECT_TRUE(agree(run(stream, 2 * workgroup, workgroup, trace_collectives),
                    [&](std::uint32_t i) { return expected_collectives(i, size, workgroup); }))
      << "subgroups of " << size;
}

TEST_P(Subgroups, ShuffleVoteScanAndReduce) { expect_collectives(device, target.subgroup_size); }

TEST_P(Subgroups, AreSingleThreadsWhenTheyDoNotDivideTheWorkgroup) { expect_collectives(device, 1, 45); }

TEST_P(Subgroups, CanBeTurnedOff) { expect_collectives(support::open_device(GetParam(), {.subgroup_size = 1}), 1); }

TEST(SubgroupSizes, AllWorkOnTheInterpreter) {
  for (std::uint32_t size = 1; size <= 128; size *= 2) {
    expect_collectives(td::Device("interpreter", {.subgroup_size = size}), size);
  }
}

TEST_P(Subgroups, ElectShuffleByDistanceAndCombineByEachOperation) {
  const std::uint32_t size = target.subgroup_size;
  const auto item = [](const auto& i) { return i * i % 23 + 1; };
  const auto rows = run(stream, 128, 128, [&](const Word& i, const Emit& emit) {
    const Word x = item(i);
    for (const td::Value<>& value : td::Tuple{
             td::subgroup_elect(), td::subgroup_broadcast(i, 0), td::subgroup_shuffle_xor(i, 1),
             td::subgroup_shuffle_up(i, 2), td::subgroup_shuffle_down(i, 2),
             td::subgroup_ballot(x > 9).contains(td::subgroup_size() - 1), td::subgroup_exclusive_sum(x),
             td::subgroup_inclusive_product(x), td::subgroup_exclusive_min(x), td::subgroup_max(td::cast<float>(x)),
             td::subgroup_exclusive_bit_and(x), td::subgroup_inclusive_bit_or(x), td::subgroup_bit_xor(x)}) {
      emit(value);
    }
  });
  EXPECT_TRUE(agree(rows, [&](std::uint32_t i) -> Words {
    const std::uint32_t lane = i % size;
    const std::uint32_t first = i - lane;
    const auto fold = [&](std::uint32_t lanes, std::uint32_t result, const auto& combine) {
      for (std::uint32_t k = 0; k < lanes; ++k) result = combine(result, item(first + k));
      return result;
    };
    return {lane == 0 ? 1U : 0U,
            first,
            first + (lane ^ 1) % size,
            lane >= 2 ? i - 2 : i,
            lane + 2 < size ? i + 2 : i,
            item(first + size - 1) > 9 ? 1U : 0U,
            fold(lane, 0, std::plus<>()),
            fold(lane + 1, 1, std::multiplies<>()),
            fold(lane, ~0U, std::ranges::min),
            fold(size, 0, std::ranges::max),
            fold(lane, ~0U, std::bit_and<>()),
            fold(lane + 1, 0, std::bit_or<>()),
            fold(size, 0, std::bit_xor<>())};
  }));
}

}  // namespace
}  // namespace subgroups_test
