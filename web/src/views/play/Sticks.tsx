import type { JSX } from "preact";
import type { Scene } from "../../engine/wire.ts";
import type { Controls } from "./Board.tsx";

export function heapsOf({ panels, spots }: Scene): { name: string; sticks: number[] }[] {
  const sticksOf = (panel: number) => [...spots.keys()].filter((spot) => spots[spot]!.panel === panel);
  return panels.flatMap(({ name, is_heap }, panel) => (is_heap ? { name, sticks: sticksOf(panel) } : []));
}

export function Sticks({ scene, controls }: { scene: Scene; controls: Controls }): JSX.Element {
  const stick = (spot: number, at: number, heap: number) => {
    const control = controls(spot);
    return (
      <button
        key={at}
        {...control}
        class={`stick ${control.class}`}
        aria-label={`Stick ${at + 1} of heap ${heap + 1}`}
      />
    );
  };
  return (
    <div class="heaps">
      {heapsOf(scene).map(({ name, sticks }, heap) => (
        <div class="heap" key={heap} role="group" aria-label={`Heap ${heap + 1}`}>
          <code>
            {name}={sticks.length}
          </code>
          <span>{sticks.map((spot, at) => stick(spot, at, heap))}</span>
        </div>
      ))}
    </div>
  );
}
