// Each of these makes its input from a file's bytes, one item a byte, and adds its checked timings to the table.
#pragma once

#include <span>

#include "measure/report.hpp"

namespace demo {

namespace td = treadle;
using td::measure::first_fault;
using td::measure::Table;
using Bytes = std::span<const std::uint8_t>;

void show_scans(td::Stream& stream, Bytes data, Table& table);
void show_nan_scans(td::Stream& stream, Bytes data, Table& table);
void show_windows(td::Stream& stream, std::size_t length, Table& table);
void show_vectors(td::Stream& stream, Bytes data, Table& table);

/// The bytes as fractions from 0 to 1.
template <class T>
std::vector<T> fractions(Bytes data) {
  std::vector<T> items(data.begin(), data.end());
  for (T& item : items) item /= 255;
  return items;
}

template <class T>
std::string with_type(const std::string& name) {
  return name + ", " + std::string(td::name_of(td::dtype_of<T>));
}

}  // namespace demo
