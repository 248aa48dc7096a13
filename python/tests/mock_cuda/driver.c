// A driver of the version MOCK_DRIVER, with one card of the capability MOCK_CARD. It reports launches and runs none.
#include <stdio.h>
#include <stdlib.h>

static int setting(const char* name) { return atoi(getenv(name)); }

#define GIVES(name, type, value) \
  int name(type* result) {       \
    *result = (value);           \
    return 0;                    \
  }
static char object;
GIVES(cuDriverGetVersion, int, setting("MOCK_DRIVER"))
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceTotalMem_v2, size_t, 1 << 30)
GIVES(cuDevicePrimaryCtxRetain, void*, &object)
GIVES(cuStreamCreate, void*, &object)
GIVES(cuEventCreate, void*, &object)

int cuDeviceGetAttribute(int* value, int attribute) {
  enum { WarpSize = 10, CapabilityMajor = 75, CapabilityMinor = 76, SharedBytes = 97 };
  switch (attribute) {
    case WarpSize: *value = 32; break;
    case CapabilityMajor: *value = setting("MOCK_CARD") / 10; break;
    case CapabilityMinor: *value = setting("MOCK_CARD") % 10; break;
    default: *value = attribute == SharedBytes ? 65536 : 1024;
  }
  return 0;
}

int cuMemAlloc_v2(void** memory, size_t bytes) { return posix_memalign(memory, 256, bytes); }
int cuMemHostAlloc(void** memory, size_t bytes) { return posix_memalign(memory, 256, bytes); }

int cuLaunchKernel(void) {
  puts("kernel");
  return fflush(stdout);
}
