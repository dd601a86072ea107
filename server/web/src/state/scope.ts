import { computed, signal } from "@preact/signals";

/** The current namespace, or empty for the server's default. */
export const namespace = signal("");

/** A date such as 2025-03-14, or empty for now. */
export const asOf = signal("");

const revision = signal(0);

/** Changes whenever what was loaded may be out of date. */
export const scope = computed(() => JSON.stringify([namespace.value, asOf.value, revision.value]));

export function refresh() {
  revision.value++;
}

function moment(day: string, clock: string): string {
  const time = new Date(`${day}T${clock}`);
  // The server explains what is wrong with a date from a mistyped address.
  return Number.isNaN(time.getTime()) ? day : time.toISOString();
}

/** The first and the last moment of a day in the browser's time zone. */
export const startOf = (day: string) => moment(day, "00:00:00");
export const endOf = (day: string) => moment(day, "23:59:59.999");

/** The last moment of the as-of date, or empty for now. */
export const asOfTime = computed(() => endOf(asOf.value));

/** Whether the server takes changes from this page. */
export const mayWrite = signal(false);
