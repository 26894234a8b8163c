# Only `./dev bench peers` builds this, since it needs libtcod.
find_library(TCOD tcod)
if(NOT TCOD)
    return()
endif()
add_executable(navd-peers EXCLUDE_FROM_ALL main.c)
target_compile_definitions(navd-peers PRIVATE NPM_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/npm.mjs")
target_link_libraries(navd-peers PRIVATE bench-support ${TCOD})
