// An NVRTC of the version MAJOR, which compiles anything for any card, to nothing.
#include <string.h>

static const int architectures[] = {70, 75, 90};

int nvrtcVersion(int* major, int* minor) {
  *major = MAJOR;
  *minor = 0;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = sizeof architectures / sizeof *architectures;
  return 0;
}

int nvrtcGetSupportedArchs(int* supported) {
  memcpy(supported, architectures, sizeof architectures);
  return 0;
}
