// A team reads its window together into one histogram. Its loads coalesce, and it needs a sixteenth of the shared
// memory that a histogram for each thread would.
#include "algorithms/bytes/team_entropy.hpp"

#include "algorithms/bytes/byte_range.hpp"
#include "algorithms/bytes/entropy_terms.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

constexpr std::uint32_t team_workgroup = 256;

/// A member's share of the bytes from `begin` below `end`, which are at least 16.
void count_share(const In<std::uint8_t>& data, const Value<UIndex>& begin, const Value<UIndex>& end,
                 const Value<std::uint32_t>& member, std::uint32_t team,
                 const std::function<void(const Byte&)>& count) {
  const Value<UIndex> first_whole = ceil_div(begin, 16) * 16;
  const Value<UIndex> last_whole = end / 16 * 16;
  if_(begin + member < first_whole, [&] { count(cast<std::uint32_t>(data[begin + member])); });
  if_(last_whole + member < end, [&] { count(cast<std::uint32_t>(data[last_whole + member])); });
  for_({first_whole + 16 * member, last_whole, 16 * team}, [&](const Value<UIndex>& at) {
    for (const Byte& byte : bytes_of(data.load_words(at, 4).lanes())) count(byte);
  });
}

}  // namespace

bool suits_teams(const DeviceProperties& device, std::uint64_t window, std::uint64_t stride) {
  return !primitives::is_sequential(device) && stride >= window && window >= 512 && stride <= 1 << 20;
}

void entropy_by_teams(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<float>& entropies,
                      std::uint64_t window, std::uint64_t stride) {
  const std::uint32_t team = window <= 1 << 14 ? 32 : team_workgroup;
  const std::uint32_t teams = team_workgroup / team;
  const Buffer<std::uint32_t> terms = EntropyTerms::table(stream, static_cast<std::uint32_t>(window));
  const Param length = Param::uindex(window);
  const Param step = Param::uindex(stride);
  KernelCall call("team_entropy");
  call.streaming(data, {teams * stride, teams * stride}).streaming(entropies, {teams, teams});
  call.with(terms, length, step, team).launch(stream, entropies.size(), {team_workgroup, teams}, [&] {
    const InOut<std::uint32_t> counts = Shared<std::uint32_t>(std::uint64_t{256} * teams).unchecked();
    const InOut<std::uint32_t> sums = Shared<std::uint32_t>(teams).unchecked();
    const Value<std::uint32_t> own = local_index() / team;
    const Value<std::uint32_t> member = local_index() % team;
    const auto bin = [&](unsigned k) { return 256 * own + k + member; };
    for (unsigned k = 0; k < 256; k += team) counts.store(bin(k), 0);
    if_(member == 0, [&] { sums.store(own, 0); });
    shared_barrier();

    const Value<UIndex> number = workgroup_index<UIndex>() * teams + own;
    if_(number < extent<UIndex>(), [&] {
      const Value<UIndex> begin = number * step.get();
      count_share(data.view().unchecked(), begin, begin + length.get(), member, team,
                  [&](const Byte& byte) { counts.atomic_add(256 * own + byte, 1); });
    });
    shared_barrier();

    Value<std::uint32_t> sum = 0;
    for (unsigned k = 0; k < 256; k += team) sum = sum + terms.view().unchecked()[counts[bin(k)]];
    sums.atomic_add(own, sum);
    shared_barrier();
    if_(member == 0 && number < extent<UIndex>(), [&] { entropies.store(number, EntropyTerms::in_bits(sums[own])); });
  });
}

}  // namespace treadle::bytes
