// The variables keep the names that Chokidar made common, so a container sets them once for all its tools.

/** Whether the user said that the disk sends no events, as on a network share. */
export function isPollingForced(): boolean {
  return !/^(?:false|0)?$/i.test(process.env.CHOKIDAR_USEPOLLING?.trim() ?? '');
}

export function pollingIntervalMs(): number {
  const interval = Number(process.env.CHOKIDAR_INTERVAL);
  return interval > 0 ? Math.min(interval, 2 ** 31 - 1) : 250;
}
