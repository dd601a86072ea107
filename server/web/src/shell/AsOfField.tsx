import { asOf } from "../state/scope";
import { DateField } from "../widgets/DateField";

function setDate(date: string) {
  asOf.value = date;
}

export function AsOfField() {
  return (
    <div class={asOf.value ? "field as-of dated" : "field as-of"}>
      <DateField label="As of" value={asOf.value} onChange={setDate} />
      {asOf.value && (
        <button type="button" class="link" onClick={() => setDate("")}>
          Back to now
        </button>
      )}
    </div>
  );
}
