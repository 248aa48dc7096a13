#include "cli/shell.hpp"

#include "measure/reference.hpp"
#include "support/flags.hpp"

namespace cli {

namespace system = treadle::system;

Outcome Shell::run(const std::string& script) const {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const system::TemporaryFolder logs;
  const system::ProcessResult result = system::run_process(
      {"sh", "-c", R"(cd "$1" && PATH="$2:$PATH" TREADLE_DEVICE=cpu sh -c "$3" >"$4/out" 2>"$4/err"; echo $?)", "sh",
       folder_.path(), programs, script, logs.path()});
  return {std::stoi(result.output), system::read_file(logs.path() / "out").value(),
          system::read_file(logs.path() / "err").value()};
}

void Shell::write(const std::string& name, std::string_view bytes) const {
  system::write_file(folder_.path() / name, bytes);
}

std::string Shell::read(const std::string& name) const { return system::read_file(folder_.path() / name).value(); }

std::set<std::string> Shell::names() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) names.insert(entry.path().filename());
  return names;
}

// LD_PRELOAD is how a program that was not linked with a back end gets it.
std::string treadle_on(const std::string& device, const std::string& arguments) {
  return "LD_PRELOAD='" + support::backend_library() + "' treadle " + arguments + " --device " + device;
}

testing::AssertionResult holds(const std::string& text, const std::string& words) {
  if (text.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << words << "' is not in:\n" << text.substr(0, 4000);
}

testing::AssertionResult succeeded(const Outcome& outcome) {
  if (outcome.status == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << outcome.status << ":\n" << outcome.out << outcome.err;
}

testing::AssertionResult failed(const Outcome& outcome, int status, const std::string& words) {
  if (outcome.status == status && outcome.out.empty()) return holds(outcome.err, words);
  return testing::AssertionFailure() << "status " << outcome.status << ":\n" << outcome.out << outcome.err;
}

std::string noise(std::size_t size) {
  const std::vector<std::uint8_t> bytes = treadle::measure::random_bytes(size);
  return {bytes.begin(), bytes.end()};
}

}  // namespace cli
