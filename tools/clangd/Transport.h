#pragma once

#include <llvm/Support/JSON.h>

namespace clang::clangd {

/// clangd's own interface, whose header is not installed. The order of the members is its ABI.
// NOLINTBEGIN(cppcoreguidelines-special-member-functions)
class Transport {
public:
  virtual ~Transport() = default;

  virtual void notify(llvm::StringRef method, llvm::json::Value params) = 0;
  virtual void call(llvm::StringRef method, llvm::json::Value params, llvm::json::Value id) = 0;
  virtual void reply(llvm::json::Value id, llvm::Expected<llvm::json::Value> result) = 0;

  /// Each returns whether to go on.
  class MessageHandler {
  public:
    virtual ~MessageHandler() = default;
    virtual bool onNotify(llvm::StringRef method, llvm::json::Value params) = 0;
    virtual bool onCall(llvm::StringRef method, llvm::json::Value params, llvm::json::Value id) = 0;
    virtual bool onReply(llvm::json::Value id, llvm::Expected<llvm::json::Value> result) = 0;
  };
  virtual llvm::Error loop(MessageHandler &handler) = 0;
};
// NOLINTEND(cppcoreguidelines-special-member-functions)

} // namespace clang::clangd
