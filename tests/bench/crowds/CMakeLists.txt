# Only `./dev bench crowds` builds this, since it needs a C++ compiler and Detour.
find_library(DETOUR Detour)
find_library(DETOUR_CROWD DetourCrowd)
find_library(RECAST Recast)
find_program(CXX_COMPILER NAMES g++ c++)
if(NOT DETOUR OR NOT DETOUR_CROWD OR NOT RECAST OR NOT CXX_COMPILER)
    return()
endif()
enable_language(CXX)
add_executable(navd-crowds EXCLUDE_FROM_ALL main.c million.c quality.c detour.cpp
               ${PROJECT_SOURCE_DIR}/tests/unit/support/trial.c)
target_include_directories(navd-crowds PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/support)
target_compile_options(navd-crowds PRIVATE -Wno-conversion -Wno-missing-field-initializers)
target_link_libraries(navd-crowds PRIVATE nav ${DETOUR} ${DETOUR_CROWD} ${RECAST})
