#include "analyzer/report/KernelsByPlace.h"

namespace warpcheck::report {

KernelsByPlace::KernelsByPlace(llvm::ArrayRef<KernelVerdict> kernels) {
  for (const KernelVerdict &kernel : kernels)
    for (const KernelVerdict::Span &span : kernel.spans) {
      File &file = files[span.file];
      file.spans.emplace(span.firstLine, std::pair(span.lastLine, kernel.name));
      file.longest = std::max(file.longest, span.lastLine - span.firstLine);
    }
}

std::set<std::string> KernelsByPlace::namesAt(const Location &place) const {
  std::set<std::string> names;
  const auto file = files.find(place.file);
  if (file == files.end())
    return names;
  const auto &[spans, longest] = file->second;
  for (auto span = spans.lower_bound(place.line - std::min(place.line, longest));
       span != spans.end() && span->first <= place.line; ++span)
    if (const auto &[lastLine, name] = span->second; place.line <= lastLine)
      names.insert(name);
  return names;
}

} // namespace warpcheck::report
