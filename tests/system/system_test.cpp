// What src/base/system.hpp promises, on whichever system this runs.
#include "base/system.hpp"

#include <gtest/gtest.h>

#include <array>
#include <map>

#include "base/system/internal.hpp"
#include "base/system/path.hpp"
#include "base/text.hpp"
#include "support/checks.hpp"
#include "treadle/base/error.hpp"

namespace system_test {
namespace {

namespace fs = std::filesystem;
namespace os = treadle::system;
using namespace std::string_literals;

/// Text mode would change or stop at each of these.
const std::string awkward_bytes = "a\r\nb\n\x1a\0c"s;
/// In no one ANSI code page, and with a character that takes two units of UTF-16.
const std::string awkward_name = "данные 数据 🧵";

class System : public testing::Test {
 protected:
  os::TemporaryFolder scratch;
  const fs::path& folder = scratch.path();
};

TEST_F(System, FilesKeepEveryByteUnderAnyName) {
  const fs::path path = folder / os::path_of(awkward_name);
  os::replace_file(path, "older and longer");
  os::replace_file(path, awkward_bytes);
  EXPECT_EQ(os::read_file(path), awkward_bytes);
  EXPECT_EQ(os::read_rest(os::open_file(path).get()), awkward_bytes);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(System, OpeningAndCreatingSayWhyTheyFail) {
  const fs::path path = folder / "file";
  const auto failure_of = [](const os::File& file) { return file ? 0 : errno; };
  EXPECT_EQ(failure_of(os::open_file(path)), ENOENT);
  EXPECT_EQ(failure_of(os::create_file(path)), 0);
  EXPECT_EQ(failure_of(os::create_file(path)), EEXIST);
  EXPECT_THROW(os::TemporaryFolder(folder / "missing"), std::system_error);
}

TEST_F(System, AnInputFileReadsInOrderAndAtAnOffset) {
  os::write_file(folder / os::path_of(awkward_name), awkward_bytes);
  const os::InputFile file((folder / os::path_of(awkward_name)).string());
  EXPECT_EQ(file.size(), awkward_bytes.size());
  EXPECT_TRUE(file.is_ready());
  using Bytes = std::array<std::uint8_t, 3>;
  Bytes bytes{};
  EXPECT_EQ(file.read(bytes), 3U);
  EXPECT_EQ(bytes, (Bytes{'a', '\r', '\n'}));
  EXPECT_EQ(file.position(), 3U);
  EXPECT_TRUE(file.read_at(5, bytes));
  EXPECT_EQ(bytes, (Bytes{0x1a, 0, 'c'}));
  EXPECT_FALSE(file.read_at(6, bytes));
  file.seek(7);
  EXPECT_EQ(file.read(bytes), 1U);
  EXPECT_EQ(file.read(bytes), 0U);
}

TEST_F(System, AnInputFileIsNeitherMissingNorAFolder) {
  const auto failure_of = [](const fs::path& path) {
    try {
      const os::InputFile file(path.string());
      return std::error_code();
    } catch (const std::system_error& error) {
      return error.code();
    }
  };
  EXPECT_EQ(failure_of(folder), std::errc::is_a_directory);
  EXPECT_EQ(failure_of(folder / "missing"), std::errc::no_such_file_or_directory);
}

TEST_F(System, TwoNamesOfAFileHaveOneId) {
  os::write_file(folder / "a", "same");
  os::write_file(folder / "b", "same");
  fs::create_hard_link(folder / "a", folder / "link");
  EXPECT_EQ(os::file_id(folder / "link"), os::InputFile((folder / "a").string()).id());
  EXPECT_NE(os::file_id(folder / "a"), os::file_id(folder / "b"));
  EXPECT_EQ(os::file_id(folder / "missing"), std::nullopt);
}

TEST_F(System, AListingTellsFoldersFromFiles) {
  os::write_file(folder / os::path_of(awkward_name), "");
  os::make_private_folders(folder / "outer" / "inner");
  std::map<std::string, bool> entries;
  const auto note = [&](std::string name, bool is_folder) { entries[std::move(name)] = is_folder; };
  EXPECT_FALSE(os::list_folder(folder.string(), false, note));
  EXPECT_EQ(entries, (std::map<std::string, bool>{{awkward_name, false}, {"outer", true}}));
  EXPECT_EQ(os::list_folder((folder / "missing").string(), false, note), std::errc::no_such_file_or_directory);
  EXPECT_TRUE(os::matches_wildcards("*.c?p", "a.cpp"));
  EXPECT_FALSE(os::matches_wildcards("*.c?p", "a.hpp"));
}

TEST_F(System, WhatItMakesIsPrivateAndGoesAway) {
  fs::path path;
  {
    const os::TemporaryFolder own(folder);
    path = own.path() / "entry";
    os::write_file(path, awkward_bytes);
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_TRUE(os::is_private(own.path()));
    EXPECT_EQ(os::read_private_file(path), awkward_bytes);
    EXPECT_EQ(os::read_private_file(own.path()), std::nullopt);
  }
  EXPECT_FALSE(fs::exists(path.parent_path()));
  EXPECT_FALSE(os::is_private(path));
}

TEST_F(System, TheCompilerTakesAnyArgumentAndItsLibraryLoads) {
  const fs::path library = folder / os::path_of(treadle::concat(awkward_name, os::library_extension()));
  os::write_file(folder / "a b.c", "const char* text(void) { return TEXT; }");
  std::vector<std::string> command = os::native_library_options();
  command.insert(command.begin(), {"cc", (folder / "a b.c").string(), "-o", library.string()});

  const os::ProcessResult undefined = os::run_process(command, folder);
  EXPECT_FALSE(undefined.succeeded);
  EXPECT_NE(undefined.output.find("TEXT"), std::string::npos) << undefined.output;

  command.emplace_back(R"(-DTEXT="$a & \"b\" \\")");
  const os::ProcessResult built = os::run_process(command, folder);
  ASSERT_TRUE(built.succeeded) << built.output;
  const os::Library loaded({"libtreadle_missing.so.1", library.string()});
  const char* (*text)() = nullptr;
  loaded.load(text, "text");
  EXPECT_STREQ(text(), R"($a & "b" \)");
  EXPECT_THROW(loaded.load(text, "missing"), treadle::DeviceError);
}

TEST_F(System, AMissingLibraryOrProgramIsNamed) {
  EXPECT_TRUE(
      support::throws<treadle::DeviceError>("treadle_missing", [] { os::Library({"libtreadle_missing.so.1"}); }));
  const os::ProcessResult result = os::run_process({"treadle_missing"});
  EXPECT_FALSE(result.succeeded);
  EXPECT_TRUE(result.output.starts_with("treadle_missing: ")) << result.output;
  EXPECT_EQ(os::find_program("treadle_missing"), std::nullopt);
}

TEST_F(System, ALinuxNameHasAStemAndAVersion) {
  const auto parts_of = [](const std::string& name) {
    const std::optional<os::LinuxName> parts = os::parse_linux_name(name);
    return parts ? parts->stem + "|" + parts->version : "none";
  };
  EXPECT_EQ(parts_of("libnvrtc-builtins.so.12.9"), "nvrtc-builtins|12.9");
  EXPECT_EQ(parts_of("libwgpu_native.so"), "wgpu_native|");
  for (const char* other : {"lib/libcuda.so.1", "nvcuda.dll", "libm.solid"}) EXPECT_EQ(parts_of(other), "none");
}

TEST_F(System, AScopedVariableLeavesAnEarlierValue) {
  {
    const os::ScopedVariable outer("TREADLE_TEST_VARIABLE", awkward_name.c_str());
    {
      const os::ScopedVariable inner("TREADLE_TEST_VARIABLE", "inner");
    }
    EXPECT_EQ(os::environment("TREADLE_TEST_VARIABLE"), awkward_name);
  }
  EXPECT_EQ(os::environment("TREADLE_TEST_VARIABLE"), std::nullopt);
}

TEST_F(System, CharactersHaveClassesAndCaseInAnyScript) {
  const auto members = [](const char* name) {
    std::u32string kept = U"aZ7_ \tжЖ数";
    std::erase_if(kept, std::not_fn(os::character_class(name)));
    return kept;
  };
  EXPECT_EQ(members("alpha"), U"aZжЖ数");
  EXPECT_EQ(members("upper"), U"ZЖ");
  EXPECT_EQ(members("punct"), U"_");
  EXPECT_EQ(members("blank"), U" \t");
  EXPECT_EQ(members("print"), U"aZ7_ жЖ数");
  EXPECT_FALSE(os::character_class("missing"));
  EXPECT_TRUE(os::fold_case(U'Ж') == U'ж');
}

TEST_F(System, AThreadHasTheStackThatItAsksFor) {
  int sum = 0;
  os::Thread(32 << 20, [&] {
    std::array<volatile char, 24 << 20> large;
    large.front() = 1;
    large.back() = 2;
    sum = large.front() + large.back();
  }).join();
  EXPECT_EQ(sum, 3);
}

TEST_F(System, PagesAreAlignedForAnyVector) {
  for (const std::uint64_t bytes : {1, 4097, 3 << 20}) {
    const std::shared_ptr<std::byte> pages = os::allocate_pages(bytes);
    ASSERT_TRUE(pages);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pages.get()) % 64, 0U);
  }
  EXPECT_EQ(os::allocate_pages(1ULL << 62), nullptr);
  EXPECT_GT(os::physical_memory(), 64U << 20);
  EXPECT_GE(os::core_count(), 1U);
}

}  // namespace
}  // namespace system_test
