import { indentLess, indentMore } from "@codemirror/commands";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

const PASSING_KEYS = ["Tab", "Shift", "Escape"];

/** Whoever has only tabbed into the editor is on their way through the page, and the next Tab takes them on. */
export function tabIndentsOnceEditing(): Extension {
  let isEditing = false;
  const observers = EditorView.domEventObservers({
    mousedown: () => void (isEditing = true),
    input: () => void (isEditing = true),
    keydown: ({ key }) => void (isEditing ||= !PASSING_KEYS.includes(key)),
    // It stays the active element while another window has the focus.
    blur: (_, view) => void (isEditing &&= document.activeElement === view.contentDOM),
  });
  const tab = keymap.of([
    { key: "Tab", run: (view) => isEditing && indentMore(view), shift: (view) => isEditing && indentLess(view) },
  ]);
  return [Prec.highest(observers), tab];
}
