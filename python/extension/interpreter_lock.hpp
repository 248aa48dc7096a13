// The array layer has one mutex, and takes Python's lock while it holds it to look for Ctrl-C. So no thread may hold
// Python's lock in a call that could wait for that mutex.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

namespace treadle::python {

namespace nb = nanobind;

/// Gives up Python's lock while it lives.
class Released {
 public:
  Released() : state_(PyEval_SaveThread()) {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released();

 private:
  PyThreadState* state_;
};

template <class Work>
auto released(const Work& work) {
  const Released released;
  return work();
}

/// Unwinds a call for which Python's error indicator is already set.
struct ErrorIsSet {};

/// Runs Python's signal handlers from a thread without its lock, and throws ErrorIsSet if one raises.
void check_signals();

/// The file and line of the innermost frame outside Treadle and NumPy, from a thread without Python's lock.
std::string describe_call_site();

/// A fork holds Python's lock while it waits for other threads' calls to end, so those must not ask for it meanwhile.
void pause_signal_checks_at_forks();

}  // namespace treadle::python
