#include "interpreter_lock.hpp"

#include <chrono>
#include <thread>

namespace treadle::python {
namespace {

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
  PyGILState_STATE state{};
  take_or_hang([&] { state = PyGILState_Ensure(); });
  const bool raised = PyErr_CheckSignals() != 0;
  PyGILState_Release(state);
  if (raised) throw ErrorIsSet();
}

}  // namespace treadle::python
