#include "interpreter_lock.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace treadle::python {
namespace {

std::atomic<unsigned> forks_under_way = 0;
std::atomic<unsigned> lock_requests = 0;
thread_local constinit Released* innermost = nullptr;

// Python ends a daemon thread that asks for its lock at exit by unwinding it, which would abort in a destructor.
template <class Take>
void take_or_hang(const Take& take) {
  try {
    take();
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

/// Runs `work` with Python's lock, unless the thread is not Python's or a fork is under way.
template <class Work>
void with_lock_if_possible(const Work& work) {
  if (PyGILState_GetThisThreadState() == nullptr) return;
  ++lock_requests;
  const bool may_ask = forks_under_way == 0;
  PyGILState_STATE state{};
  if (may_ask) take_or_hang([&] { state = PyGILState_Ensure(); });
  --lock_requests;
  if (!may_ask) return;
  Released* const outer = std::exchange(innermost, nullptr);
  work();
  innermost = outer;
  PyGILState_Release(state);
}

bool is_library_frame(nb::handle frame) {
  const nb::object module = frame.attr("f_globals").attr("get")("__name__", "");
  const nb::object package = nb::str(module).attr("partition")(".")[0];
  return package.equal(nb::str("treadle")) || package.equal(nb::str("numpy"));
}

std::string innermost_user_line() {
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame.is_valid() && !frame.is_none() && is_library_frame(frame)) frame = frame.attr("f_back");
  if (!frame.is_valid() || frame.is_none()) return "";
  const nb::object line = nb::str("{}:{}").format(frame.attr("f_code").attr("co_filename"), frame.attr("f_lineno"));
  return nb::borrow<nb::bytes>(line.attr("encode")("utf-8", "backslashreplace")).c_str();
}

}  // namespace

Released::Released(When when) : innermost_(&innermost), outer_(std::exchange(*innermost_, this)) {
  if (when == When::Now) state_ = PyEval_SaveThread();
}

Released::~Released() {
  *innermost_ = outer_;
  if (state_ != nullptr) take_or_hang([this] { PyEval_RestoreThread(state_); });
}

void Released::release_now() {
  if (Released* own = innermost; own != nullptr && own->state_ == nullptr) own->state_ = PyEval_SaveThread();
}

void drop_reference(PyObject* object) {
  with_lock_if_possible([&] { Py_DECREF(object); });
}

void check_signals() {
  bool raised = false;
  with_lock_if_possible([&] { raised = PyErr_CheckSignals() != 0; });
  if (raised) throw ErrorIsSet();
}

std::string describe_call_site() {
  std::string line;
  with_lock_if_possible([&] {
    try {
      line = innermost_user_line();
    } catch (nb::python_error& error) {
      error.discard_as_unraisable("finding the line of a call");
    }
  });
  return line;
}

void pause_signal_checks_at_forks() {
  const auto before = [] {
    ++forks_under_way;
    while (lock_requests != 0) released([] { std::this_thread::yield(); });
  };
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before),
      nb::arg("after_in_parent") = nb::cpp_function([] { --forks_under_way; }),
      nb::arg("after_in_child") = nb::cpp_function([] { forks_under_way = lock_requests = 0; }));
}

}  // namespace treadle::python
