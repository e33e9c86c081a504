#include "tools/clangd/Relay.h"

#include "analyzer/command/Unit.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Uri.h"
#include "tools/clangd/Document.h"
#include "tools/clangd/Preamble.h"

#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace warpcheck::clangd {
namespace {

using clang::clangd::Transport;
using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

constexpr llvm::StringLiteral kPublish = "textDocument/publishDiagnostics";

std::string pathOf(const Value &uri) {
  const std::string path = support::pathOfUri(uri.getAsString().value_or(""));
  return path.empty() ? path : support::canonicalPath(path);
}

class Relay final : public Transport, Transport::MessageHandler {
public:
  explicit Relay(std::unique_ptr<Transport> editor) : editor(std::move(editor)) {
    tidy::takeover() = [this](clang::ASTContext &context, clang::Preprocessor &preprocessor,
                              clang::tidy::ClangTidyContext &checks) {
      const auto start = [&] {
        return std::make_unique<tidy::UnitAnalysis>(tidy::Host::Editor, context, preprocessor, checks);
      };
      const std::shared_ptr<Document> document = find(tidy::mainFileOf(context));
      if (document && hasStalePreamble(preprocessor))
        document->awaitAnotherParse();
      else if (document)
        document->analyse(start, wishesFor(checks, preprocessor));
    };
  }

  void notify(StringRef method, Value params) override {
    const std::shared_ptr<Document> document =
        method == kPublish ? find(pathOf(field(params, {"uri"}))) : nullptr;
    if (document)
      document->takeHostDiagnostics(std::move(*params.getAsObject()));
    else
      send(method, std::move(params));
  }

  void call(StringRef method, Value params, Value id) override {
    const std::scoped_lock lock(mutex);
    editor->call(method, std::move(params), std::move(id));
  }

  void reply(Value id, llvm::Expected<Value> result) override {
    const std::scoped_lock lock(mutex);
    if (auto amend = amendments.extract(llvm::formatv("{0}", id)); amend && result)
      amend.mapped()(*result);
    editor->reply(std::move(id), std::move(result));
  }

  llvm::Error loop(MessageHandler &handler) override {
    host = &handler;
    return editor->loop(*this);
  }

private:
  bool onNotify(StringRef method, Value params) override {
    const Value &uri = field(params, {"textDocument", "uri"});
    const std::string path = pathOf(uri);
    if (method == "textDocument/didOpen" && !path.empty())
      open(path, uri.getAsString()->str());
    const std::shared_ptr<Document> document = find(path);
    if (document && method == "textDocument/didChange")
      document->withdrawActions();
    if (document && method == "textDocument/didClose")
      close(path, *document);
    if (!command::isPython(path))
      return host->onNotify(method, std::move(params));
    if (document)
      followPython(method, params, path, *document);
    return true;
  }

  bool onCall(StringRef method, Value params, Value id) override {
    const std::string path = pathOf(field(params, {"textDocument", "uri"}));
    if (method == "initialize")
      amendReply(id, [this, params](Value &result) {
        dialect.readRequest(params);
        dialect.readReply(result);
      });
    const bool wantsActions = method == "textDocument/codeAction";
    if (const std::shared_ptr<Document> document = wantsActions ? find(path) : nullptr)
      amendReply(id, [actions = document->actionsIn(field(params, {"range"}))](Value &result) {
        if (Array *all = result.getAsArray())
          all->insert(all->begin(), actions.begin(), actions.end());
      });
    if (!command::isPython(path))
      return host->onCall(method, std::move(params), std::move(id));
    reply(std::move(id), wantsActions ? Value(Array()) : Value(nullptr));
    return true;
  }

  bool onReply(Value id, llvm::Expected<Value> result) override {
    return host->onReply(std::move(id), std::move(result));
  }

  void followPython(StringRef method, const Value &params, const std::string &path, Document &document) {
    Object published{{"uri", field(params, {"textDocument", "uri"})}, {"diagnostics", Array()}};
    if (method == "textDocument/didClose") {
      pythonTexts.erase(path);
      send(kPublish, std::move(published));
      return;
    }
    std::string &text = pythonTexts[path];
    if (method == "textDocument/didOpen")
      dialect.applyChange(field(params, {"textDocument"}), text);
    else if (const Array *changes = field(params, {"contentChanges"}).getAsArray())
      for (const Value &change : *changes)
        dialect.applyChange(change, text);
    else
      return;
    document.analyse([&] { return std::make_unique<tidy::UnitAnalysis>(path, text); }, {});
    published["version"] = field(params, {"textDocument", "version"});
    document.takeHostDiagnostics(std::move(published));
  }

  void send(StringRef method, Value params) {
    const std::scoped_lock lock(mutex);
    editor->notify(method, std::move(params));
  }

  void amendReply(const Value &id, std::function<void(Value &)> amend) {
    const std::scoped_lock lock(mutex);
    amendments[llvm::formatv("{0}", id)] = std::move(amend);
  }

  std::shared_ptr<Document> find(const std::string &path) {
    const std::scoped_lock lock(mutex);
    const auto found = documents.find(path);
    return found == documents.end() ? nullptr : found->second;
  }

  void open(const std::string &path, std::string uri) {
    const std::scoped_lock lock(mutex);
    if (!documents.contains(path))
      documents[path] = std::make_shared<Document>(
          std::move(uri), dialect, [this](Value params) { send(kPublish, std::move(params)); });
  }

  void close(const std::string &path, Document &document) {
    document.close();
    const std::scoped_lock lock(mutex);
    documents.erase(path);
  }

  std::mutex mutex; ///< is never held during a call of a document, which may publish
  std::unique_ptr<Transport> editor;
  MessageHandler *host = nullptr;
  Dialect dialect;
  std::map<std::string, std::function<void(Value &)>> amendments; ///< by the id of a request
  std::map<std::string, std::string> pythonTexts;
  std::map<std::string, std::shared_ptr<Document>> documents; ///< by canonical path
};

} // namespace

std::unique_ptr<Transport> relayed(std::unique_ptr<Transport> editor) {
  return std::make_unique<Relay>(std::move(editor));
}

} // namespace warpcheck::clangd
