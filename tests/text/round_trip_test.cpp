#include <algorithm>
#include <numeric>

#include "support/checks.hpp"
#include "text/samples.hpp"

namespace round_trip_test {
namespace {

using support::throws;

DEVICE_SUITE(SavedKernels);

TEST_P(SavedKernels, OfVersion1StillLoadAndRun) {
  const td::Kernel kernel = td::Kernel::load(text_samples::version1_path);
  EXPECT_EQ(kernel.code().name, "reverse \"four\" \xc3\xa9");
  const auto in = stream.upload(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
  const auto counter = stream.upload(std::vector{0U});
  const td::Buffer<float> out(device, 8);
  stream.launch(kernel, 8, out, in, 2.0F, counter);
  EXPECT_EQ(stream.download(out), (std::vector<float>{11.5, 9, 1007, 15, 19.5, 17, 1015, 23}));
  EXPECT_EQ(stream.download(counter), std::vector{8U});
  stream.launch(kernel, 8, out, in, 0.0F, counter);
  EXPECT_TRUE(throws<td::ExecutionError>("the scale is 0", [&] { stream.download(out); }));
}

TEST_P(SavedKernels, TakeStructsAndTensorsAsTheOriginalDoes) {
  using text_samples::Point;
  const td::system::TemporaryFolder folder;
  td::Kernel("copies", [](const td::Out<Point>& to, const td::In<Point>& from, const td::Out<float>& flat,
                          const td::TensorIn<float, 2>& tensor) {
    to.store(td::global_index(), from[td::global_index()]);
    flat.store(td::global_index(), tensor[tensor.coordinates(td::global_index())]);
  }).save((folder.path() / "copies.tir").string());
  const td::Kernel kernel = td::Kernel::load((folder.path() / "copies.tir").string());

  const auto from = stream.upload(std::vector<Point>{{1.5, -7}});
  const td::Buffer<Point> to(device, 1);
  const td::Buffer<float> flat(device, 4);
  const td::Tensor tensor = td::Tensor(stream.upload(std::vector<float>{1, 2, 3, 4}), {2, 2}).transposed(0, 1);
  stream.launch(kernel, 4, to, from, flat, tensor);
  EXPECT_EQ(stream.download(to)[0].tag, -7);
  EXPECT_EQ(stream.download(flat), (std::vector<float>{1, 3, 2, 4}));
  EXPECT_TRUE(throws<td::ArgumentError>("Point", [&] { stream.launch(kernel, 4, flat, from, flat, tensor); }));
}

td::Kernel round_tripped(const td::Kernel& kernel) {
  const td::Kernel loaded = td::Kernel::parse(kernel.text());
  EXPECT_EQ(loaded.text(), kernel.text());
  EXPECT_EQ(td::ir::digest_of(loaded.code()), td::ir::digest_of(kernel.code()));
  EXPECT_EQ(loaded.code().name, kernel.code().name);
  return loaded;
}

TEST(Tir, KeepsEveryKindOfDeclarationAndEachSourceLine) {
  for (const td::Kernel& kernel : text_samples::kernels()) {
    const td::ir::Function loaded = round_tripped(kernel).code();
    for (td::ir::Id id = 0; id < loaded.nodes.size(); ++id) {
      const td::Where& original = kernel.code()[id].where;
      EXPECT_STREQ(loaded[id].where.file_name(), original.file_name());
      EXPECT_EQ(std::pair(loaded[id].where.line(), loaded[id].where.column()),
                std::pair(original.line(), original.column()));
    }
  }
}

TEST(Tir, KeepsEveryBitOfEveryNumber) {
  for (unsigned number = 0; number <= static_cast<unsigned>(td::DType::UIndex); ++number) {
    const auto type = static_cast<td::DType>(number);
    const unsigned width = td::bits_of(type);
    std::vector<std::uint64_t> patterns = support::random_items<std::uint64_t>(1 << 16);
    // Every pattern of the narrow types. For the wide ones, random bits and the ends of the range: -0 and NaNs too.
    for (std::uint64_t k = 0; k < patterns.size(); ++k) patterns[k] = width <= 16 ? k : patterns[k];
    for (const std::uint64_t end : {std::uint64_t{0}, std::uint64_t{1} << (width - 1), td::Scalar::highest(type).bits,
                                    td::Scalar::lowest(type).bits}) {
      patterns.insert(patterns.end(), {end - 1, end, end + 1});
    }
    std::vector<td::Scalar> items;
    items.reserve(patterns.size());
    for (const std::uint64_t bits : patterns) items.emplace_back(type, bits << (64 - width) >> (64 - width));
    const td::Kernel kernel("numbers", [&] {
      td::lang::MemoryRef::table(items, td::Where::current());
      td::constants({items.end() - 12, items.end()});
    });
    EXPECT_EQ(td::ir::digest_of(td::Kernel::parse(kernel.text()).code()), td::ir::digest_of(kernel.code()))
        << td::name_of(type);
  }
}

TEST(Tir, KeepsNamesAndMessagesOfAnyBytes) {
  std::string bytes(256, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  const td::Kernel kernel(bytes,
                          [&] { td::check({td::local_index() == 0, td::Where(bytes.substr(1), 7)}, bytes + "\\"); });
  EXPECT_EQ(round_tripped(kernel).code().messages, std::vector{bytes + "\\"});
  EXPECT_TRUE(std::ranges::all_of(kernel.text(), [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
}

TEST(Tir, ReadsAFileAsEditorsSaveIt) {
  const std::string text = text_samples::version1();
  const auto with_line_ends = [&](const std::string& end) {
    std::string changed;
    for (const char c : text) changed += c == '\n' ? end : std::string(1, c);
    return changed;
  };
  for (const std::string& saved : {"\xef\xbb\xbf" + text, with_line_ends("\r\n"), with_line_ends("\r"),
                                   with_line_ends(" \t\n"), text.substr(0, text.size() - 1), text + "\n\n"}) {
    EXPECT_EQ(td::Kernel::parse(saved).text(), td::Kernel::parse(text).text());
  }
  EXPECT_TRUE(throws<td::KernelError>("UTF-16", [] { td::Kernel::parse(std::string("\xff\xfet\0i\0r\0", 8)); }));
  EXPECT_TRUE(throws<td::KernelError>("UTF-16", [] { td::Kernel::parse(std::string("t\0i\0r\0", 6)); }));
}

TEST(Tir, SaysWhyAKernelThatCapturedCannotBeSaved) {
  const td::Buffer<float> buffer(support::test_device("interpreter"), 1);
  const td::Param number(1.0F);
  const td::Kernel with_buffer("one", [&] { buffer.store(0, 1); });
  const td::Kernel with_param("other", [&](const td::Out<float>& out) { out.store(0, number.get()); });
  EXPECT_TRUE(throws<td::ArgumentError>("one cannot be saved: it captured a Buffer", [&] { with_buffer.text(); }));
  EXPECT_TRUE(throws<td::ArgumentError>("other cannot be saved: it captured a Param", [&] { with_param.text(); }));
}

TEST(Tir, NamesAFileThatCannotBeReadOrWritten) {
  const td::system::TemporaryFolder folder;
  const std::string absent = (folder.path() / "absent" / "k.tir").string();
  EXPECT_TRUE(throws<td::ArgumentError>(absent + ": No such file", [&] { td::Kernel::load(absent); }));
  EXPECT_TRUE(throws<td::ArgumentError>("Is a directory", [&] { td::Kernel::load(folder.path().string()); }));
  EXPECT_TRUE(throws<td::ArgumentError>("cannot write " + absent, [&] { td::Kernel("empty", [] {}).save(absent); }));
}

}  // namespace
}  // namespace round_trip_test
