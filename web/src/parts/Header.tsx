import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import icon from "../icon.svg";
import { download, readWork } from "../work/files.ts";
import { BLANK, EXAMPLES } from "../work/gallery.ts";
import { linkTo } from "../work/link.ts";
import { exampleId, isExample, ownGames } from "../work/shelf.ts";
import type { Desk } from "../work/useWork.ts";
import { fileName } from "../work/work.ts";
import { Copy } from "./Copy.tsx";

function Gallery({ id, work, open }: Desk): JSX.Element {
  const others = ownGames().filter((own) => own.id !== id);
  const own = isExample(id) ? others : [...others, { id, work }].toSorted((a, b) => a.id.localeCompare(b.id));
  return (
    <select aria-label="Game" value={id} onChange={(event) => open(event.currentTarget.value)}>
      {own.length > 0 && (
        <optgroup label="Your games">
          {own.map((game) => (
            <option key={game.id} value={game.id}>
              {game.work.name}
            </option>
          ))}
        </optgroup>
      )}
      <optgroup key="examples" label="Examples">
        {EXAMPLES.map(({ name }) => (
          <option key={name} value={exampleId(name)}>
            {name}
          </option>
        ))}
      </optgroup>
    </select>
  );
}

export function Header({ desk, warn }: { desk: Desk; warn(message: string): void }): JSX.Element {
  const { id, work, change, add, discard } = desk;
  const picker = useRef<HTMLInputElement>(null);
  const openFile = (input: HTMLInputElement) => {
    for (const file of input.files ?? []) {
      readWork(file).then(add, (error: Error) => warn(`${file.name} cannot be read: ${error.message}`));
    }
    input.value = "";
  };
  const rename = () => change({ name: prompt("The name of this game:", work.name)?.trim() || work.name });

  return (
    <header>
      <h1>
        <img src={icon} alt="" width="22" height="22" /> zug
      </h1>
      <Gallery {...desk} />
      <nav aria-label="Files">
        <button onClick={() => add(BLANK)}>New</button>
        <button onClick={() => picker.current?.click()}>Open</button>
        <button onClick={() => download(fileName(work), work.rules)}>Download</button>
        {!isExample(id) && <button onClick={rename}>Rename</button>}
        {!isExample(id) && <button onClick={() => confirm(`Delete ${work.name}?`) && discard()}>Delete</button>}
        <Copy label="Copy link" text={() => linkTo(work)} />
      </nav>
      <input
        ref={picker}
        type="file"
        hidden
        accept=".zug,.py,.txt"
        onChange={(event) => openFile(event.currentTarget)}
      />
    </header>
  );
}
