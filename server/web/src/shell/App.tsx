import { useLayoutEffect } from "preact/hooks";
import { fetchNamespaces } from "../api/routes";
import { ImportDialog } from "../memories/ImportDialog";
import { correctPlace } from "../state/address";
import { mayWrite, namespace } from "../state/scope";
import { tokenNeeded } from "../state/token";
import { useResource } from "../widgets/useResource";
import { Failure } from "./Failure";
import { Header } from "./Header";
import { TokenPrompt } from "./TokenPrompt";
import { Workspace } from "./Workspace";

export function App() {
  return tokenNeeded.value ? <TokenPrompt /> : <Store />;
}

function Store() {
  const { value: listed, error } = useResource(fetchNamespaces, []);
  const chosen = namespace.value;
  useLayoutEffect(() => {
    if (listed) mayWrite.value = listed.may_write;
    if (chosen || !listed) return;
    // The default may be empty, or closed to this token; only a listed one is sure to show something.
    const names = listed.namespaces.map(({ name }) => name);
    correctPlace(() => {
      namespace.value = names.includes(listed.default) ? listed.default : (names[0] ?? listed.default);
    });
  }, [chosen, listed]);

  if (error) return <Failure message={error} />;
  if (!listed || !chosen) return null;
  return (
    <>
      <Header namespaces={listed.namespaces.map(({ name }) => name)} />
      <Workspace key={chosen} />
      {mayWrite.value && <ImportDialog />}
    </>
  );
}
