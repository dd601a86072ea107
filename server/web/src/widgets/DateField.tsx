import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  min?: string;
  disabled?: boolean;
  onChange: (day: string) => void;
}

/** A day, or empty. Only whole dates are reported. */
export function DateField({ label, value, min = "1000-01-01", disabled, onChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const id = useId();
  // Setting the value at every render would wipe a date that is half typed.
  useLayoutEffect(() => {
    if (input.current && input.current.value !== value) input.current.value = value;
  }, [value]);
  return (
    <span class="field">
      <label for={id}>{label}</label>
      <input
        ref={input}
        id={id}
        type="date"
        min={min}
        max="9999-12-31"
        disabled={disabled}
        onInput={({ currentTarget }) => currentTarget.validity.valid && onChange(currentTarget.value)}
      />
    </span>
  );
}
