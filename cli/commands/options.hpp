// Adds subcommands and their options to the command line.
#pragma once

#include <CLI/CLI.hpp>

namespace treadle::cli {

constexpr const char* device_names = "auto, cuda, hip, webgpu, cpu or interpreter, with an optional :index";

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);

/// Those that read many files. The one that runs leaves its exit status in `status`.
void add_file_commands(CLI::App& app, int& status);

}  // namespace treadle::cli
