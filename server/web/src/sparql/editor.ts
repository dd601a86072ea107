import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { sparql } from "@codemirror/legacy-modes/mode/sparql";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { EXAMPLES } from "./examples";

/** The text is kept there, so that it outlasts another namespace, a lost server and a reload. */
const DRAFT_KEY = "memlace.query";

/** A SPARQL editor, coloured by the page's stylesheet. Tab is left alone, so that it moves the focus. */
export function createEditor(parent: HTMLElement, onRun: (query: string) => void): EditorView {
  function run(editor: EditorView) {
    onRun(editor.state.doc.toString());
    return true;
  }
  return new EditorView({
    parent,
    doc: sessionStorage.getItem(DRAFT_KEY) ?? EXAMPLES[0].query,
    extensions: [
      lineNumbers(),
      history(),
      bracketMatching(),
      StreamLanguage.define(sparql),
      syntaxHighlighting(classHighlighter),
      keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) sessionStorage.setItem(DRAFT_KEY, state.doc.toString());
      }),
      EditorView.contentAttributes.of({ "aria-label": "SPARQL query" }),
    ],
  });
}

/** Puts the cursor on the line that an error names. */
export function showMistake(editor: EditorView, message: string) {
  const number = Number(/ at line (\d+), column /.exec(message)?.[1]);
  if (!(number <= editor.state.doc.lines)) return;
  const { to } = editor.state.doc.line(number);
  editor.dispatch({ selection: { anchor: to }, scrollIntoView: true });
}
