#include "tools/warpcheck/Outputs.h"

#include "analyzer/command/Database.h"
#include "analyzer/project/Baseline.h"
#include "analyzer/report/Html.h"
#include "analyzer/report/JsonReport.h"
#include "analyzer/report/Sarif.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Json.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::cli {
namespace {

namespace fs = llvm::sys::fs;

bool isReport(const std::string &path) {
  if (const auto log = llvm::expectedToOptional(support::readJson(path)))
    return report::isOwnSarif(*log) || report::isOwnJsonReport(*log);
  const auto text = llvm::expectedToOptional(support::readText(path));
  return text && (report::isTextReport(*text) || report::isOwnHtml(*text));
}

llvm::Error refuseUnless(bool isOwnKind, const std::string &path, llvm::StringRef kind) {
  if (isOwnKind)
    return llvm::Error::success();
  return support::failure("cannot write " + path + ": it exists and is no " + kind +
                          "; name another file, or remove this one first");
}

} // namespace

llvm::Error checkReplaceable(const std::string &path, OutputKind kind) {
  if (fs::file_status status;
      fs::status(path, status) || !fs::is_regular_file(status) || status.getSize() == 0)
    return llvm::Error::success();
  switch (kind) {
  case OutputKind::Report: return refuseUnless(isReport(path), path, "warpcheck report");
  case OutputKind::Baseline:
    return refuseUnless(llvm::expectedToOptional(project::Baseline::read(path)).has_value(), path,
                        "baseline");
  case OutputKind::Database: break;
  }
  return refuseUnless(llvm::expectedToOptional(command::readDatabase(path)).has_value(), path,
                      "compile database");
}

llvm::Error checkWritable(const std::string &path) {
  const std::string folder = llvm::sys::path::parent_path(support::canonicalPath(path)).str();
  const std::error_code error = fs::is_directory(path)
                                    ? std::make_error_code(std::errc::is_a_directory)
                                    : fs::access(fs::exists(path) ? path : folder, fs::AccessMode::Write);
  return error ? support::failure("cannot write " + path + ": " + error.message()) : llvm::Error::success();
}

} // namespace warpcheck::cli
