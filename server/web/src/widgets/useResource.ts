import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../format";
import { scope } from "../state/scope";

export interface Resource<T> {
  /** The last value, kept while a newer one loads. */
  value?: T;
  error?: string;
  /** The error's HTTP status. */
  status?: number;
  loading: boolean;
}

/**
 * Loads a value, and again when `inputs` change, or what it is `within`. A request is aborted when a newer one starts.
 */
export function useResource<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
  within = scope.value,
): Resource<T> {
  const key = JSON.stringify([within, inputs]);
  const [settled, setSettled] = useState<{ key?: string; value?: T; error?: string; status?: number }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    load(signal).then(
      (value) => signal.aborted || setSettled({ key, value }),
      (error) => signal.aborted || setSettled({ key, error: messageOf(error), status: error.status }),
    );
    return () => controller.abort();
  }, [key]);
  const loading = settled.key !== key;
  return loading ? { value: settled.value, loading } : { ...settled, loading };
}
