find_package(CLI11 2.1 REQUIRED)

# What the command, the demo and the benchmarks share: timing, host references and checked workloads.
add_library(treadle_measure STATIC)
treadle_add_folders(treadle_measure measure)
target_include_directories(treadle_measure PUBLIC .)
target_link_libraries(treadle_measure PUBLIC treadle)

add_library(treadle_io STATIC)
treadle_add_folders(treadle_io io)
target_include_directories(treadle_io PUBLIC .)
find_package(Threads REQUIRED)
target_link_libraries(treadle_io PUBLIC treadle_system Threads::Threads ${treadle_SYSTEM_LIBRARIES})

add_executable(treadle_command)
treadle_add_folders(treadle_command commands entropy feed grep hash search)
target_link_libraries(treadle_command PRIVATE treadle_io treadle_measure CLI11::CLI11)
set_target_properties(treadle_command PROPERTIES OUTPUT_NAME treadle)
