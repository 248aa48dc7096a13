#pragma once

#include <map>

#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// The products by warpgroups whose left factors the threads hold, and that must take them from Shared memory all the
/// same. Each is listed under the node before which its factor is copied there: itself, or a loop that it is in.
///
/// NVIDIA's assembler (12.9 and 13.0) gives two such products of one shape the same registers, even if the first one's
/// factor is needed again. So a kernel keeps just one in registers, the last, as attention needs for its weights.
std::multimap<ir::Id, ir::Id> products_to_stage(const ir::Function& function, const Target& target);

}  // namespace treadle::passes
