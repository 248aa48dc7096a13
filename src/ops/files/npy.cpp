#include "treadle/ops/npy.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "array/record/shape_size.hpp"
#include "base/system.hpp"
#include "base/system/path.hpp"
#include "base/text.hpp"
#include "ops/files/npy_header.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace npy {
namespace {

class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path), file_(system::open_file(system::path_of(path))) {
    if (!file_) fail();
  }

  /// Fewer bytes at the file's end. Memory grows with what is there, not with what a damaged header asks for.
  std::string up_to(std::uint64_t size) {
    std::error_code unknown;
    const std::uint64_t whole = std::filesystem::file_size(system::path_of(path_), unknown);
    std::string bytes;
    while (bytes.size() < size && std::feof(file_.get()) == 0) {
      const std::size_t had = bytes.size();
      bytes.resize(std::min(size, 2 * had + 4096 + (unknown ? 0 : whole)));
      bytes.resize(had + std::fread(&bytes[had], 1, bytes.size() - had, file_.get()));
      if (std::ferror(file_.get()) != 0) fail();
    }
    return bytes;
  }

  std::string exactly(std::uint64_t size, std::string_view what) {
    std::string bytes = up_to(size);
    if (bytes.size() == size) return bytes;
    throw ArgumentError(concat("it is cut short: it has ", bytes.size(), " of the ", size, " bytes of its ", what));
  }

 private:
  [[noreturn]] void fail() const {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot read " + path_);
  }

  std::string path_;
  system::File file_;
};

Header read_header(Reader& reader) {
  const std::string start = reader.up_to(magic.size());
  if (start.empty()) throw ArgumentError("it is empty");
  if (start.starts_with("PK")) throw ArgumentError("it is a zip archive, such as an .npz; unpack its .npy files first");
  if (!magic.starts_with(start)) throw ArgumentError("it is not an .npy file: it does not start with \\x93NUMPY");
  const std::string version = reader.exactly(2, "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw ArgumentError(concat("its format is ", version[0] & 0xff, ".", version[1] & 0xff, ", not 1.0, 2.0 or 3.0"));
  }
  const std::string size_bytes = reader.exactly(version[0] == 1 ? 2 : 4, "header's length");
  std::uint32_t size = 0;
  std::memcpy(&size, size_bytes.data(), size_bytes.size());
  return parse_header(reader.exactly(size, "header"));
}

Array read_array(Reader& reader, const Place& place) {
  const auto [type, shape, is_big_endian, is_column_major] = read_header(reader);
  // What follows the items is ignored, as in NumPy: it may be padding, or another array.
  std::string items = reader.exactly(lazy::size_of_shape("its header", shape) * type.bytes(), "items");
  for (std::size_t at = 0; is_big_endian && at < items.size(); at += size_of(type.part)) {
    std::reverse(&items[at], &items[at + size_of(type.part)]);
  }
  if (type == bool_) std::ranges::replace_if(items, [](char byte) { return byte != 0; }, 1);
  const auto bytes = std::as_bytes(std::span(items));
  if (!is_column_major || items.empty()) return Array::from_host(bytes, type, shape, place);
  const Shape reversed(shape.rbegin(), shape.rend());
  const Shape strides = row_major_strides(reversed);
  return strided_view(Array::from_host(bytes, type, reversed, place), shape, {strides.rbegin(), strides.rend()});
}

void require_name(std::string_view caller, const std::string& path) {
  if (path.find('\0') != std::string::npos) throw ArgumentError(concat(caller, ": the path holds a null byte"));
}

}  // namespace
}  // namespace npy

Array load(const std::string& path, const Place& place) {
  npy::require_name("load", path);
  npy::Reader reader(path);
  try {
    return npy::read_array(reader, place);
  } catch (const ArgumentError& cause) {
    throw ArgumentError(concat("cannot load ", path, ": ", cause.what()));
  }
}

void save(const std::string& path, const Array& array) {
  npy::require_name("save", path);
  std::string bytes = npy_header(array.dtype(), array.shape());
  const std::size_t start = bytes.size();
  bytes.resize(start + array.size() * array.dtype().bytes());
  array.read(std::as_writable_bytes(std::span(bytes).subspan(start)));
  system::replace_file(system::path_of(path), bytes);
}

}  // namespace treadle
