// For checking: beside each storage lies a shadow of its size, whose bytes are 1 where the storage's have been written.
#pragma once

#include "treadle/runtime/backend.hpp"

namespace treadle::interpreter {

std::unique_ptr<backend::Storage> shadowed(std::unique_ptr<backend::Storage> items,
                                           std::unique_ptr<backend::Storage> shadow);

/// A queue for shadowed storages. It gives `inner` each dispatch with the shadows after the buffers.
std::unique_ptr<backend::Queue> shadowing(std::unique_ptr<backend::Queue> inner);

}  // namespace treadle::interpreter
