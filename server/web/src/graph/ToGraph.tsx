/** On a narrow screen the graph lies below the lists, and this goes there. */
export function ToGraph() {
  const scroll = () => document.querySelector(".stage")?.scrollIntoView({ block: "center" });
  return (
    <button type="button" class="link when-narrow" onClick={scroll}>
      See the graph ↓
    </button>
  );
}
