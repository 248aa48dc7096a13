// The array layer has one mutex, and takes Python's lock while it holds it to look for Ctrl-C. So no thread may hold
// Python's lock while it waits for that mutex.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

namespace treadle::python {

namespace nb = nanobind;

/// Gives up Python's lock while it lives: at once, or only if the library is about to block. Most small calls never do,
/// and giving up the lock costs as much as they do.
class Released {
 public:
  enum class When : std::uint8_t { Now, IfBlocking };

  explicit Released(When when);
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released();

  /// For set_blocking_hook().
  static void release_now();

 private:
  Released** innermost_;
  Released* outer_;
  PyThreadState* state_ = nullptr;
};

template <class Work>
auto released(const Work& work) {
  const Released released(Released::When::Now);
  return work();
}

/// The work must not use Python, as it cannot know whether it has the lock.
template <class Work>
auto released_if_blocking(const Work& work) {
  const Released released(Released::When::IfBlocking);
  return work();
}

/// Drops a reference from a thread that may not hold Python's lock.
void drop_reference(PyObject* object);

/// Unwinds a call for which Python's error indicator is already set.
struct ErrorIsSet {};

/// Runs Python's signal handlers from a thread without its lock, and throws ErrorIsSet if one raises.
void check_signals();

/// The file and line of the innermost frame outside Treadle and NumPy, from a thread without Python's lock.
std::string describe_call_site();

/// A fork holds Python's lock while it waits for other threads' calls to end, so those must not ask for it meanwhile.
void pause_signal_checks_at_forks();

}  // namespace treadle::python
