// A cuBLAS of the version MAJOR that reports products. It fails to start if MOCK_CREATE_FAILS lists that version, and
// refuses each product with any MOCK_GEMM_STATUS.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_OF(number) #number
#define VERSION(number) TEXT_OF(number)

int cublasCreate_v2(void) {
  const char* failing = getenv("MOCK_CREATE_FAILS");
  return failing != NULL && strstr(failing, VERSION(MAJOR)) != NULL;
}

int cublasSetStream_v2(void) { return 0; }
int cublasSetMathMode(void) { return 0; }

int cublasGemmStridedBatchedEx(void) {
  const char* status = getenv("MOCK_GEMM_STATUS");
  if (status != NULL) return atoi(status);
  puts("cuBLAS " VERSION(MAJOR));
  return fflush(stdout);
}
