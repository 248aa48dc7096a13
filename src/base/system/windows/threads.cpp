#include "base/system/windows/windows.hpp"
// The rest need the types of <windows.h>.
#include <process.h>
#include <pthread.h>

#include <bit>
#include <cerrno>
#include <tuple>

namespace treadle::system {
namespace {

/// A thread's list of thread_local objects to destroy, the newest first.
struct ThreadObject {
  void (*destroy)(void*);
  void* object;
  ThreadObject* older;
};

pthread_key_t thread_objects_key;

void destroy_thread_objects(void* newest) {
  // A destructor may construct more.
  pthread_setspecific(thread_objects_key, newest);
  while (
      const std::unique_ptr<ThreadObject> entry{static_cast<ThreadObject*>(pthread_getspecific(thread_objects_key))}) {
    pthread_setspecific(thread_objects_key, entry->older);
    entry->destroy(entry->object);
  }
}

// GCC keeps thread_local objects under a key that it makes at their first use. Keys are destroyed in the order in which
// they were made, so this one must be earlier.
[[gnu::constructor(101)]] void make_thread_objects_key() {
  pthread_key_create(&thread_objects_key, destroy_thread_objects);
}

}  // namespace

Thread::Thread(std::size_t stack_bytes, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto run = [](void* given) -> unsigned {
    (*std::unique_ptr<Work>(static_cast<Work*>(given)))();
    return 0;
  };
  auto owned = std::make_unique<Work>(std::move(work));
  handle_ = _beginthreadex(nullptr, stack_bytes, run, owned.get(), STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (handle_ == 0) throw std::system_error(errno, std::generic_category(), "cannot start a thread");
  std::ignore = owned.release();
}

void Thread::join() const { WaitForSingleObject(own(std::bit_cast<HANDLE>(handle_)).get(), INFINITE); }

bool other_threads_are_gone() {
  const auto is_ending =
      reinterpret_cast<BOOLEAN (*)()>(find_symbol(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress"));
  return is_ending != nullptr && is_ending() != 0;
}

}  // namespace treadle::system

// Replaces the runtime's, which runs destructors after it has freed the objects' memory, and runs the last thread's
// when the workers that they would wait for are gone. Here the last thread's objects end with the process.
extern "C" int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* /*module*/) noexcept {
  using treadle::system::thread_objects_key;
  using treadle::system::ThreadObject;
  auto* older = static_cast<ThreadObject*>(pthread_getspecific(thread_objects_key));
  auto* entry = new (std::nothrow) ThreadObject{destroy, object, older};
  return entry == nullptr ? -1 : pthread_setspecific(thread_objects_key, entry);
}
