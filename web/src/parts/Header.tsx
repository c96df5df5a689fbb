import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import icon from "../icon.svg";
import type { Desk } from "../work/desk.ts";
import { download, readWork } from "../work/files.ts";
import { BLANK, EXAMPLES } from "../work/gallery.ts";
import { linkTo } from "../work/link.ts";
import { deletedGames, exampleId, isExample, ownGames, type Shelved } from "../work/shelf.ts";
import { fileName } from "../work/work.ts";
import { Copy } from "./Copy.tsx";

function Group({ label, games }: { label: string; games: Shelved[] }): JSX.Element | null {
  if (games.length === 0) {
    return null;
  }
  // Games that are deleted, or were stored by an earlier release, may share a name.
  const nameAt = (at: number) => {
    const { name } = games[at]!.work;
    const earlier = games.slice(0, at).filter(({ work }) => work.name === name).length;
    return earlier > 0 ? `${name} (${earlier + 1})` : name;
  };
  return (
    <optgroup label={label}>
      {games.map(({ id }, at) => (
        <option key={id} value={id}>
          {nameAt(at)}
        </option>
      ))}
    </optgroup>
  );
}

function Gallery({ desk }: { desk: Desk }): JSX.Element {
  const { id, work } = desk;
  const others = ownGames().filter((own) => own.id !== id);
  const own = isExample(id) ? others : [...others, { id, work }].toSorted((a, b) => a.id.localeCompare(b.id));
  const deleted = deletedGames();
  const choose = (chosen: string) => {
    const binned = deleted.find((game) => game.id === chosen);
    if (binned) {
      desk.restore(binned);
    } else {
      desk.open(chosen);
    }
  };
  return (
    <select aria-label="Game" value={id} onChange={(event) => choose(event.currentTarget.value)}>
      <Group label="Your games" games={own} />
      <Group label="Examples" games={EXAMPLES.map((example) => ({ id: exampleId(example.name), work: example }))} />
      <Group label="Deleted: choose one to bring it back" games={deleted} />
    </select>
  );
}

function Files({ desk }: { desk: Desk }): JSX.Element {
  const { id, work } = desk;
  const picker = useRef<HTMLInputElement>(null);
  const openFile = (input: HTMLInputElement) => {
    for (const file of input.files ?? []) {
      readWork(file).then(
        (read) => desk.receive(read),
        (error: Error) => desk.tell({ text: `${file.name} cannot be read: ${error.message}` }),
      );
    }
    input.value = "";
  };
  const rename = () => desk.change({ name: prompt("The name of this game:", work.name)?.trim() || work.name });

  return (
    <nav aria-label="Files">
      <button onClick={() => desk.add(BLANK)}>New</button>
      <button onClick={() => picker.current?.click()}>Open</button>
      <button onClick={() => download(fileName(work), work.rules)}>Download</button>
      {!isExample(id) && <button onClick={rename}>Rename</button>}
      {!isExample(id) && <button onClick={() => desk.discard()}>Delete</button>}
      <Copy label="Copy link" text={() => linkTo(work)} />
      <input
        ref={picker}
        type="file"
        hidden
        accept=".zug,.py,.txt"
        onChange={(event) => openFile(event.currentTarget)}
      />
    </nav>
  );
}

interface Props {
  desk: Desk;
  isLearning: boolean;
  onLearn(isLearning: boolean): void;
}

export function Header({ desk, isLearning, onLearn }: Props): JSX.Element {
  return (
    <header>
      <h1>
        <img src={icon} alt="" width="22" height="22" /> zug
      </h1>
      {!isLearning && <Gallery desk={desk} />}
      <button class="learn" onClick={() => onLearn(!isLearning)}>
        {isLearning ? "Back to the playground" : "Learn"}
      </button>
      {!isLearning && <Files desk={desk} />}
    </header>
  );
}
