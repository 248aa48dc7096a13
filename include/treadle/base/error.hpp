#pragma once

#include <stdexcept>

namespace treadle {

/// The root of everything Treadle throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call's arguments are wrong. Nothing was written.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// An index is out of range, or does not suit its array.
class IndexError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// An axis is out of range.
class AxisError : public IndexError {
 public:
  using IndexError::IndexError;
};

/// An operation does not take items of that type.
class TypeError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// A number does not fit the type that it must take.
class OverflowError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// A kernel breaks a rule of the language. The message starts with the source line.
class KernelError : public Error {
 public:
  using Error::Error;
};

/// The work needs a capability that the device lacks, or passes one of its limits. The message names it.
class UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// A device is missing, or its driver or compiler failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An allocation failed even after the pool was emptied. The device remains usable.
class OutOfMemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// A running kernel reported a fault. It is thrown by the stream's next read or wait.
class ExecutionError : public Error {
 public:
  using Error::Error;
};

}  // namespace treadle
