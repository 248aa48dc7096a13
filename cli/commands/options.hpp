// Adds subcommands and their options to the command line.
#pragma once

#include <CLI/CLI.hpp>

#include "io/records.hpp"

namespace treadle::cli {

constexpr const char* device_names =
    "auto, cuda, hip, vulkan, webgpu, cpu, interpreter or checker, with an optional :index";

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);
/// Also takes K, M and G for powers of 1,024.
CLI::Validator byte_count(std::uint64_t least, std::uint64_t most);

void add_format_flags(CLI::App& command, Format& format);

/// Those that read many files. The one that runs leaves its exit status in `status`.
void add_file_commands(CLI::App& app, int& status);

}  // namespace treadle::cli
