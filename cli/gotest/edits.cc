#include "cli/gotest/edits.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "re2/re2.h"

namespace reckon {

// BUILD.bazel embeds these from added/.
absl::string_view GoMapsOrder();
absl::string_view GoMutexHolder();
absl::string_view GoNetGuard();
absl::string_view GoRuntimeDraws();
absl::string_view GoRuntimeKeys();
absl::string_view GoRuntimeTurns();
absl::string_view GoSyncHooks();

namespace {

// Before adding one, run tests/overlay on it.
constexpr absl::string_view kReleases[] = {"go1.26", "go1.27"};

struct Edit {
  absl::string_view path;
  absl::string_view anchor;
  // "@" stands for the anchor.
  absl::string_view replacement;
  // How often the anchor must occur.
  int count = 1;
  // If there is one, no other release gets this edit.
  absl::string_view release;
};

// clang-format off
constexpr Edit kEdits[] = {
    // State.
    {"runtime/runtime2.go", "valgrindStackID uintptr", "@; reckon reckonG"},
    {"runtime/synctest.go", "type synctestBubble struct {", "@ reckon reckonBubble"},
    {"runtime/proc.go", "newg.trackingSeq = ", "reckonSpawn(callergp, newg, waitreason); @"},

    // Turns.
    {"runtime/synctest.go", "totalDelta := 0", "reckonStatusChanged(gp, oldval, newval); @"},
    {"runtime/synctest.go", "gp.bubble = bubble\n\tdefer func() {", "@ reckonEndBubble(gp)"},
    {"runtime/proc.go", "\t\twakep()\n\t}\n\tif gp.lockedm != 0 {", "\t\twakep()\n\t}\n\tif reckonSetAside(gp) { goto top }; if gp.lockedm != 0 {"},
    {"runtime/proc.go", "\t\ts := readgstatus(gp)\n\t\tswitch s &^ _Gscan {", "\t\tif gp.reckon.turn.aside { grunning++; return }; @"},
    {"runtime/proc.go", "func Gosched() {", "@ reckonGosched(sys.GetCallerPC())"},
    {"runtime/select.go", "\tnorder := 0", "\treckonPoll(); @"},
    {"runtime/chan.go", "return chansend(c, elem, false,", "reckonPoll(); @"},
    {"runtime/chan.go", "return chanrecv(c, elem, false)", "reckonPoll(); @"},
    {"runtime/chan.go", "_, received = chanrecv(c, elem, true)", "reckonPoll(); @"},
    {"runtime/sema.go", "func poll_runtime_Semacquire(addr *uint32) {", "@ semacquire1(addr, false, semaBlockProfile, 0, reckonFileWait()); return"},

    // Locks.
    {"runtime/synctest.go", "gp.waitreason.isIdleInSynctest()", "gp.reckonIdle()", 2},
    {"runtime/traceback.go", "gp.waitreason.isIdleInSynctest()", "gp.reckonIdle()"},
    {"runtime/sema.go", "func internal_sync_nanotime() int64 {", "@ if reckonSeeded() { return getg().bubble.now }"},
    {"internal/sync/mutex.go", "mutexWaiterShift = iota", "mutexInBubble; @"},
    {"internal/sync/mutex.go", "func (m *Mutex) Lock() {", "@ m.reckonGiveWay()"},
    {"internal/sync/mutex.go", "0, mutexLocked)", "0, reckonLocked())"},
    {"internal/sync/mutex.go", "old|mutexLocked)", "old|reckonLocked())"},
    {"internal/sync/mutex.go", "// Don't spin in starvation mode", "if m.reckonPolled(old, awoke) { old = m.state; continue }; @"},
    {"internal/sync/mutex.go", "new |= mutexLocked", "if old&mutexLocked == 0 { new |= reckonLocked() }"},
    {"internal/sync/mutex.go", "runtime_SemacquireMutex(", "reckonAwaitLock(false); @"},
    {"internal/sync/mutex.go", "int32(mutexLocked - ", "int32(reckonLocked() - "},
    {"internal/sync/mutex.go", "-mutexLocked)", "-(mutexLocked | m.state&mutexInBubble))"},
    {"sync/rwmutex.go", "if rw.readerCount.Add(1) < 0 {", "rw.reckonCount(1); @ reckonAwaitLock(rw.w.mu.ReckonHeldOutside())"},
    {"sync/rwmutex.go", "CompareAndSwap(c, c+1) {", "@ rw.reckonCount(1)"},
    {"sync/rwmutex.go", "if r := rw.readerCount.Add(-1);", "rw.reckonCount(-1); @"},
    {"sync/rwmutex.go", "runtime_SemacquireRWMutex(", "rw.reckonAwaitReaders(); @"},

    // Draws.
    {"runtime/select.go", "j := cheaprandn(", "j := reckonSelectPlace("},
    {"runtime/select.go", "\tvar casi int", "\treckonSelectOrder(scases, pollorder, nsends); @"},
    {"runtime/time.go", "t.rand = cheaprand()", "t.rand = reckonTimerRank()"},
    {"sync/once.go", "defer o.done.Store(true)", "@; reckonOnce(1); defer reckonOnce(-1)"},
    {"math/rand/v2/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.reckonRand"},
    {"math/rand/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.reckonRand"},
    // Bytes left over from one Read would reach the next run.
    {"math/rand/rand.go", "n, err = read(p, fs,", "*readPos = 0; @"},
    {"hash/maphash/maphash_runtime.go", "runtime_rand runtime.rand", "runtime_rand runtime.reckonHashSeed", 1, "go1.26"},
    {"hash/maphash/maphash.go", "runtime_rand runtime.rand", "runtime_rand runtime.reckonHashSeed", 1, "go1.27"},
    {"runtime/alg.go", "bootstrapRand()", "reckonHashKey()", 2, "go1.26"},
    {"internal/runtime/maps/runtime_alg.go", "bootstrapRand()", "reckonHashKey()", 2, "go1.27"},

    // Map order.
    {"internal/runtime/maps/table.go", "it.clearSeq = m.clearSeq", "@; it.reckonInit()"},
    {"internal/runtime/maps/table.go", "func (it *Iter) Next() {", "@ if it.dirIdx == reckonCopied { it.reckonNext(); return }"},
    {"internal/runtime/maps/runtime.go", "func runtime_mapassign(typ *abi.MapType, m *Map, key unsafe.Pointer) unsafe.Pointer {", "@ reckonNoteKey(typ.Key, key)"},
    {"internal/runtime/maps/runtime_fast32.go", "_fast32ptr(typ *abi.MapType, m *Map, key unsafe.Pointer) unsafe.Pointer {", "@ reckonNotePointer(typ.Key, key)"},
    {"internal/runtime/maps/runtime_fast64.go", "_fast64ptr(typ *abi.MapType, m *Map, key unsafe.Pointer) unsafe.Pointer {", "@ reckonNotePointer(typ.Key, key)"},
    {"sync/map.go", "m.m.Store(", "reckonNoteAny(key); @"},
    {"sync/map.go", "return m.m.LoadOrStore(", "reckonNoteAny(key); @"},
    {"sync/map.go", "return m.m.Swap(", "reckonNoteAny(key); @"},
    {"sync/map.go", "m.m.Range(f)", "if reckonSeeded() { m.reckonRange(f); return }; @"},

    // The network.
    {"net/dial.go", "DialContext(ctx context.Context, network, address string) (Conn, error) {", "@ if err := reckonRefusal(network, address); err != nil { return nil, &OpError{Op: \"dial\", Net: network, Err: err} }"},
    {"net/sock_posix.go", "var c *rawConn\n\tif ctrlCtxFn != nil {", "if raddr != nil { if err := reckonRefusal(fd.net, raddr.String()); err != nil { return err } }; @"},
    {"net/lookup.go", "return r.lookupHost(ctx, host)", "if err := reckonRefusal(\"ip\", host); err != nil { return nil, err }; @"},
    {"net/lookup.go", "trace, _ := ctx.Value(", "if err := reckonRefusal(\"ip\", host); err != nil { return nil, err }; @"},
};
// clang-format on

GoSources AddedSources() {
  return {
      {"internal/runtime/maps/reckon_order.go", std::string(GoMapsOrder())},
      {"internal/sync/reckon_holder.go", std::string(GoMutexHolder())},
      {"net/reckon_guard.go", std::string(GoNetGuard())},
      {"runtime/reckon_draws.go", std::string(GoRuntimeDraws())},
      {"runtime/reckon_keys.go", std::string(GoRuntimeKeys())},
      {"runtime/reckon_turns.go", std::string(GoRuntimeTurns())},
      {"sync/reckon_hooks.go", std::string(GoSyncHooks())},
  };
}

absl::Status Unknown(absl::string_view version, absl::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("reckon has no overlay for the toolchain ", version, ": ",
                   cause, ". Choose another with GOTOOLCHAIN, or use plain ",
                   "`go test`, whose findings may not replay exactly"));
}

}  // namespace

absl::StatusOr<GoSources> EditGoSources(
    absl::string_view version,
    const std::function<absl::StatusOr<std::string>(absl::string_view path)>&
        read) {
  std::string release;
  RE2::PartialMatch(std::string(version), R"(^(go\d+\.\d+))", &release);
  if (std::ranges::count(kReleases, absl::string_view(release)) == 0) {
    return Unknown(
        version, absl::StrCat("it knows ", absl::StrJoin(kReleases, " and ")));
  }
  GoSources sources = AddedSources();
  for (const Edit& edit : kEdits) {
    if (!edit.release.empty() && edit.release != release) continue;
    const auto [source, first] = sources.try_emplace(std::string(edit.path));
    if (first) {
      absl::StatusOr<std::string> text = read(edit.path);
      if (!text.ok()) return Unknown(version, text.status().message());
      source->second = *std::move(text);
    }
    const std::string replacement =
        absl::StrReplaceAll(edit.replacement, {{"@", edit.anchor}});
    if (absl::StrReplaceAll({{edit.anchor, replacement}}, &source->second) !=
        edit.count) {
      return Unknown(
          version,
          absl::StrCat("its src/", edit.path,
                       " differs from that of Go's official releases"));
    }
  }
  return sources;
}

}  // namespace reckon
