#include "analyzer/support/Workers.h"

#include "analyzer/support/Assert.h"
#include "analyzer/support/Files.h"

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
#include <list>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpcheck::support {
namespace {

constexpr int kOutputDescriptor = 3;
constexpr int kOutOfMemory = 86;
/// A worker that is blocked uses no CPU time. One on a busy machine should still finish.
constexpr unsigned kWallClockFactor = 10;

bool isWorker = false;

struct Worker {
  size_t index = 0;
  pid_t process = 0;
  int pipe = -1;
  std::string output;
};

/// A worker's pipe carries frames of a length and bytes. The last frame of a worker that ends well is its
/// output.
void sendFrame(llvm::StringRef bytes) {
  llvm::raw_fd_ostream out(kOutputDescriptor, /*shouldClose=*/false);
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

[[noreturn]] void work(size_t index, int pipe, Limits limits, Job job) {
  isWorker = true;
  // The parent's handlers would delete the parent's temporary files.
  for (int signal = 1; signal < NSIG; ++signal)
    if (!LLVM_ADDRESS_SANITIZER_BUILD)
      std::signal(signal, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Standard output may carry a report or a protocol, and another worker's pipe must not stay open here.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup2(pipe, kOutputDescriptor);
  closefrom(kOutputDescriptor + 1);
  limitMemory(limits.bytes);
  itimerval cpuTime{.it_value = {.tv_sec = limits.seconds}};
  setitimer(ITIMER_PROF, &cpuTime, nullptr);
  alarm(std::min(limits.seconds, UINT_MAX / kWallClockFactor) * kWallClockFactor);
  sendFrame(job(index));
  _exit(0);
}

llvm::Expected<Worker> start(size_t index, Limits limits, Job job) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return failure("could not start: " + llvm::sys::StrError());
  pid_t process = fork();
  if (process == 0)
    work(index, ends[1], limits, job);
  std::string reason = llvm::sys::StrError();
  close(ends[1]);
  if (process > 0)
    return Worker{index, process, ends[0]};
  close(ends[0]);
  return failure("could not start: " + reason);
}

/// Returns false at the end of the output.
bool readSome(Worker &worker) {
  std::array<char, 65536> buffer;
  ssize_t count = llvm::sys::RetryAfterSignal(-1, ::read, worker.pipe, buffer.data(), buffer.size());
  if (count > 0)
    worker.output.append(buffer.data(), count);
  return count > 0;
}

llvm::Expected<std::string> finish(Worker &worker, Limits limits) {
  close(worker.pipe);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, worker.process, &status, 0);
  if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM))
    return failure("ran past its time limit of " + llvm::Twine(limits.seconds) + " s");
  if (WIFSIGNALED(status))
    return failure(llvm::Twine("crashed (") + strsignal(WTERMSIG(status)) + ")");
  if (WEXITSTATUS(status) == kOutOfMemory)
    return failure("ran out of memory");
  if (WEXITSTATUS(status) != 0)
    return failure("ended with status " + llvm::Twine(WEXITSTATUS(status)));
  const std::vector<llvm::StringRef> frames = framesOf(worker.output);
  return frames.empty() ? std::string() : frames.back().str();
}

void awaitOutput(std::list<Worker> &running, Limits limits, JobDone done, JobCutShort cutShort) {
  std::vector<pollfd> pipes;
  pipes.reserve(running.size());
  for (const Worker &worker : running)
    pipes.push_back({worker.pipe, POLLIN, 0});
  if (poll(pipes.data(), pipes.size(), -1) <= 0)
    return;
  auto worker = running.begin();
  for (const pollfd &pipe : pipes) {
    if (pipe.revents == 0 || readSome(*worker)) {
      ++worker;
      continue;
    }
    llvm::Expected<std::string> output = finish(*worker, limits);
    if (!output && cutShort)
      for (const llvm::StringRef checkpoint : framesOf(worker->output))
        cutShort(worker->index, checkpoint);
    done(worker->index, std::move(output));
    worker = running.erase(worker);
  }
}

} // namespace

void runInWorkers(size_t jobs, unsigned parallel, Limits limits, Job job, JobDone done,
                  JobCutShort cutShort) {
  std::list<Worker> running;
  for (size_t next = 0; next < jobs || !running.empty();) {
    if (next == jobs || running.size() >= std::max(parallel, 1U)) {
      awaitOutput(running, limits, done, cutShort);
      continue;
    }
    if (auto worker = start(next, limits, job))
      running.push_back(std::move(*worker));
    else
      done(next, worker.takeError());
    ++next;
  }
}

void sendCheckpoint(llvm::StringRef bytes) {
  assertThat(isWorker, "only a worker sends checkpoints");
  sendFrame(bytes);
}

Limits limitsLeft() {
  itimerval cpuTime{};
  getitimer(ITIMER_PROF, &cpuTime);
  const bool isLimited = cpuTime.it_value.tv_sec > 0 || cpuTime.it_value.tv_usec > 0;
  return {.seconds = isLimited ? static_cast<unsigned>(cpuTime.it_value.tv_sec) + 1 : 0, .bytes = 0};
}

bool inWorker() { return isWorker; }

} // namespace warpcheck::support
