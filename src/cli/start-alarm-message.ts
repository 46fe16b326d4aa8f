// The entry point of dist/alarm-message.cjs, which the alarm loads when a turn may have something to report.
import type * as alarmMessageModule from '../session-hooks/alarm/alarm-message.ts';
import { loadBundle } from './load-bundle.ts';

export const alarmMessageBundle = loadBundle<typeof alarmMessageModule>('alarm-message-code');
export const { buildAlarmMessage } = alarmMessageBundle.exports;
