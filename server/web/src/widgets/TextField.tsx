import { useId } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  /** Offered as one types. Any other text will do too. */
  suggestions?: string[];
  /** With this, it is a box of several lines. */
  rows?: number;
  onChange: (text: string) => void;
}

export function TextField({ label, value, placeholder, suggestions, rows, onChange }: Props) {
  const id = useId();
  const shared = {
    id,
    value,
    placeholder,
    dir: "auto" as const,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  return (
    <div class="text-field">
      <label for={id}>{label}</label>
      {rows ? (
        <textarea rows={rows} {...shared} />
      ) : (
        <input autocomplete="off" list={suggestions && `${id}-list`} {...shared} />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((text) => (
            <option key={text} value={text} />
          ))}
        </datalist>
      )}
    </div>
  );
}
