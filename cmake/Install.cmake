# The tools find share/warpcheck from their own place, so the folder names are fixed.
set_target_properties(warpcheck warpcheck-clangd warpcheck-tidy PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# For the libraries that scripts/package.py adds. The old kind of path also serves the libraries that those need.
set_target_properties(warpcheck warpcheck-clangd PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
foreach(program warpcheck warpcheck-clangd)
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS warpcheck warpcheck-clangd warpcheck-tidy RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY share/warpcheck DESTINATION share)
install(FILES LICENSE README.md DESTINATION share/doc/warpcheck)
install(DIRECTORY docs examples DESTINATION share/doc/warpcheck)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(warpcheckConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/warpcheckConfig.cmake cmake/WarpcheckAddTarget.cmake
              ${PROJECT_BINARY_DIR}/warpcheckConfigVersion.cmake DESTINATION lib/cmake/warpcheck)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The warpcheck project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Static analyzer for CUDA and Triton kernels")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Parsing needs Clang's own headers and a C++ library's.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy-${LLVM_VERSION_MAJOR}, git")
  include(CPack)
endif()
