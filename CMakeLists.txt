cmake_minimum_required(VERSION 3.20...4.0)
project(telm_owa LANGUAGES CXX)

option(TELM_PYTHON "Build the Python modules; without them, build the core's own checks" ON)
option(TELM_WERROR "Treat compiler warnings as errors" OFF)
option(TELM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(default_isas baseline avx2 avx512)
else()
  set(default_isas baseline)
endif()
set(TELM_ISAS "${default_isas}" CACHE STRING "Instruction sets to build; name one for a quick build")
set(flags_avx2 -mavx2 -mfma)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  message(FATAL_ERROR "telm-owa needs GCC or Clang. On Windows use clang-cl: CMAKE_ARGS=\"-T ClangCL\"")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Each module keeps its own copy of every template instance, built for its own instruction set.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(TELM_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
else()
  find_package(Python COMPONENTS Interpreter)
  enable_testing()
endif()

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE cpp)
target_compile_definitions(settings INTERFACE EIGEN_DONT_PARALLELIZE)

# Not as a version range: Eigen 3.4.0 refuses any range that spans major versions.
find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND AND Eigen3_VERSION VERSION_GREATER_EQUAL 3.4 AND Eigen3_VERSION VERSION_LESS 6)
  target_link_libraries(settings INTERFACE Eigen3::Eigen)
else()
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.util as u; print(u.find_spec('eigency').submodule_search_locations[0])"
    OUTPUT_VARIABLE eigency_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_path(TELM_EIGEN_DIR Eigen/Core HINTS "${eigency_dir}/eigen" NO_DEFAULT_PATH
            NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
  target_include_directories(settings SYSTEM INTERFACE "${TELM_EIGEN_DIR}")
endif()

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(settings INTERFACE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
else()
  message(WARNING "OpenMP was not found: telm-owa will use one thread")
endif()

# The compiler must not fuse on its own: a row has to round alike on every code path.
set(math_flags -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(MSVC)
  list(TRANSFORM math_flags PREPEND "/clang:")
  target_compile_options(settings INTERFACE ${math_flags})
else()
  # GCC 12 warns falsely of uninitialised values inside its own AVX-512 headers.
  target_compile_options(settings INTERFACE ${math_flags} -Wall -Wextra -Wno-psabi
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
endif()
if(TELM_WERROR)
  target_compile_options(settings INTERFACE -Werror)
endif()
if(TELM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(settings INTERFACE ${sanitizers})
  target_link_options(settings INTERFACE ${sanitizers})
endif()

file(GLOB core_sources CONFIGURE_DEPENDS
     cpp/platform/*.cpp cpp/kernels/*.cpp cpp/ridge/*.cpp cpp/hidden/*.cpp cpp/learn/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
file(GLOB check_sources CONFIGURE_DEPENDS tests/native/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/cpu.cpp$")

function(add_instruction_set isa)
  add_library(core_${isa} OBJECT ${core_sources})
  target_link_libraries(core_${isa} PUBLIC settings)
  target_compile_options(core_${isa} PUBLIC ${flags_${isa}})
  if(TELM_PYTHON)
    pybind11_add_module(_core_${isa} NO_EXTRAS ${binding_sources})
    target_link_libraries(_core_${isa} PRIVATE core_${isa})
    target_compile_definitions(_core_${isa} PRIVATE TELM_MODULE=_core_${isa})
    # Parsing pybind11 and Eigen takes longer than compiling the bindings.
    set_target_properties(_core_${isa} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    install(TARGETS _core_${isa} DESTINATION telm_owa)
  else()
    add_executable(checks_${isa} ${check_sources})
    target_link_libraries(checks_${isa} PRIVATE core_${isa})
    add_test(NAME checks_${isa} COMMAND checks_${isa})
  endif()
endfunction()

foreach(isa IN LISTS TELM_ISAS)
  add_instruction_set(${isa})
endforeach()

if(TELM_PYTHON)
  pybind11_add_module(_cpu NO_EXTRAS cpp/bindings/cpu.cpp)
  target_include_directories(_cpu PRIVATE cpp)
  install(TARGETS _cpu DESTINATION telm_owa)
endif()
