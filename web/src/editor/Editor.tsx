import { autocompletion } from "@codemirror/autocomplete";
import { indentUnit } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { basicSetup } from "codemirror";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../engine/wire.ts";
import { zug } from "./language.ts";
import { tabIndentsOnceEditing } from "./tab.ts";

interface Props {
  text: string;
  errors: Problem[] | undefined;
  warnings: Problem[] | undefined;
  onChange(text: string): void;
}

const fromOutside = Annotation.define<boolean>();

function diagnostics(doc: Text, problems: Problem[] | undefined, severity: "error" | "warning"): Diagnostic[] {
  return (problems ?? []).flatMap(({ place, message, notes, hint }) => {
    if (!place) {
      return [];
    }
    const line = doc.line(Math.min(place.line, doc.lines));
    // The engine counts characters, and the editor units of UTF-16.
    const offset = (characters: number) => line.from + Array.from(line.text).slice(0, characters).join("").length;
    const from = offset(place.column - 1);
    const to = offset(place.column - 1 + place.length);
    return { from, to, severity, message: [message, ...notes, hint ?? ""].join("\n").trim() };
  });
}

export function Editor({ text, errors, warnings, onChange }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current!,
      doc: text,
      extensions: [
        basicSetup,
        zug,
        lintGutter(),
        indentUnit.of("    "),
        // Enter takes a completion only after it has been chosen.
        autocompletion({ selectOnOpen: false }),
        tabIndentsOnceEditing(),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Rules", "aria-describedby": "editor-keys" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((transaction) => transaction.annotation(fromOutside))) {
            onChange(state.doc.toString());
          }
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current!;
    if (view.state.doc.toString() !== text) {
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: text },
        annotations: fromOutside.of(true),
      });
    }
  }, [text]);

  useLayoutEffect(() => {
    const view = editor.current!;
    const { doc } = view.state;
    const marks = [...diagnostics(doc, errors, "error"), ...diagnostics(doc, warnings, "warning")];
    view.dispatch(setDiagnostics(view.state, marks));
  }, [errors, warnings]);

  return <div class="editor" ref={parent} />;
}
