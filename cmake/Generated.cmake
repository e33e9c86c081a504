# Files that the build derives from the checkout: its settings, the embedded help pages, the HTML report's style and script, and the data folder.

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/BuildSettings.h CONTENT [[
#pragma once

namespace warpcheck {
inline constexpr const char *kVersion = "@PROJECT_VERSION@";
inline constexpr const char *kClangResourceDirectory = "@LLVM_LIBRARY_DIR@/clang/@LLVM_VERSION_MAJOR@";
} // namespace warpcheck
]] @ONLY)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(rows "")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM rule)
  file(READ ${page} text)
  string(APPEND rows "{\"${rule}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/RulePages.inc CONTENT "@rows@" @ONLY)

set(assets "")
foreach(kind Css Js)
  string(TOLOWER ${kind} extension)
  set(asset ${PROJECT_SOURCE_DIR}/analyzer/report/html/report.${extension})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} text)
  string(APPEND assets "constexpr const char *kReport${kind} = R\"asset(${text})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/HtmlAssets.inc CONTENT "@assets@" @ONLY)

# The build folder is laid out like an installation, so that the tools find their data in the same way.
file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/share/*)
foreach(data_file IN LISTS data_files)
  configure_file(${data_file} ${PROJECT_BINARY_DIR}/${data_file} COPYONLY)
endforeach()
