// The kernel language and the runtime, for a file that needs no primitives or arrays and should compile quickly.
#pragma once

#include "treadle/base/error.hpp"
#include "treadle/lang/async_copy.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/lang/complex.hpp"
#include "treadle/lang/composite_variable.hpp"
#include "treadle/lang/grid.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/lang/print.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/lang/tiles.hpp"
#include "treadle/runtime/kernel_call.hpp"
#include "treadle/runtime/kernel_family.hpp"
#include "treadle/runtime/kernel_source.hpp"
#include "treadle/runtime/plan.hpp"
#include "treadle/runtime/profiler.hpp"
