#include <array>
#include <filesystem>
#include <iostream>
#include <map>

#include "base/system.hpp"
#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "io/records.hpp"
#include "io/text.hpp"
#include "measure/report.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"
#include "treadle/treadle.h"

namespace treadle::cli {
namespace {

CLI::Validator ends_in(const std::vector<std::string>& extensions) {
  const auto check = [=](const std::string& path) -> std::string {
    std::string wanted;
    for (const std::string& extension : extensions) {
      if (std::filesystem::path(path).extension() == extension) return "";
      wanted += (wanted.empty() ? "" : " or ") + extension;
    }
    return "'" + printable(path) + "' does not end in " + wanted;
  };
  return {check, ""};
}

void add_entropy(CLI::App& app, EntropyOptions& options) {
  CLI::App* command = app.add_subcommand("entropy", "Find the regions of high and low entropy in a file");
  command->add_option("FILE", options.file, "The file, or - for standard input")->required()->type_name("");
  const auto add_number = [&](const char* name, std::uint64_t& number, const char* help, const CLI::Validator& range) {
    command->add_option(name, number, help)->transform(range)->capture_default_str()->type_name("N");
  };
  add_number("--window", options.windows.length, "Bytes in a window, such as 4K",
             byte_count(1, bytes::longest_entropy_window));
  add_number("--stride", options.windows.stride, "Bytes from one window to the next", byte_count(1, 1ULL << 62));
  command->add_option("--device", options.device, device_names)->type_name("D");
  command->add_option("--out", options.values_path, "Write every window's entropy to a .npy or .csv file")
      ->check(ends_in({".npy", ".csv"}))
      ->type_name("PATH");
  command->add_option("--plot", options.plot_path, "Draw the entropy in an .svg file")
      ->check(ends_in({".svg"}))
      ->type_name("PATH");
  const CLI::Validator bits = CLI::Range(0.0, 8.0).description("");
  command->add_option("--high", options.high, "Where high entropy begins (default: 95% of what random data gives)")
      ->check(bits)
      ->type_name("BITS");
  command->add_option("--low", options.low, "Where low entropy ends (default: 25% of what random data gives)")
      ->check(bits)
      ->type_name("BITS");
  add_number("--regions", options.regions, "List this many of each level, the longest", whole_number(0, 1000000));
  add_format_flags(*command, options.format);
  command->footer("--json and --csv print only the listed regions; raise --regions for more.");
  command->callback([&] { run_entropy(options); });
}

/// A target as the command line names it.
struct TargetChoice {
  std::string language;
  std::optional<std::string> dialect;
  std::optional<std::uint32_t> subgroup_size;
  bool no_tensor_cores = false;
};

Target chosen_target(const TargetChoice& choice) {
  struct Language {
    Dialect dialect;
    std::vector<std::uint32_t> subgroup_sizes;
  };
  const std::map<std::string, Language> languages = {
      {"c", {Dialect::C, {1}}},
      {"cuda", {Dialect::Cuda, {1, 32}}},
      {"hip", {Dialect::Hip, {1, 32, 64}}},
      {"spirv", {Dialect::Spirv, {1, 4, 8, 16, 32, 64, 128}}},
      {"wgsl", {choice.dialect == "wgpu" ? Dialect::Wgsl : Dialect::StandardWgsl, {1, 4, 8, 16, 32, 64, 128}}}};
  const Language& language = languages.at(choice.language);
  if (choice.dialect && choice.language != "wgsl") throw CLI::ValidationError("--dialect", "only wgsl has dialects");
  Target target = typical_target(language.dialect);
  target.subgroup_size = choice.subgroup_size.value_or(target.subgroup_size);
  if (std::ranges::count(language.subgroup_sizes, target.subgroup_size) == 0) {
    std::string sizes;
    for (const std::uint32_t size : language.subgroup_sizes)
      sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
    throw CLI::ValidationError("--subgroup-size", "the sizes for " + choice.language + " are " + sizes);
  }
  target.has_tensor_cores &= !choice.no_tensor_cores && target.subgroup_size == 32;
  return target;
}

void add_compile(CLI::App& app, CompileOptions& options, TargetChoice& choice) {
  CLI::App* command =
      app.add_subcommand("compile", "Turn a saved kernel into CUDA, HIP, WGSL or C source, or a SPIR-V module");
  command->add_option("FILE", options.file, "A .tir file, or - for standard input")->required()->type_name("");
  command->add_option("--target", choice.language, "The language")
      ->required()
      ->check(CLI::IsMember({"cuda", "hip", "spirv", "wgsl", "c"}))
      ->type_name("");
  command->add_option("--dialect", choice.dialect, "Whose WGSL (default: standard, which browsers take)")
      ->check(CLI::IsMember({"standard", "wgpu"}))
      ->type_name("");
  command
      ->add_option("--subgroup-size", choice.subgroup_size, "The device's (default: 32 for cuda, 64 for hip, else 1)")
      ->transform(whole_number(1, 128))
      ->type_name("N");
  command->add_flag("--no-tensor-cores", choice.no_tensor_cores, "For NVIDIA GPUs before compute capability 8.0");
  command->add_option("--out", options.out_path, "Write the source here, not to standard output")->type_name("PATH");
  command->add_flag("--passes", options.shows_passes, "Write the IR after each pass to standard error");
  command->callback([&] {
    options.target = chosen_target(choice);
    if (choice.language == "spirv" && !options.out_path && system::is_terminal(stdout)) {
      throw CLI::ValidationError("--target", "SPIR-V is binary; use --out, or pipe it to spirv-dis");
    }
    run_compile(options);
  });
}

/// `status` is the exit status, and stays so if this throws and it is not 0.
void run(int argc, char** argv, int& status) {
  if (argc > 1 && std::string_view(argv[1]) == "grep") {
    status = trouble_status;
    status = run_grep(argc - 1, argv + 1);
    return;
  }
  CLI::App app("Treadle: one kernel source for CUDA, HIP, Vulkan, WebGPU and the CPU", "treadle");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", std::string("treadle ") + treadle_version());
  app.add_subcommand("devices", "List the devices, and what each missing back end needs")->callback(run_devices);

  std::optional<std::string> bench_device;
  CLI::App* bench = app.add_subcommand("bench", "Time copy, scan and entropy on each device");
  bench->add_option("--device", bench_device, std::string("Only this one: ") + device_names)->type_name("D");
  bench->callback([&] { run_bench(bench_device); });

  EntropyOptions entropy;
  add_entropy(app, entropy);

  app.add_subcommand("grep", "Print the lines that match patterns, as GNU grep does");
  add_file_commands(app, status);

  CompileOptions compile;
  TargetChoice target;
  add_compile(app, compile, target);

  app.failure_message([&](const CLI::App* /*failed*/, const CLI::Error& error) {
    const std::string advice = app.get_subcommands().empty() ? app.help() : "Run with --help for the options.\n";
    return std::string("treadle: ") + error.what() + "\n" + advice;
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? EXIT_SUCCESS : trouble_status;
    return;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    status = trouble_status;
  }
  flush_output();
}

}  // namespace
}  // namespace treadle::cli

int main(int argc, char** argv) {
  // A search may print millions of lines, and a system call for each 4 KiB of them would set its pace.
  static std::array<char, 1 << 18> output_buffer;
  std::setvbuf(stdout, output_buffer.data(), treadle::system::is_terminal(stdout) ? _IOLBF : _IOFBF,
               output_buffer.size());
  int status = EXIT_SUCCESS;
  try {
    std::vector<std::string> arguments = treadle::system::start_command(argc, argv);
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
    treadle::cli::run(static_cast<int>(arguments.size()), pointers.data(), status);
    return status;
  } catch (const std::exception& error) {
    std::cerr << "treadle: " << error.what() << '\n';
    return std::max(status, EXIT_FAILURE);
  }
}
