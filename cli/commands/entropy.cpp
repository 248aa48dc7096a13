#include <iostream>

#include "base/system/path.hpp"
#include "commands/commands.hpp"
#include "entropy/chunks.hpp"
#include "entropy/plot.hpp"
#include "entropy/values_file.hpp"
#include "io/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {

void run_entropy(const EntropyOptions& options) {
  const Windows& windows = options.windows;
  Regions regions(windows, choose_thresholds(windows.length, options.low, options.high), options.regions);
  Input input(options.file);
  for (const std::optional<std::string>& path : {options.values_path, options.plot_path}) {
    if (path && input.is(system::path_of(*path)))
      throw ArgumentError(printable(*path) + " is the input; give the output another name");
  }
  // Opened now, so that a path that cannot be written fails before any work is done.
  std::optional<ValuesFile> values_file;
  std::optional<Output> plot_file;
  if (options.values_path) values_file.emplace(system::path_of(*options.values_path), windows);
  if (options.plot_path) plot_file.emplace(system::path_of(*options.plot_path));

  const Device device = options.device ? Device(*options.device) : Device();
  Profile profile;
  std::optional<Signatures> signatures;
  if (plot_file) {
    signatures.emplace(device);
    input.watch([&](std::span<const std::uint8_t> bytes) { signatures->add(bytes); });
  }
  stream_entropies(input, windows, device, [&](std::span<const float> values) {
    regions.add(values);
    if (values_file) values_file->add(values);
    if (plot_file) profile.add(values);
  });
  if (regions.all.count == 0) {
    throw ArgumentError(input.name() + " has " + counted(input.bytes_read(), "byte") + ", fewer than the window of " +
                        grouped(windows.length) + (input.bytes_read() > 0 ? "; give a smaller --window" : ""));
  }
  regions.close();
  const Findings findings = {input.name(), input.bytes_read(), windows, std::move(regions)};

  if (values_file) values_file->close();
  if (plot_file) {
    plot_file->write(plot_svg(findings, profile, signatures->finish()));
    plot_file->close();
    plot_file->publish();
  }
  if (values_file) values_file->publish();
  if (options.format == Format::Text) {
    print_findings(std::cout, findings);
  } else {
    write_regions(options.format, findings.regions);
  }
}

}  // namespace treadle::cli
