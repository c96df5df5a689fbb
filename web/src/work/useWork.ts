import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { FIRST_EXAMPLE } from "./gallery.ts";
import { workInFragment } from "./link.ts";
import * as shelf from "./shelf.ts";
import type { Work } from "./work.ts";

export type Change = (fields: Partial<Work>) => void;

/** The open game, and the ways to another. None of them overwrites anything. */
export interface Desk extends shelf.Shelved {
  /** Counts the games that were opened, for what must start anew with each. */
  opened: number;
  change: Change;
  open(id: string): void;
  add(work: Work): void;
  discard(): void;
}

function firstExample(): shelf.Shelved {
  return shelf.load(shelf.exampleId(FIRST_EXAMPLE))!;
}

function shelved(work: Work): shelf.Shelved {
  const same = shelf.ownGames().find((own) => JSON.stringify(own.work) === JSON.stringify(work));
  return same ?? { id: shelf.newId(), work };
}

function changed({ id, work }: shelf.Shelved, fields: Partial<Work>): shelf.Shelved {
  const next = { ...work, ...fields };
  if (shelf.isExample(id) && (next.rules !== work.rules || next.name !== work.name)) {
    return { id: shelf.newId(), work: { ...next, name: fields.name ?? `my-${work.name}` } };
  }
  return { id, work: next };
}

export function useWork(warn: (message: string) => void): Desk {
  const [current, setCurrent] = useState(() => shelf.lastOpen() ?? firstExample());
  const [opened, setOpened] = useState(0);
  const show = (next: shelf.Shelved) => {
    setCurrent(next);
    setOpened((count) => count + 1);
  };

  useLayoutEffect(() => {
    const followLink = () => {
      try {
        const work = workInFragment(location.hash);
        if (work) {
          show(shelved(work));
          // Or a reload would bring back the link's game in place of what has been made of it.
          history.replaceState(null, "", location.pathname + location.search);
        }
      } catch (error) {
        warn((error as Error).message);
      }
    };
    followLink();
    addEventListener("hashchange", followLink);
    return () => removeEventListener("hashchange", followLink);
  }, []);

  useLayoutEffect(() => {
    try {
      shelf.save(current);
    } catch {
      warn("This browser does not keep your work. Download it before you leave.");
    }
  }, [current]);

  useEffect(() => {
    const followOtherTab = ({ key }: StorageEvent) => {
      const newer = key === shelf.keyOf(current.id) && !shelf.isExample(current.id) && shelf.load(current.id);
      if (newer) {
        setCurrent(newer);
      }
    };
    addEventListener("storage", followOtherTab);
    return () => removeEventListener("storage", followOtherTab);
  }, [current.id]);

  return {
    ...current,
    opened,
    change: (fields) => setCurrent((latest) => changed(latest, fields)),
    open: (id) => show(shelf.load(id) ?? firstExample()),
    add: (work) => show(shelved(work)),
    discard() {
      shelf.remove(current.id);
      show(firstExample());
    },
  };
}
