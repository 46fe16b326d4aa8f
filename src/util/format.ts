import { lightFormat } from 'date-fns/lightFormat';

// These functions avoid `Intl`, because initializing it takes longer than reading a small session.

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** Formats `count` with a singular or plural noun, such as "1 call" or "1,200 calls". */
export function formatCountWithNoun(count: number, singularNoun: string, pluralNoun = `${singularNoun}s`): string {
  return `${formatCount(count)} ${count === 1 ? singularNoun : pluralNoun}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const [unit, unitMs] = milliseconds < 1e6 ? ['s', 1000] : milliseconds < 7.2e6 ? ['min', 60_000] : ['h', 3.6e6];
  return `${Number((milliseconds / unitMs).toFixed(1))} ${unit}`;
}

/** Formats `time` as a date in the local time zone. */
export function formatLocalDate(time: number): string {
  return Number.isNaN(time) ? 'unknown' : lightFormat(time, 'yyyy-MM-dd');
}

/** Formats `time` as a time of day in the local time zone. */
export function formatTimeOfDay(time: number): string {
  return Number.isNaN(time) ? 'no time' : lightFormat(time, 'HH:mm:ss');
}

export const padToTwoDigits = (value: number | string) => String(value).padStart(2, '0');

function formatUtcOffset(time: number): string {
  const offsetMinutes = -Math.round(new Date(time).getTimezoneOffset());
  const absoluteMinutes = Math.abs(offsetMinutes);
  return offsetMinutes === 0
    ? 'UTC'
    : `${offsetMinutes < 0 ? '-' : '+'}${padToTwoDigits(Math.floor(absoluteMinutes / 60))}:${padToTwoDigits(absoluteMinutes % 60)}`;
}

/** Formats `time` as a local date and time with the UTC offset. */
export function formatTime(time: number | undefined): string {
  if (time === undefined || Number.isNaN(time)) return 'no time';
  return `${formatLocalDate(time)} ${formatTimeOfDay(time)} ${formatUtcOffset(time)}`;
}

export function formatTimeRange(startTime: number | undefined, endTime: number | undefined): string {
  if (startTime === undefined || endTime === undefined || formatTime(startTime) === formatTime(endTime))
    return formatTime(startTime);
  const isSameDay =
    formatLocalDate(startTime) === formatLocalDate(endTime) && formatUtcOffset(startTime) === formatUtcOffset(endTime);
  return isSameDay
    ? `${formatLocalDate(startTime)} ${formatTimeOfDay(startTime)} to ${formatTimeOfDay(endTime)} ${formatUtcOffset(endTime)}`
    : `${formatTime(startTime)} to ${formatTime(endTime)}`;
}

export function toIsoTime(time: number | undefined): string | null {
  return time === undefined || Number.isNaN(time) ? null : new Date(time).toISOString();
}

/** Formats `names` as "a, b and c", or as "a, b and 5 more" if at least two names exceed `maxNameCount`. */
export function formatNameList(names: readonly string[], conjunction = 'and', maxNameCount = 3): string {
  const omittedCount = names.length - maxNameCount;
  const visibleNames =
    omittedCount > 1 ? [...names.slice(0, maxNameCount), `${formatCount(omittedCount)} more`] : names;
  return visibleNames.length > 1
    ? `${visibleNames.slice(0, -1).join(', ')} ${conjunction} ${visibleNames.at(-1)}`
    : visibleNames.join('');
}

export const capitalizeFirstLetter = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
