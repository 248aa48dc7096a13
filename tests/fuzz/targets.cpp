#include "fuzz/targets.hpp"

#include <fstream>

#include "base/system.hpp"
#include "treadle/treadle.hpp"

namespace fuzz {
namespace {

namespace td = treadle;

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it is not so that ") + claim);
}

std::vector<std::int64_t> hits_in(td::Stream& stream, std::string_view text, const td::bytes::Patterns& patterns,
                                  std::uint32_t piece) {
  const td::bytes::HitBuffers hits = td::bytes::hit_buffers(stream.device(), text.size());
  const auto data = stream.upload(std::vector<std::uint8_t>(text.begin(), text.end()));
  td::bytes::search(stream, {stream, data}, patterns, hits, {.piece_bytes = piece});
  const std::int64_t count = stream.download(hits.total)[0];
  std::vector<std::int64_t> found = stream.download(hits.start.slice(0, count));
  for (const std::int64_t end : stream.download(hits.end.slice(0, count))) found.push_back(end);
  return found;
}

}  // namespace

bool tir(std::string_view text) {
  std::optional<td::Kernel> kernel;
  try {
    kernel = td::Kernel::parse(text);
  } catch (const td::Error&) {
    return false;
  }
  require(td::Kernel::parse(kernel->text()).text() == kernel->text(), "a kernel's text reads back the same");
  try {
    td::source_of(*kernel, text.size() % 2 == 0 ? td::Dialect::StandardWgsl : td::Dialect::C);
  } catch (const td::UnsupportedError&) {
    return true;
  }
  return true;
}

bool npy(std::string_view file) {
  static const td::system::TemporaryFolder folder;
  const std::string path = folder.path() / "input.npy";
  std::ofstream(path, std::ios::binary) << file;
  try {
    const td::Array array = td::load(path, "interpreter");
    require(static_cast<std::uint64_t>(array.size()) * array.dtype().bytes() <= file.size(),
            "the file holds the array");
    std::vector<std::byte> items(array.size() * array.dtype().bytes());
    array.read(items);
  } catch (const td::ArgumentError&) {
    return false;
  }
  return true;
}

bool regex(std::string_view input) {
  const std::string_view expression = input.substr(0, input.find('\n'));
  std::optional<td::bytes::Patterns> patterns;
  try {
    patterns.emplace(std::vector<td::bytes::Pattern>{{std::string(expression), td::bytes::Syntax::Regex}});
  } catch (const td::ArgumentError&) {
    return false;
  }
  td::Stream stream{td::Device("cpu")};
  const std::string_view text = input.substr(expression.size());
  require(hits_in(stream, text, *patterns, 16) == hits_in(stream, text, *patterns, 512), "pieces change no hit");
  return true;
}

}  // namespace fuzz
