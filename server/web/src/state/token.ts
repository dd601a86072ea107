import { batch, signal } from "@preact/signals";
import { refresh } from "./scope";

const STORAGE_KEY = "memlace.token";

export const token = signal(sessionStorage.getItem(STORAGE_KEY) ?? "");
export const tokenNeeded = signal(false);

export function setToken(value: string) {
  if (value) sessionStorage.setItem(STORAGE_KEY, value);
  else sessionStorage.clear();
  batch(() => {
    token.value = value;
    tokenNeeded.value = false;
    refresh();
  });
}
