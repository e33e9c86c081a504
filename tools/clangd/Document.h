#pragma once

#include "tools/clangd/Diagnostics.h"
#include "tools/tidy/UnitAnalysis.h"

#include <mutex>
#include <thread>

namespace warpcheck::clangd {

/// One open file. It joins clangd's diagnostics with those of the analysis, which come later, and publishes
/// both. Any thread may call it.
class Document {
public:
  using Publish = std::function<void(llvm::json::Value params)>;
  using Start = llvm::function_ref<std::unique_ptr<tidy::UnitAnalysis>()>;

  Document(std::string uri, Dialect dialect, Publish publish)
      : uri(std::move(uri)), dialect(dialect), publish(std::move(publish)) {}

  /// Ends the analysis that is running, and waits for the new one on a thread of its own.
  void analyse(Start start, const Wishes &wishes);
  /// In place of analyse(), for a parse that is about to be replaced.
  void awaitAnotherParse();
  /// The parameters of a `publishDiagnostics` for the text that was last given to analyse().
  void takeHostDiagnostics(llvm::json::Object params);
  /// The file was edited, so the quick fixes no longer fit.
  void withdrawActions();
  llvm::json::Array actionsIn(const llvm::json::Value &range);
  /// Nothing is published after this.
  void close();

private:
  struct Analysed {
    std::string text;
    std::vector<Diagnostic> diagnostics;
  };

  void await(const std::stop_token &stop, tidy::UnitAnalysis &analysis, const Wishes &wishes);
  void publishIfDue();

  const std::string uri;
  const Dialect dialect;
  const Publish publish;
  std::mutex restarting; ///< guards `waiter`, which takes the other
  std::mutex mutex;
  std::string text;
  std::optional<llvm::json::Object> ofHost;
  std::optional<std::vector<Diagnostic>> own{std::in_place}; ///< nothing while the analysis runs
  std::optional<Analysed> last; ///< is shown meanwhile, so that findings do not flicker as one types
  bool isOverdue = false;
  bool isClosed = false;
  std::jthread waiter;
};

} // namespace warpcheck::clangd
