import { fetchGrowth } from "../api/sparql";
import { count, localDay, number } from "../format";
import { asOfTime } from "../state/scope";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";

const [WIDTH, HEIGHT] = [600, 140];

function Chart({ hours, end }: { hours: { time: number; memories: number }[]; end: number }) {
  const start = hours[0]?.time;
  if (start === undefined) return <p class="hint">Nothing had been said yet.</p>;
  const total = hours.reduce((sum, { memories }) => sum + memories, 0);
  let sum = 0;
  const steps = hours.map(({ time, memories }) => {
    sum += memories;
    const x = (WIDTH * (time - start)) / Math.max(end - start, 1);
    return `H${x.toFixed(1)}V${(HEIGHT * (1 - sum / total)).toFixed(1)}`;
  });
  const label = `${count(total, "memory", "memories")} from ${localDay(start)} to ${localDay(end)}`;
  return (
    <figure class="growth">
      <span class="hint">{number(total)}</span>
      <svg viewBox={`0 -1 ${WIDTH} ${HEIGHT + 2}`} preserveAspectRatio="none" role="img" aria-label={label}>
        <path d={`M0 ${HEIGHT}${steps.join("")}H${WIDTH}V${HEIGHT}z`} />
      </svg>
      <figcaption class="hint">
        <span>{localDay(start)}</span>
        <span>{localDay(end)}</span>
      </figcaption>
    </figure>
  );
}

/** How many memories there have been, over time. */
export function Growth() {
  const found = useResource(fetchGrowth, []);
  const end = Date.parse(asOfTime.value) || Date.now();
  return (
    <Loaded resource={found}>
      {(hours) => <Chart hours={hours.filter(({ time }) => time <= end)} end={end} />}
    </Loaded>
  );
}
