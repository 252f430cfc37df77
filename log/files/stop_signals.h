// Noticing Ctrl-C or SIGTERM, in order to stop in good order and not die of it.

#ifndef RECKON_LOG_FILES_STOP_SIGNALS_H_
#define RECKON_LOG_FILES_STOP_SIGNALS_H_

namespace reckon {

// Catches SIGINT, SIGTERM and SIGHUP while it lives. Reads and writes that they
// interrupt are restarted. One made while another lives does nothing: the outer
// one decides. Only one thread may use them.
class StopSignals {
 public:
  // What another Ctrl-C does, if it comes a while after the first signal.
  enum class Repeat { kKills, kIsIgnored };

  explicit StopSignals(Repeat repeat = Repeat::kKills);
  StopSignals(const StopSignals&) = delete;
  ~StopSignals() { Restore(); }

  // The first signal caught; 0 if there is none, or no StopSignals lives. A
  // fork of this process sees the same, and ignores signals sent to itself.
  static int Received();

  // Stops catching, and lets a signal that was caught have its usual effect.
  void Redeliver();

 private:
  void Restore();

  bool outermost_ = false;
};

}  // namespace reckon

#endif  // RECKON_LOG_FILES_STOP_SIGNALS_H_
