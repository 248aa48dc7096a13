// Estimates of how long work takes on a device.
#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

struct Work {
  double launches = 0;
  double kernels = 0;     ///< To compile.
  double bytes = 0;       ///< Read and written.
  double operations = 0;  ///< Over all items.
  double code = 0;        ///< Operations to compile.
  double serial = 0;      ///< Operations that one thread must do in turn.

  void operator+=(const Work& other);
};

Work work_of(const Step& step, const Slots& slots);

/// In seconds.
struct Costs {
  double open = 0;
  double launch = 0;
  double byte = 0;
  double operation = 0;
  double compile = 0;            ///< For each kernel.
  double compile_operation = 0;  ///< And each of its operations.
  double transfer = 0;           ///< For each copy between it and another device.
  double transfer_byte = 0;
  double waking = 0;  ///< Of further cores, for work that one thread does not take whole.
  double serial_operation = 0;

  double seconds(const Work& work) const;
  double seconds_to_compile(const Work& work) const { return work.kernels * compile + work.code * compile_operation; }
  double seconds_to_transfer(double bytes) const { return transfer + bytes * transfer_byte; }
};

/// Those of a data-centre GPU, of this machine's cores, and of the interpreter.
Costs built_in_costs(DeviceKind kind);

/// The built-in ones, with the rates of launches, memory, arithmetic and transfers measured. It takes about 0.1 s.
Costs measured_costs(const Device& device);

}  // namespace treadle::lazy
