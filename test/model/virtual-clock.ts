/** Creates a clock for one process at a time. `sleep` advances `time.now` and fires the timers that become due. */
export function createVirtualClock(time = { now: Date.UTC(2030, 0) }) {
  const timers = new Set<{ at: number; callback: () => void }>();
  return {
    now: () => time.now,
    setTimer(ms, callback) {
      const timer = { at: time.now + ms, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    async sleep(ms, signal?) {
      const endTime = time.now + ms;
      for (const timer of [...timers].filter(({ at }) => at <= endTime).sort((a, b) => a.at - b.at)) {
        if (signal?.aborted) break;
        time.now = Math.max(time.now, timer.at);
        timers.delete(timer);
        timer.callback();
      }
      signal?.throwIfAborted();
      time.now = endTime;
    },
  };
}
