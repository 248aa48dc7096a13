#pragma once

#include "backends/host/host_driver.hpp"

namespace treadle::interpreter {

/// `lowered` is for Dialect::Ir. With `checking`, its dispatches also take the shadows of their buffers.
std::unique_ptr<host::HostProgram> make_program(ir::Function lowered, std::uint32_t subgroup_size, bool checking);

}  // namespace treadle::interpreter
