file(GLOB cli_sources CONFIGURE_DEPENDS warpcheck/*.cpp)
add_executable(warpcheck ${cli_sources})
target_link_libraries(warpcheck PRIVATE warpcheck-frontend)
target_compile_options(warpcheck PRIVATE -O1)
