#include "interpreter_lock.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace treadle::python {
namespace {

std::atomic<unsigned> forks_under_way = 0;
std::atomic<unsigned> signal_checks = 0;

// Python ends a daemon thread that asks for its lock at exit by unwinding it, which would abort in a destructor.
template <class Take>
void take_or_hang(const Take& take) {
  try {
    take();
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

}  // namespace

Released::~Released() {
  take_or_hang([this] { PyEval_RestoreThread(state_); });
}

void check_signals() {
  if (PyGILState_GetThisThreadState() == nullptr) return;
  bool raised = false;
  ++signal_checks;
  if (forks_under_way == 0) {
    PyGILState_STATE state{};
    take_or_hang([&] { state = PyGILState_Ensure(); });
    --signal_checks;
    raised = PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
  } else {
    --signal_checks;
  }
  if (raised) throw ErrorIsSet();
}

void pause_signal_checks_at_forks() {
  const auto before = [] {
    ++forks_under_way;
    while (signal_checks != 0) released([] { std::this_thread::yield(); });
  };
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before),
      nb::arg("after_in_parent") = nb::cpp_function([] { --forks_under_way; }),
      nb::arg("after_in_child") = nb::cpp_function([] { forks_under_way = signal_checks = 0; }));
}

}  // namespace treadle::python
