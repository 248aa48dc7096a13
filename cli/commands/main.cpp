#include <CLI/CLI.hpp>
#include <charconv>
#include <filesystem>
#include <iostream>

#include "commands/commands.hpp"
#include "io/text.hpp"
#include "measure/report.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"

namespace treadle::cli {
namespace {

constexpr int usage_status = 2;
constexpr const char* device_names = "auto, cuda, webgpu, cpu or interpreter, with an optional :index";

// CLI11's own conversion would wrap a negative number and take 0256 as octal.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || number < least || number > most) {
      return "'" + printable(text) + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most);
    }
    text = std::to_string(number);
    return "";
  };
  return {check, ""};
}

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
  add_number("--window", options.windows.length, "Bytes in a window", whole_number(1, bytes::longest_entropy_window));
  add_number("--stride", options.windows.stride, "Bytes from one window to the next", whole_number(1, 1ULL << 62));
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
  command->callback([&] { run_entropy(options); });
}

int run(int argc, char** argv) {
  CLI::App app("Treadle: one kernel source for CUDA, WebGPU and the CPU", "treadle");
  app.require_subcommand(0, 1);
  app.add_subcommand("devices", "List the devices, and what each missing back end needs")->callback(run_devices);

  std::optional<std::string> bench_device;
  CLI::App* bench = app.add_subcommand("bench", "Time copy, scan and entropy on each device");
  bench->add_option("--device", bench_device, std::string("Only this one: ") + device_names)->type_name("D");
  bench->callback([&] { run_bench(bench_device); });

  EntropyOptions entropy;
  add_entropy(app, entropy);

  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return std::string("treadle: ") + error.what() + "\nRun with --help for the options.\n";
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : usage_status;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return usage_status;
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace treadle::cli

int main(int argc, char** argv) {
  try {
    treadle::measure::quieten_drivers();
    return treadle::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "treadle: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
