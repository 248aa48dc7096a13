// All of Treadle.
#pragma once

#include "treadle/algorithms/bytes/entropy.hpp"
#include "treadle/algorithms/signal/windows.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/reduce.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/runtime/kernel_call.hpp"
#include "treadle/runtime/plan.hpp"
