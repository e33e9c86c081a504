#include "analyzer/support/Workers.h"

#include "analyzer/support/Assert.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Compiler.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
#include <map>
#include <mutex>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpcheck::support {
namespace {

constexpr int kOutOfMemory = 86;
/// A worker that is blocked uses no CPU time. One on a busy machine should still finish.
constexpr unsigned kWallClockFactor = 10;

int outputPipe = -1; ///< of this process, if it is a worker

/// A worker's pipe carries frames of a length and bytes. The last frame of a worker that ends well is its
/// output.
void sendFrame(llvm::StringRef bytes) {
  llvm::raw_fd_ostream out(outputPipe, /*shouldClose=*/false);
  llvm::support::endian::write<uint64_t>(out, bytes.size(), llvm::endianness::native);
  out << bytes;
  out.flush();
  if (out.has_error())
    _exit(1);
}

/// Leaves out a frame that was cut off.
std::vector<llvm::StringRef> framesOf(llvm::StringRef bytes) {
  std::vector<llvm::StringRef> frames;
  while (bytes.size() >= sizeof(uint64_t)) {
    const uint64_t length = llvm::support::endian::read64(bytes.data(), llvm::endianness::native);
    bytes = bytes.drop_front(sizeof(uint64_t));
    if (length > bytes.size())
      break;
    frames.push_back(bytes.take_front(length));
    bytes = bytes.drop_front(length);
  }
  return frames;
}

void limitMemory(uint64_t bytes) {
  std::set_new_handler([] { _exit(kOutOfMemory); });
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(kOutOfMemory); });
  rlimit limit{};
  // AddressSanitizer reserves terabytes.
  if (bytes == 0 || LLVM_ADDRESS_SANITIZER_BUILD || getrlimit(RLIMIT_DATA, &limit) != 0)
    return;
  limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_cur);
  setrlimit(RLIMIT_DATA, &limit);
}

/// Each kernel builds large tables and frees them. Given back to the system, their pages would fault in anew.
void keepFreedMemory() {
  constexpr int kLargestKeptBlock = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestKeptBlock);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

[[noreturn]] void work(int pipe, Limits limits, llvm::function_ref<std::string()> job) {
  // Other descriptors stay as they are: the compiler may have opened headers that it has yet to read.
  if (const int ofParent = std::exchange(outputPipe, pipe); ofParent >= 0)
    close(ofParent);
  // The parent's handlers would delete the parent's temporary files.
  for (int signal = 1; signal < NSIG; ++signal)
    if (!LLVM_ADDRESS_SANITIZER_BUILD)
      std::signal(signal, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Standard output may carry a report or a protocol.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  limitMemory(limits.bytes);
  keepFreedMemory();
  itimerval cpuTime{.it_value = {.tv_sec = limits.seconds}};
  setitimer(ITIMER_PROF, &cpuTime, nullptr);
  alarm(std::min(limits.seconds, UINT_MAX / kWallClockFactor) * kWallClockFactor);
  sendFrame(job());
  _exit(0);
}

} // namespace

llvm::Expected<std::unique_ptr<Worker>> Worker::start(Limits limits, llvm::function_ref<std::string()> job) {
  // A worker that another thread forks meanwhile would keep this pipe from ending.
  static std::mutex forking;
  std::unique_lock lock(forking);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return failure("could not start: " + llvm::sys::StrError());
  const pid_t process = fork();
  if (process == 0) {
    lock.unlock();
    close(ends[0]);
    work(ends[1], limits, job);
  }
  const std::string reason = llvm::sys::StrError();
  close(ends[1]);
  if (process > 0)
    return std::unique_ptr<Worker>(new Worker(process, ends[0], limits));
  close(ends[0]);
  return failure("could not start: " + reason);
}

Worker::~Worker() {
  close(pipe);
  if (process == 0)
    return;
  kill(process, SIGKILL);
  llvm::consumeError(reap());
}

Worker *Worker::awaitAny(llvm::ArrayRef<Worker *> workers,
                         std::optional<std::chrono::milliseconds> patience) {
  std::vector<pollfd> pipes;
  pipes.reserve(workers.size());
  for (const Worker *worker : workers)
    pipes.push_back({worker->pipe, POLLIN, 0});
  const int timeout = patience ? static_cast<int>(patience->count()) : -1;
  while (llvm::sys::RetryAfterSignal(-1, ::poll, pipes.data(), pipes.size(), timeout) > 0)
    for (const auto [worker, polled] : llvm::zip_equal(workers, pipes)) {
      if (polled.revents == 0)
        continue;
      std::array<char, 65536> buffer;
      const ssize_t count = llvm::sys::RetryAfterSignal(-1, ::read, polled.fd, buffer.data(), buffer.size());
      if (count <= 0)
        return worker;
      worker->output.append(buffer.data(), count);
    }
  return nullptr;
}

llvm::Error Worker::reap() {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, std::exchange(process, 0), &status, 0);
  if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM))
    return failure("ran past its time limit of " + llvm::Twine(limits.seconds) + " s");
  if (WIFSIGNALED(status))
    return failure(llvm::Twine("crashed (") + strsignal(WTERMSIG(status)) + ")");
  if (WEXITSTATUS(status) == kOutOfMemory)
    return failure("ran out of memory");
  if (WEXITSTATUS(status) != 0)
    return failure("ended with status " + llvm::Twine(WEXITSTATUS(status)));
  return llvm::Error::success();
}

llvm::Expected<std::string> Worker::finish(llvm::function_ref<void(llvm::StringRef)> cutShort) {
  const std::vector<llvm::StringRef> frames = framesOf(output);
  if (llvm::Error error = reap()) {
    llvm::for_each(frames, cutShort);
    return error;
  }
  return frames.empty() ? std::string() : frames.back().str();
}

void runInWorkers(size_t jobs, unsigned parallel, Limits limits, Job job, JobDone done,
                  JobCutShort cutShort) {
  std::map<size_t, std::unique_ptr<Worker>> running;
  for (size_t next = 0; next < jobs || !running.empty();) {
    if (next < jobs && running.size() < std::max(parallel, 1U)) {
      if (auto worker = Worker::start(limits, [&] { return job(next); }))
        running[next] = std::move(*worker);
      else
        done(next, worker.takeError());
      ++next;
      continue;
    }
    const Worker *ended =
        Worker::awaitAny(llvm::map_to_vector(running, [](const auto &entry) { return entry.second.get(); }));
    const auto entry = llvm::find_if(running, [&](const auto &each) { return each.second.get() == ended; });
    if (entry == running.end())
      continue;
    done(entry->first, entry->second->finish([&](llvm::StringRef checkpoint) {
      if (cutShort)
        cutShort(entry->first, checkpoint);
    }));
    running.erase(entry);
  }
}

void sendCheckpoint(llvm::StringRef bytes) {
  assertThat(inWorker(), "only a worker sends checkpoints");
  sendFrame(bytes);
}

Limits limitsLeft() {
  itimerval cpuTime{};
  getitimer(ITIMER_PROF, &cpuTime);
  const bool isLimited = cpuTime.it_value.tv_sec > 0 || cpuTime.it_value.tv_usec > 0;
  return {.seconds = isLimited ? static_cast<unsigned>(cpuTime.it_value.tv_sec) + 1 : 0, .bytes = 0};
}

bool inWorker() { return outputPipe >= 0; }

} // namespace warpcheck::support
