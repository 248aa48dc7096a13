#include "treadle/treadle.h"

const char* treadle_version() { return TREADLE_VERSION; }
