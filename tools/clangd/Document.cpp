#include "tools/clangd/Document.h"

namespace warpcheck::clangd {
namespace {

using namespace std::chrono_literals;

/// For a file's first analysis, so that a file with findings does not look clean for a moment.
constexpr auto kLongestHold = 2s;
constexpr auto kPollingPeriod = 10ms;

bool isError(const llvm::json::Value &diagnostic) { return field(diagnostic, {"severity"}) == 1; }

} // namespace

void Document::analyse(Start start, const Wishes &wishes) {
  const std::scoped_lock alone(restarting);
  // A hover waits for this thread, so the next waiter is the one to see the earlier worker out.
  std::jthread earlier = std::move(waiter);
  earlier.request_stop();
  std::unique_ptr<tidy::UnitAnalysis> analysis = start();
  const std::scoped_lock lock(mutex);
  // clangd also parses a text again that it has dropped from memory, and then publishes nothing.
  if (std::exchange(text, analysis->text) != analysis->text)
    ofHost.reset();
  own.reset();
  isOverdue = last.has_value();
  if (!isClosed)
    waiter = std::jthread([this, wishes, analysis = std::move(analysis),
                           earlier = std::move(earlier)](const std::stop_token &stop) mutable {
      earlier = {};
      await(stop, *analysis, wishes);
    });
}

void Document::awaitAnotherParse() {
  const std::scoped_lock alone(restarting);
  waiter = {};
  const std::scoped_lock lock(mutex);
  text.clear();
  last.reset();
  own.reset();
  isOverdue = true;
}

void Document::await(const std::stop_token &stop, tidy::UnitAnalysis &analysis, const Wishes &wishes) {
  const auto due = std::chrono::steady_clock::now() + kLongestHold;
  while (!analysis.hasEnded(kPollingPeriod)) {
    const std::scoped_lock lock(mutex);
    if (stop.stop_requested())
      return;
    if (std::chrono::steady_clock::now() > due && !std::exchange(isOverdue, true))
      publishIfDue();
  }
  std::vector<Diagnostic> found =
      diagnosticsOf(analysis.result(), {uri, analysis.file, analysis.text, wishes}, dialect);
  const std::scoped_lock lock(mutex);
  if (stop.stop_requested())
    return;
  last = {analysis.text, found};
  own = std::move(found);
  publishIfDue();
}

void Document::takeHostDiagnostics(llvm::json::Object params) {
  const std::scoped_lock lock(mutex);
  ofHost = std::move(params);
  publishIfDue();
}

void Document::publishIfDue() {
  if (!ofHost || isClosed)
    return;
  llvm::json::Object params = *ofHost;
  llvm::json::Array &all = *params.getArray("diagnostics");
  if (own) {
    for (const Diagnostic &diagnostic : *own)
      all.push_back(llvm::json::Object(diagnostic.shown));
  } else if (isOverdue || llvm::any_of(all, isError)) {
    if (last)
      for (llvm::json::Object &diagnostic : carriedOver(last->diagnostics, last->text, text))
        all.push_back(std::move(diagnostic));
    all.push_back(pendingDiagnostic());
  } else {
    return;
  }
  publish(std::move(params));
}

void Document::withdrawActions() {
  const std::scoped_lock lock(mutex);
  if (own)
    for (Diagnostic &diagnostic : *own)
      diagnostic.actions.clear();
}

llvm::json::Array Document::actionsIn(const llvm::json::Value &range) {
  const std::scoped_lock lock(mutex);
  llvm::json::Array actions;
  if (own && dialect.takesCodeActions)
    for (const Diagnostic &diagnostic : *own)
      if (overlap(*diagnostic.shown.get("range"), range))
        actions.insert(actions.end(), diagnostic.actions.begin(), diagnostic.actions.end());
  return actions;
}

void Document::close() {
  const std::scoped_lock alone(restarting);
  waiter = {};
  const std::scoped_lock lock(mutex);
  isClosed = true;
}

} // namespace warpcheck::clangd
