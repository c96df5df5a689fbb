import { useLayoutEffect, useState } from "preact/hooks";
import { useRedraw } from "../parts/useRedraw.ts";
import { FIRST_EXAMPLE } from "./gallery.ts";
import { workInFragment } from "./link.ts";
import * as shelf from "./shelf.ts";
import type { Work } from "./work.ts";

export type Change = (fields: Partial<Work>) => void;

/** What has just happened. It goes when the rules are edited or another game is opened. */
export interface Notice {
  text: string;
  undo?(): void;
}

function firstExample(): shelf.Shelved {
  return shelf.load(shelf.exampleId(FIRST_EXAMPLE))!;
}

/** Whether `own` is what opening `work` has made before, and is unchanged since. */
function isCopy(own: Work, work: Work): boolean {
  const rest = (whole: Work) => JSON.stringify({ ...whole, name: "" });
  return own.name.startsWith(work.name) && rest(own) === rest(work);
}

/**
 * The open game, and the ways to another. None of them overwrites anything. A game is written only when it is changed
 * in this tab, never because it was opened here or changed in another.
 */
export class Desk {
  private current = shelf.lastOpen() ?? firstExample();
  /** Counts the games that were opened, for what must start anew with each. */
  opened = 0;
  /** Whether the browser has refused the last change. */
  isUnsaved = false;
  notice: Notice | undefined;

  constructor(private readonly redraw: () => void) {}

  get id(): string {
    return this.current.id;
  }

  get work(): Work {
    return this.current.work;
  }

  /** Whether there is something that only this page holds. */
  get isAtRisk(): boolean {
    return this.isUnsaved && (!shelf.isExample(this.id) || this.work.solution !== "");
  }

  tell(notice: Notice | undefined): void {
    this.notice = notice;
    this.redraw();
  }

  change(fields: Partial<Work>): void {
    // A tab that has slept may have missed what another has written.
    this.catchUp();
    const { id, work } = this.current;
    const next = { id, work: { ...work, ...fields } };
    const isEdited = next.work.rules !== work.rules || next.work.name !== work.name;
    if (isEdited && shelf.isExample(id)) {
      next.id = shelf.newId();
      next.work.name = fields.name ?? `my-${work.name}`;
    }
    if (next.work.name !== work.name) {
      next.work.name = shelf.freeName(next.work.name, next.id);
    }
    this.current = next;
    this.isUnsaved = !shelf.save(next);
    shelf.markOpen(next.id);
    this.tell(isEdited ? undefined : this.notice);
  }

  open(id: string): void {
    if (this.mayLeave()) {
      this.show(shelf.load(id) ?? firstExample());
    }
  }

  /** As a new game of the user's own. Returns whether it has been. */
  add(work: Work): boolean {
    if (!this.mayLeave()) {
      return false;
    }
    const id = shelf.newId();
    this.show({ id, work: { ...work, name: shelf.freeName(work.name, id) } });
    this.change({});
    return true;
  }

  /** The same for a link or a file, which may have been opened before. */
  receive(work: Work): void {
    const copy = shelf.ownGames().find((own) => isCopy(own.work, work));
    if (copy) {
      this.open(copy.id);
    } else {
      this.add(work);
    }
  }

  discard(): void {
    const binned = shelf.remove(this.current);
    this.show(firstExample());
    this.tell({ text: `${binned.work.name} is deleted.`, undo: () => this.restore(binned) });
  }

  restore(binned: shelf.Shelved): void {
    if (this.add(binned.work) && !this.isUnsaved) {
      shelf.takeFromBin(binned);
    }
  }

  followLink(): void {
    try {
      const work = workInFragment(location.hash);
      if (!work) {
        return;
      }
      this.receive(work);
    } catch (error) {
      this.tell({ text: (error as Error).message });
    }
    // Or a reload would bring back the link's game in place of what has been made of it.
    history.replaceState(null, "", location.pathname + location.search);
  }

  /** Another tab has written `key`. */
  followOtherTab(key: string | null): void {
    const { id, work } = this.current;
    if (key === shelf.keyOf(id) && !this.catchUp()) {
      this.show(firstExample());
      this.notice = { text: `${work.name} was deleted in another tab.` };
    }
    this.redraw();
  }

  /** Takes over what is stored of the open game, unless this tab has more. Returns whether there still is that game. */
  private catchUp(): boolean {
    const { id, work } = this.current;
    const stored = this.isUnsaved ? work : shelf.load(id)?.work;
    if (stored && JSON.stringify(stored) !== JSON.stringify(work)) {
      // Each tab may look at the game in its own way; of an example, only what was written is shared.
      const shared = shelf.isExample(id) ? { input: stored.input, solution: stored.solution } : stored;
      this.current = { id, work: { ...work, ...shared, view: work.view } };
    }
    return stored !== undefined;
  }

  private mayLeave(): boolean {
    const question = `This browser does not keep your work, so ${this.work.name} will be lost. Leave it all the same?`;
    const isAllowed = !this.isAtRisk || confirm(question);
    // The list of games is to show again which is open.
    this.redraw();
    return isAllowed;
  }

  private show(next: shelf.Shelved): void {
    this.current = next;
    this.opened += 1;
    this.isUnsaved = false;
    shelf.markOpen(next.id);
    this.tell(undefined);
  }
}

export function useDesk(): Desk {
  const redraw = useRedraw();
  const [desk] = useState(() => new Desk(redraw));
  useLayoutEffect(() => {
    const closed = new AbortController();
    const { signal } = closed;
    addEventListener("hashchange", () => desk.followLink(), { signal });
    addEventListener("storage", ({ key }) => desk.followOtherTab(key), { signal });
    addEventListener("beforeunload", (event) => desk.isAtRisk && event.preventDefault(), { signal });
    desk.followLink();
    return () => closed.abort();
  }, []);
  return desk;
}
