# Writes the linker's version script for PublicSymbols.cmake. A probe includes every public header, and then names each
# symbol that the objects define on a line of its own. A symbol is public if its line compiles.
cmake_minimum_required(VERSION 3.22)
set(ENV{LC_ALL} C)

# Inline functions and templates are left out, since each program has its own copy.
function(list_symbols result)
  execute_process(COMMAND "${nm}" --no-sort --defined-only --extern-only ${ARGN} ${objects} OUTPUT_VARIABLE text
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "\\[abi:[a-z0-9]+\\]|[][]" "" text "${text}")
  string(REGEX MATCHALL "\n[0-9a-f]+ [TBDRV] [^\n]+" rows "${text}")
  list(TRANSFORM rows REPLACE "^\n[0-9a-f]+ . " "")
  set(${result} "${rows}" PARENT_SCOPE)
endfunction()

# A member goes by its class, which must be defined. Only a class's name starts with a capital.
function(line_naming symbol result)
  string(REGEX REPLACE "^(typeinfo for|typeinfo name for|vtable for) ([A-Za-z0-9_:]+)$" "\\2::member" name "${symbol}")
  if(name MATCHES "^(treadle[a-z0-9_:]*::[A-Z][^( ]*)::[^:( ]+([( ]|$)")
    set(${result} "static_assert(sizeof(${CMAKE_MATCH_1}) > 0)" PARENT_SCOPE)
  elseif(name MATCHES "^(treadle[^( ]+)")
    set(${result} "using ::${CMAKE_MATCH_1}" PARENT_SCOPE)
  else()
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

list_symbols(mangled)
list_symbols(demangled --demangle)
list(JOIN headers "\"\n#include \"" probe)
set(probe "#include \"${probe}\"\n#line 1 \"probe\"\n")
set(candidates "")
foreach(symbol text IN ZIP_LISTS mangled demangled)
  line_naming("${text}" line)
  if(line)
    list(APPEND candidates "${symbol}")
    string(APPEND probe "namespace probe${symbol} { ${line}; }\n")
  endif()
endforeach()

file(WRITE "${script}.cpp" "${probe}")
execute_process(COMMAND ${compile} -std=c++20 -fsyntax-only -fno-access-control -fdiagnostics-color=never "${script}.cpp"
  ERROR_VARIABLE errors)
string(REGEX MATCHALL "probe:[0-9]+:[0-9]+: error" faults "${errors}")
if(NOT faults OR errors MATCHES "\\.h(pp)?:[0-9:]+ (fatal )?error")
  message(FATAL_ERROR "Could not tell public symbols from private ones:\n${errors}")
endif()

list(TRANSFORM faults REPLACE "probe:([0-9]+):.*" "\\1")
list(PREPEND candidates "treadle_*") # The C interface, which also makes a symbol's index its line.
list(REMOVE_AT candidates ${faults})
list(REMOVE_DUPLICATES candidates)
list(JOIN candidates ";\n    " names)
file(WRITE "${script}" "{\n  global:\n    ${names};\n  local: *;\n};\n")
