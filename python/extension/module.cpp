#include <nanobind/stl/string.h>

#include "call.hpp"
#include "compile.hpp"
#include "dlpack.hpp"
#include "errors.hpp"
#include "language.hpp"
#include "transfers.hpp"
#include "treadle/array/evaluate.hpp"

namespace treadle::python {
namespace {

void bind_device(nb::module_& module) {
  nb::class_<Place>(
      module, "Device", nb::is_final(),
      "Where an array's work runs: 'cuda', 'vulkan', 'webgpu', 'cpu', 'interpreter' or 'checker', with an optional\n"
      "':index', or 'auto', which chooses for each graph. A name serves wherever a Device does.")
      .def(
          "__init__", [](Place* place, const std::string& name) { released([&] { new (place) Place(name); }); },
          nb::arg("name"))
      .def_prop_ro("name", &Place::name, "Such as 'cuda:0' or 'auto'.");
}

}  // namespace
}  // namespace treadle::python

// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(_core, module) {
  using namespace treadle::python;
  // The package's own modules keep these types alive to the end.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_device(module);
  bind_arrays(module);
  bind_table(module);
  bind_transfers(module);
  bind_compile(module);
  bind_language(module);
  bind_kernel(module);
  bind_formula(module);
  bind_tiles(module);
  dlpack::bind_export(module);
  dlpack::bind_import(module);
  module.attr("version") = TREADLE_VERSION;
  treadle::set_interruption_check(check_signals);
  treadle::set_blocking_hook(Released::release_now);
  treadle::set_call_site_source(describe_call_site);
  pause_signal_checks_at_forks();
}
