// Kernels printed as C, built by the system's compiler and loaded into the process.
#include <future>

#include "backends/host/host_driver.hpp"
#include "backends/host/thread_pool.hpp"
#include "backends/interpreter/program.hpp"
#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::cpu {
namespace {

// Without errno and traps the compiler may vectorise float code, and with no contraction it cannot change a result.
std::vector<std::string> compiler_command() {
  return joined({"cc", "-O3", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off", "-fno-strict-aliasing"},
                system::native_library_options());
}

struct Compiler {
  explicit Compiler(const std::string& macros)
      : identity(Digest().add(macros)),
        converts_halves(macros.find("__F16C__") != std::string::npos && macros.find("__AVX2__") != std::string::npos) {}

  Digest identity;
  bool converts_halves;
};

std::string build_library(const std::vector<std::string>& command, const std::string& what, const std::string& source) {
  const system::TemporaryFolder folder(system::executable_temporary_root());
  const std::filesystem::path input = folder.path() / "kernel.c";
  const std::filesystem::path output = folder.path() / concat("kernel", system::library_extension());
  system::write_file(input, source);
  const auto result =
      system::run_process(joined(command, {input.string(), "-o", output.string(), "-lm"}), folder.path());
  const auto library = system::read_file(output);
  if (!result.succeeded || !library) throw DeviceError(concat("cc cannot build ", what, ":\n", result.output));
  return *library;
}

/// The loader takes a path that it has seen for the library that it has loaded, so `name` is unique to the code.
system::Library load_library(const std::string& name, const std::string& code) {
  const system::TemporaryFolder folder(system::executable_temporary_root());
  const std::filesystem::path path = folder.path() / concat(name, system::library_extension());
  system::write_file(path, code);
  return system::Library({path.string()});
}

// Its predefined macros hold the compiler's version and every feature of this processor that it may use.
std::string examine_compiler() {
  // A compiler may lack a linker or the C library's files, and the system may forbid loading what it builds.
  auto trial = std::async(std::launch::async, [] {
    ForkGuard::exempt_this_thread();
    load_library("trial", build_library(compiler_command(), "a shared library", "void treadle_trial(void) {}"));
  });
  const auto macros = system::run_process(joined(compiler_command(), {"-E", "-dM", "-x", "c", "-"}));
  // A program that ignores SIGCHLD never learns a child's status.
  if (!macros.succeeded || macros.output.find("__STDC__") == std::string::npos) {
    throw DeviceError(concat("the C compiler does not run (", macros.output, ")"));
  }
  trial.get();
  return macros.output;
}

// Examining the compiler takes longer than a short program does, so the findings are kept with the kernels.
Compiler find_compiler() {
  const std::optional<std::filesystem::path> program = system::find_program("cc");
  if (!program) return Compiler(examine_compiler());
  const Digest key =
      Digest()
          .add(concat(program->string(), " ", join(compiler_command()), " ", system::processor_description()))
          .add(std::filesystem::file_size(*program))
          .add(static_cast<std::uint64_t>(std::filesystem::last_write_time(*program).time_since_epoch().count()));
  const DiskCache disk(cache_folder({}), DeviceOptions().cache_bytes);
  std::optional<std::string> macros = disk.find(key);
  // That a kernel can be loaded depends on more than the compiler.
  if (macros) system::executable_temporary_root();
  if (!macros) disk.keep(key, *(macros = examine_compiler()));
  return Compiler(*macros);
}

const Compiler& system_compiler() {
  try {
    static const Compiler compiler = find_compiler();
    return compiler;
  } catch (const std::system_error& error) {
    throw DeviceError(error.what());
  }
}

/// Half of the smallest stack that a system gives its threads by default, which is musl's.
constexpr std::uint64_t most_bytes_on_callers_stack = 64 << 10;

class CpuProgram : public host::HostProgram {
 public:
  CpuProgram(system::Library library, const ir::Function& lowered)
      : library_(std::move(library)),
        stack_bytes_(ir::bytes_in(lowered, ir::Space::Local) + ir::bytes_in(lowered, ir::Space::Shared)) {
    library_.load(entry_, entry_point(lowered).c_str());
  }

  std::string run(const host::HostDispatch& dispatch) const override {
    const auto run_some = [&](std::uint32_t first, std::uint32_t end) {
      entry_(dispatch.buffers.data(), dispatch.parameters.data(), first, end, dispatch.workgroups);
    };
    dispatch.is_brief ? run_some(0, dispatch.workgroups) : host::run_on_all_cores(dispatch.workgroups, run_some);
    return "";
  }

  Entry entry() const override { return entry_; }
  bool fits_any_stack() const override { return stack_bytes_ <= most_bytes_on_callers_stack; }

 private:
  system::Library library_;
  std::uint64_t stack_bytes_;
  Entry entry_ = nullptr;
};

class CpuDriver : public host::HostDriver {
 public:
  DeviceProperties properties() const override {
    DeviceProperties properties;
    properties.target = {.dialect = Dialect::C, .shared_bytes = 1 << 20};
    properties.target.instructions.half_conversions = system_compiler().converts_halves;
    properties.memory_bytes = system::physical_memory();
    // Enough for a workgroup of any size on each core.
    properties.resident_threads = 1024ULL * system::core_count();
    return properties;
  }

  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& cache) override {
    const std::string source = generate_source(lowered, Dialect::C);
    const std::vector<std::string> command = compiler_command();
    const Digest key = Digest(system_compiler().identity).add(join(command)).add(source);
    try {
      const std::string code = cache(key, [&] { return build_library(command, "kernel " + lowered.name, source); });
      return std::make_unique<CpuProgram>(load_library(key.hex(), code), lowered);
    } catch (const std::system_error& error) {
      throw DeviceError(concat("kernel ", lowered.name, ": ", error.what()));
    }
  }

  std::unique_ptr<backend::Program> interpret(const ir::Function& lowered) override {
    return interpreter::make_program(lowered, 1, false);
  }
};

backend::Backend describe() {
  return {.name = "cpu",
          .rank = 2,
          .remedy =
              "It needs a C compiler as cc (Debian, Ubuntu: apt install gcc libc6-dev), and a TMPDIR that may hold "
              "programs.",
          .list = []() -> std::vector<DeviceInfo> {
            system_compiler();
            return {{"", concat(system::core_count(), " cores, compiled by cc"), DeviceKind::Cpu}};
          },
          .open = [](unsigned, const DeviceOptions&) { return std::make_unique<CpuDriver>(); },
          .survives_fork = true};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::cpu
