file(GLOB cli_sources CONFIGURE_DEPENDS warpcheck/*.cpp)
add_executable(warpcheck ${cli_sources})
target_link_libraries(warpcheck PRIVATE warpcheck-driver)
target_compile_options(warpcheck PRIVATE ${WARPCHECK_FRONTEND_LEVEL})

# The clang-tidy module goes into both the plugin and the language server.
file(GLOB tidy_sources CONFIGURE_DEPENDS tidy/*.cpp)
add_library(warpcheck-module OBJECT ${tidy_sources})
target_link_libraries(warpcheck-module PUBLIC warpcheck-driver)
target_compile_options(warpcheck-module PRIVATE ${WARPCHECK_FRONTEND_LEVEL})

add_library(warpcheck-tidy MODULE)
target_link_libraries(warpcheck-tidy PRIVATE warpcheck-module)
set_target_properties(warpcheck-tidy PROPERTIES PREFIX "")

file(GLOB clangd_sources CONFIGURE_DEPENDS clangd/*.cpp)
add_executable(warpcheck-clangd ${clangd_sources})
target_compile_options(warpcheck-clangd PRIVATE ${WARPCHECK_FRONTEND_LEVEL})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS clangd/Main.cpp)
file(READ clangd/Main.cpp clangd_main)
string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" wrapped_symbols "${clangd_main}")
list(TRANSFORM wrapped_symbols PREPEND LINKER:--wrap=)
target_link_options(warpcheck-clangd PRIVATE ${wrapped_symbols})
file(GLOB tidy_libraries ${LLVM_LIBRARY_DIR}/libclangTidy*Module.a)
foreach(name clangdMain clangDaemon clangdSupport clangIncludeCleaner clangTidy clangTidyUtils clangQuery)
  list(APPEND clangd_libraries ${LLVM_LIBRARY_DIR}/lib${name}.a)
endforeach()
target_link_libraries(warpcheck-clangd PRIVATE warpcheck-module
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LLVM_LIBRARY_DIR}/libclangDaemonTweaks.a>"
  "$<LINK_GROUP:RESCAN,${clangd_libraries};${tidy_libraries}>" ${CLANG_CPP_LIBRARY} LLVM)
