import { useState } from "preact/hooks";
import { chooseFiles } from "../memories/ImportDialog";
import { AddMemoryButton } from "../memories/MemoryDialog";
import { switchNamespace, VIEWS, view } from "../state/exploration";
import { mayWrite, namespace, refresh } from "../state/scope";
import { toggleTheme } from "../state/theme";
import { setToken, token } from "../state/token";
import { IconButton } from "../widgets/IconButton";
import { Switcher } from "../widgets/Switcher";
import { AsOfField } from "./AsOfField";
import { Brand } from "./Brand";
import { ExportDialog } from "./ExportDialog";

function forgetToken() {
  switchNamespace("");
  setToken("");
}

export function Header({ namespaces }: { namespaces: string[] }) {
  const [isExporting, setExporting] = useState(false);
  return (
    <header class="header">
      <Brand />
      <Switcher
        label="View"
        options={VIEWS.filter((name) => name !== "Review" || mayWrite.value)}
        value={view.value}
        onChange={(chosen) => {
          view.value = chosen;
        }}
      />
      <label class="field namespace">
        <span>Namespace</span>
        <select value={namespace.value} onChange={(event) => switchNamespace(event.currentTarget.value)}>
          {[...new Set([...namespaces, namespace.value])].map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <AsOfField />
      <div class="actions">
        {mayWrite.value && <AddMemoryButton label="Add a memory" />}
        {mayWrite.value && <IconButton icon="upload" label="Import files" onClick={chooseFiles} />}
        <IconButton icon="refresh" label="Refresh" onClick={refresh} />
        <IconButton icon="download" label="Export" onClick={() => setExporting(true)} />
        <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
        {token.value && <IconButton icon="lock" label="Forget the token" onClick={forgetToken} />}
      </div>
      {isExporting && <ExportDialog onClose={() => setExporting(false)} />}
    </header>
  );
}
