// Fibers on Asio, and sockets that suspend them. Only transport.cc includes
// this, since Asio and Beast are slow to compile.

#ifndef RECKON_SERVER_HTTP_FIBER_LOOP_H_
#define RECKON_SERVER_HTTP_FIBER_LOOP_H_

#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/basic_stream.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <functional>
#include <list>
#include <memory>
#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "model/base/check.h"

namespace reckon {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

class FiberLoop {
 public:
  using Executor = asio::io_context::executor_type;
  using Yield = asio::basic_yield_context<Executor>;
  using Timer = asio::steady_timer::rebind_executor<Executor>::other;
  using Callbacks = std::list<std::function<void()>>;

  // Keeps a callback in a list for as long as it lives.
  class Subscription {
   public:
    Subscription(Callbacks& list, std::function<void()> callback)
        : list_(list), entry_(list.insert(list.end(), std::move(callback))) {}
    Subscription(const Subscription&) = delete;
    ~Subscription() { list_.erase(entry_); }

   private:
    Callbacks& list_;
    Callbacks::iterator entry_;
  };

  Executor executor() { return io_.get_executor(); }
  bool stopped() const { return stopped_; }
  // How many times Wake has been called.
  uint64_t wakes() const { return wakes_; }

  void Spawn(std::function<void()> task) {
    // Asio starts a fiber at once, inside the one that spawns it.
    Yield* spawner = running_;
    asio::spawn(
        executor(), std::allocator_arg,
        boost::context::protected_fixedsize_stack(kStackBytes),
        [this, task = std::move(task)](Yield yield) {
          running_ = &yield;
          task();
          running_ = nullptr;
        },
        [](const std::exception_ptr& thrown) {
          if (thrown) std::rethrow_exception(thrown);
        });
    running_ = spawner;
  }

  // Suspends the running fiber for the operation that `start` begins with the
  // completion token that it is given.
  template <typename Start>
  ErrorCode Await(Start start) {
    if (stopped_) return asio::error::operation_aborted;
    Yield* fiber = std::exchange(running_, nullptr);
    RECKON_CHECK(fiber != nullptr);
    ErrorCode error;
    start((*fiber)[error]);
    running_ = fiber;
    return error;
  }

  // Until `deadline`, a Wake, a Stop or the timer's cancellation.
  void Sleep(Timer& timer, absl::Time deadline) {
    const Subscription waking(sleepers_, [&] { timer.cancel(); });
    timer.expires_after(absl::ToChronoNanoseconds(
        std::max(deadline - absl::Now(), absl::ZeroDuration())));
    Await([&](Yield token) { timer.async_wait(token); });
  }

  void Wake() {
    ++wakes_;
    for (const auto& wake : sleepers_) wake();
  }

  [[nodiscard]] Subscription OnStop(std::function<void()> cancel) {
    return {cancellers_, std::move(cancel)};
  }

  void Run() { io_.run(); }

  bool RunBriefly(absl::Duration time) {
    constexpr int kMostSteps = 256;
    int steps =
        static_cast<int>(io_.run_one_for(absl::ToChronoNanoseconds(time)));
    while (steps < kMostSteps && io_.poll_one() > 0) ++steps;
    return steps > 0;
  }

  // No fiber is unwound: its waits fail, and it runs to its end.
  void Stop() {
    stopped_ = true;
    Wake();
    for (const auto& cancel : cancellers_) cancel();
  }

 private:
  // Three times what the most deeply nested CEL rule takes. Only the pages that
  // are touched cost memory.
  static constexpr size_t kStackBytes = 4 << 20;

  Callbacks sleepers_;
  Callbacks cancellers_;
  asio::io_context io_{1};
  Yield* running_ = nullptr;
  uint64_t wakes_ = 0;
  bool stopped_ = false;
};

// A TCP connection that looks synchronous to Asio, whose names its methods must
// have.
class FiberSocket {
 public:
  using Stream = boost::beast::basic_stream<asio::ip::tcp, FiberLoop::Executor>;
  using executor_type = FiberLoop::Executor;
  using lowest_layer_type = Stream::socket_type;

  FiberSocket(FiberLoop& loop, lowest_layer_type socket)
      : loop_(loop),
        stream_(std::move(socket)),
        closing_(loop.OnStop([this] { stream_.close(); })) {}

  // Closes the connection if what follows has not finished in this time.
  void Allow(absl::Duration time) { deadline_ = absl::Now() + time; }

  ErrorCode Connect(const asio::ip::tcp::endpoint& endpoint) {
    stream_.close();
    return Await([&](FiberLoop::Yield token) {
      stream_.async_connect(endpoint, token);
    });
  }

  executor_type get_executor() { return loop_.executor(); }
  lowest_layer_type& lowest_layer() { return stream_.socket(); }

  size_t read_some(asio::mutable_buffer buffer, ErrorCode& error) {
    size_t bytes = 0;
    error = Await([&](FiberLoop::Yield token) {
      bytes = stream_.async_read_some(buffer, token);
    });
    return bytes;
  }

  size_t write_some(asio::const_buffer buffer, ErrorCode& error) {
    // There is nearly always room, and then the fiber need not be suspended.
    size_t bytes =
        lowest_layer().send(buffer, more_follows_ ? MSG_MORE : 0, error);
    if (error != asio::error::would_block) return bytes;
    error = Await([&](FiberLoop::Yield token) {
      bytes = stream_.async_write_some(buffer, token);
    });
    return bytes;
  }

  // Lets the kernel hold back what is written, to send it with what follows.
  void set_more_follows(bool more) { more_follows_ = more; }

  // For a connected socket, before its first read or write.
  void Tune() {
    ErrorCode ignored;
    lowest_layer().set_option(asio::ip::tcp::no_delay(true), ignored);
    lowest_layer().non_blocking(true, ignored);
  }

 private:
  template <typename Start>
  ErrorCode Await(Start start) {
    const absl::Duration left = deadline_ - absl::Now();
    if (left <= absl::ZeroDuration()) return boost::beast::error::timeout;
    stream_.expires_after(absl::ToChronoNanoseconds(left));
    return loop_.Await(start);
  }

  FiberLoop& loop_;
  Stream stream_;
  FiberLoop::Subscription closing_;
  absl::Time deadline_ = absl::InfinitePast();
  bool more_follows_ = false;
};

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_FIBER_LOOP_H_
