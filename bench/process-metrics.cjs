// This module is preloaded into a measured process. On exit, it writes the process's `ProcessMetrics` to METRICS_FILE.
const { readFileSync, writeFileSync } = require('node:fs');

/** On Linux, `maxRSS` is at least the size of the parent process at the time of the fork, so it is not used there. */
function readPeakKilobytes() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

let parallelMs = 0;
require('node:diagnostics_channel').subscribe('ungated:scan', (message) => {
  parallelMs += message.parallelMs;
});
process.on('exit', () => {
  const elapsedMs = performance.now();
  const metrics = { peakMegabytes: (readPeakKilobytes() * 1024) / 1e6, elapsedMs, serialMs: elapsedMs - parallelMs };
  writeFileSync(process.env.METRICS_FILE, JSON.stringify(metrics));
});
