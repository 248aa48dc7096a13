# Has a shared library export what the public headers declare, and hide the rest. The compiler is asked which is which
# before each link, so no header needs marks and the tests can link the same objects with nothing hidden.
function(treadle_export_public_symbols target)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.h*")
  separate_arguments(compile NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
  list(APPEND compile "-I${PROJECT_SOURCE_DIR}/include" -Wno-fatal-errors
    "$<IF:$<CXX_COMPILER_ID:Clang>,-ferror-limit=0,-fmax-errors=0>")
  if(WgpuNative_FOUND)
    list(APPEND compile "-I${WgpuNative_INCLUDE_DIR}")
  else()
    list(FILTER headers EXCLUDE REGEX "/webgpu\\.hpp$")
  endif()

  set(script "${CMAKE_CURRENT_BINARY_DIR}/public_symbols.map")
  add_custom_command(TARGET ${target} PRE_LINK VERBATIM COMMAND "${CMAKE_COMMAND}"
    "-Dcompile=${CMAKE_CXX_COMPILER};${compile}" "-Dnm=${CMAKE_NM}" "-Dheaders=${headers}"
    "-Dobjects=$<TARGET_OBJECTS:${target}>" "-Dscript=${script}"
    -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteVersionScript.cmake")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
endfunction()

# For the linkers of macOS and Windows, whose objects do not mark inline functions as ELF's do. It exports the C
# interface and all of namespace treadle. A DLL can export only 65,535 symbols, so the standard library's stay hidden.
function(treadle_export_namespace target)
  set(patterns "treadle_*" "_ZN7treadle*" "_ZN[KRO]7treadle*" "_ZNK[RO]7treadle*" "_ZT[VIS]N7treadle*")
  set(script "${CMAKE_CURRENT_BINARY_DIR}/public_symbols.map")
  if(APPLE)
    list(JOIN patterns "\n_" names)
    file(CONFIGURE OUTPUT "${script}" CONTENT "_@names@\n" @ONLY)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbols_list,${script}")
  else()
    list(JOIN patterns "; " names)
    file(CONFIGURE OUTPUT "${script}" CONTENT "{ global: @names@; local: *; };\n" @ONLY)
    target_link_options(${target} PRIVATE "LINKER:--export-all-symbols,--version-script=${script}")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()
