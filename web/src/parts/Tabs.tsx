import type { JSX } from "preact";
import { type View, VIEWS } from "../work/work.ts";

export function Tabs({ view, onChange }: { view: View; onChange(view: View): void }): JSX.Element {
  const onKeyDown = (event: KeyboardEvent) => {
    const at = VIEWS.indexOf(view);
    const targets: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
    const target = targets[event.key];
    if (target !== undefined) {
      const next = VIEWS.at(target % VIEWS.length)!;
      event.preventDefault();
      onChange(next);
      document.getElementById(`tab-${next}`)?.focus();
    }
  };
  return (
    <div class="tabs" role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
      {VIEWS.map((own) => (
        <button
          key={own}
          id={`tab-${own}`}
          role="tab"
          aria-controls="view"
          aria-selected={own === view}
          tabIndex={own === view ? 0 : -1}
          onClick={() => onChange(own)}
        >
          {own[0]!.toUpperCase() + own.slice(1)}
        </button>
      ))}
    </div>
  );
}
