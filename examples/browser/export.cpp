// Exports two plans into a folder: the one that index.html draws entropies with, and one that ranks numbers.
#include <iostream>

#include <treadle/treadle.hpp>

namespace td = treadle;

namespace {

/// The entropy of each of some stretches of a chunk, whose ends the page chooses.
void record_entropy(td::Stream& stream, td::Ports& ports) {
  constexpr std::uint64_t most_bytes = 8 << 20;
  constexpr std::uint64_t cells = 2048;
  const auto data = ports.buffer<std::uint8_t>("data", most_bytes);
  const auto offsets = ports.buffer<std::uint32_t>("offsets", cells + 1);
  const td::bytes::Messages stretches(stream, td::Counted{data, {offsets.slice(cells, 1), most_bytes}}, offsets);
  const td::Buffer<float> others(stream.device(), 5 * cells);
  const auto other = [&](std::uint64_t k) { return others.slice(k * cells, cells); };
  td::bytes::statistics(stream, stretches,
                        {ports.buffer<float>("entropy", cells), other(0), other(1), other(2), other(3), other(4)});
}

/// Scrambles the first `count` numbers with a kernel of its own, sorts them, and gives their running sums.
void record_ranking(td::Stream& stream, td::Ports& ports) {
  using Word = std::uint32_t;
  constexpr std::uint64_t most = 100'000;
  const td::Kernel scramble("scramble", [](td::InOut<Word> keys, td::In<Word> salts, td::Value<Word> factor) {
    const auto i = td::global_index();
    td::if_(i < td::extent(), [&] { keys.store(i, keys[i] * factor + salts[i % salts.size()]); });
  });
  const auto keys = ports.buffer<Word>("keys", most);
  const td::Counted given = {keys, {ports.buffer<Word>("count", 1), most}};
  stream.launch(scramble, given.count, keys, ports.constant(std::vector<Word>{2, 3, 5}), ports.scalar("factor", 1U));
  td::sort(stream, given);
  td::inclusive_scan(stream, given, ports.buffer<Word>("sums", most));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: example_browser FOLDER");
  td::export_plan(std::string(argv[1]) + "/entropy", record_entropy);
  td::export_plan(std::string(argv[1]) + "/ranking", record_ranking);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
