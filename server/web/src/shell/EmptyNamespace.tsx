import { chooseFiles } from "../memories/ImportDialog";
import { AddMemoryButton } from "../memories/MemoryDialog";
import { mayWrite } from "../state/scope";

export function EmptyNamespace() {
  return (
    <main class="notice stack">
      <h2>Nothing is remembered here yet</h2>
      {mayWrite.value ? (
        <>
          <p>
            Add a memory, and its entities and facts appear as a graph. Or drop a file on this page: notes,
            contacts, or an export of another tool.
          </p>
          <div class="buttons">
            <AddMemoryButton label="Add the first memory" />
            <button type="button" onClick={chooseFiles}>
              Choose a file…
            </button>
          </div>
        </>
      ) : (
        <p>Memories appear here as they are added.</p>
      )}
    </main>
  );
}
